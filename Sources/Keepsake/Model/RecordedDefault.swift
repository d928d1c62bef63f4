import Foundation

/// A default, as a store records it for a release that lacks the code that makes it.
enum RecordedDefault: Codable, Hashable, Sendable {
  case value(StoredValue)
  case newUUID
  case now

  /// Tells `UUID()` and `Date()` from constants by what they give. Any other default that varies is
  /// recorded as one of its values. Nil if it cannot be stored.
  init?(observing make: () -> StoredValue) {
    let start = Date()
    let (first, second) = (make(), make())
    let span =
      start.timeIntervalSinceReferenceDate...max(start, Date()).timeIntervalSinceReferenceDate
    let json = JSON(stored: first)
    let text = String.decode(first) ?? (try? json?.decoded(as: String.self))
    let number = Double.decode(first) ?? (try? json?.decoded(as: Double.self))
    if case .unstorable = first { return nil }
    if first != second, UUID.decode(first) ?? text.flatMap(UUID.init) != nil {
      self = .newUUID
    } else if let number, span.contains(number) {
      self = .now
    } else {
      self = .value(first)
    }
  }

  func make(as type: AttributeType) -> StoredValue {
    switch self {
    case .value(let value): value
    case .newUUID where type == .codable: StoredValue(encodingAsJSON: UUID())
    case .newUUID: type == .uuid ? .uuid(UUID()) : .text(UUID().uuidString)
    case .now: type == .codable ? StoredValue(encodingAsJSON: Date()) : Date.encode(Date())
    }
  }
}
