import Foundation
import Keepsake

/// A literal or an argument. It takes its exact type from what it is compared with.
struct Constant: Sendable {
  static let null = Constant(.null, .null)

  let value: StoredValue
  let kind: ValueKind
  /// Whether it came as a `Float`, whose shortest digits are not those of the `Double` that holds it.
  let isFloat: Bool

  init(_ value: StoredValue, _ kind: ValueKind, isFloat: Bool = false) {
    self.value = value.normalized
    self.kind = value.isNull ? .null : kind
    self.isFloat = isFloat
  }

  init(text: String) { self.init(.text(text), .text) }

  /// The constant or, for a `Float`, the number that it prints as.
  var asPrinted: Constant {
    guard isFloat, let real = value.double else { return self }
    return Constant(.real(Double(Float(real).description) ?? real), kind)
  }

  /// Returns the constant as a value of another kind, if it is a way to write one.
  func converted(to target: ValueKind) -> Constant? {
    if kind == target || kind == .null { return self }
    let result: StoredValue? =
      switch (kind, value, target) {
      case (.number, _, .date): value.double.map(StoredValue.real)
      case (.number, .integer, .object): value
      case (.text, .text(let text), .number): StoredValue(number: text)
      case (.text, .text(let text), .date):
        Date(iso8601: text).map { .real($0.timeIntervalSinceReferenceDate) }
      case (.text, .text(let text), .uuid): UUID(uuidString: text).map(StoredValue.uuid)
      case (.text, .text(let text), .data): Data(base64Encoded: text).map(StoredValue.blob)
      case (.text, .text(let text), .codable): JSONElement.wellFormed(text).map(StoredValue.blob)
      default: nil
      }
    return result.map { Constant($0, target) }
  }

  /// Returns the value as an attribute of this type would keep it, or nil if none could.
  ///
  /// A number is rounded to a floating-point type, as a literal in Swift is, so that 0.1 finds 0.1.
  func stored(as type: AttributeType) -> StoredValue? {
    guard kind == .number else { return value }
    switch type {
    case .double: return value.double.map { .real($0 + 0) }
    case .float:
      return value.double.map { Float($0).isFinite && Float($0) != 0 ? Double(Float($0)) : $0 + 0 }
        .map(StoredValue.real)
    case .decimal: return asPrinted.value.decimal.map(StoredValue.decimal)
    default: return value.floor.flatMap { $0.isExact ? .integer($0.integer) : nil }
    }
  }
}
