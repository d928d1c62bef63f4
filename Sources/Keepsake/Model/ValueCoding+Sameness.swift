import Foundation

extension ValueCoding {
  /// Whether two encodings differ only in the order of the members of sets and dictionaries, which
  /// varies from one instance to the next.
  ///
  /// The type's own `==` can prove a change but not sameness, since it may overlook one.
  static func differOnlyInOrder(_ a: StoredValue, _ b: StoredValue) -> Bool {
    guard case .blob(let first) = a, case .blob(let second) = b, first.count == second.count,
      first.byteCounts == second.byteCounts, let left = decode(a), let right = decode(b)
    else { return false }
    return decodeEqual(a, b) && Contents(left) == Contents(right)
  }

  /// What would be stored if a stored value were read and then written back.
  static func rewritten(_ stored: StoredValue) -> StoredValue {
    stored.isNull ? stored : recover(stored).map(encode) ?? stored
  }
}

/// All that reflection shows of a value.
private indirect enum Contents: Hashable {
  case attribute(StoredValue)
  case leaf(String)
  case ordered(labels: [String?], [Contents])
  case unordered(Set<Contents>)
  /// Equals nothing else. An instance is not looked into, since it may lead back to itself.
  case instance(UUID)

  init(_ value: Any) {
    if let stored = (type(of: value) as? any ValueCoding.Type)?.encodeAny(value) {
      self = .attribute(stored)
      return
    }
    let mirror = Mirror(reflecting: value)
    var parts: [Contents] { mirror.children.map { Contents($0.value) } }
    switch mirror.displayStyle {
    case .class: self = .instance(UUID())
    case _ where value is any Unordered: self = .unordered(Set(parts))
    case _ where mirror.children.isEmpty: self = .leaf(String(reflecting: value))
    default: self = .ordered(labels: mirror.children.map(\.label), parts)
    }
  }
}

/// A mirror's style does not tell, since ordered collections reflect as these do.
private protocol Unordered {}
extension Set: Unordered {}
extension Dictionary: Unordered {}

extension Data {
  fileprivate var byteCounts: [Int] {
    reduce(into: [Int](repeating: 0, count: 256)) { $0[Int($1)] += 1 }
  }
}
