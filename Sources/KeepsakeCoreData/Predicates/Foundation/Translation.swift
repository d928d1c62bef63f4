import Foundation
import Keepsake

/// Carries a part of a predicate into a query's tree.
struct Captured<Value>: @unchecked Sendable {
  // unchecked: a `Predicate` is Sendable, as is all that it holds, but its generic parts do not say so.
  let value: Value

  init(_ value: Value) { self.value = value }
}

/// What a part of a `#Predicate` comes to.
enum Outcome {
  /// The object under test.
  case object
  case embedded(PropertyPath)
  case constant(Any?)
  /// A stored value, and how to get the part's value from it. If the part is the stored value
  /// itself, `type` says how it is kept.
  case stored(QueryNode, type: AttributeType?, read: (StoredValue) -> Any?)
  /// A floating-point calculation. It is null where Swift's is NaN, which is not nil and equals nothing.
  case real(QueryNode, read: (StoredValue) -> Any?)

  /// A node that a store can put in order, or calculate with.
  var orderedNode: QueryNode? { if case .real(let node, _) = self { node } else { plainNode } }

  /// A node that a store can compare directly.
  var plainNode: QueryNode? {
    switch self {
    case .object, .embedded, .real: return nil
    case .stored(let node, let type, _): return type == nil || type == .codable ? nil : node
    case .constant(let value): return Self.plainValue(value).map { QueryNode(.constant($0)) }
    }
  }

  /// Returns a calculation whose result is a `Value`, or nil if a store could not compare that.
  static func calculation<Value>(_ function: Arithmetic, _ nodes: [QueryNode], as _: Value.Type)
    -> Outcome?
  {
    guard let (type, decode) = StoredValue.reading(Value.self), type != .codable else { return nil }
    return .stored(QueryNode(.calculation(function, nodes, type)), type: type) { decode($0) }
  }

  static func plainValue(_ value: Any?) -> StoredValue? {
    let (stored, type, _) = StoredValue.describing(value)
    if case .unstorable = stored { return nil }
    return type == .codable ? nil : stored
  }

  /// Applies a function to the value, unless that is nil.
  func map<Input>(_ transform: @escaping (Input) -> Any?) throws -> Outcome {
    let (node, read) = try source()
    let result = { (stored: StoredValue) in
      read(stored).flatMap(unwrapped).flatMap { $0 as? Input }.flatMap(transform)
    }
    return node.map { .stored($0, type: nil, read: result) } ?? .constant(result(.null))
  }

  /// The condition that Swift's own operator accepts two values. It fails where `!` met a nil.
  func test<A, B>(_ other: Outcome, _ passes: @escaping (A, B) -> Bool) throws -> QueryNode {
    let a = try source()
    let b = try other.source()
    let test = Captured { (first: StoredValue, second: StoredValue) in
      guard let x = a.read(first) as Any as? A, let y = b.read(second) as Any as? B else {
        return false
      }
      return passes(x, y)
    }
    if a.node == nil && b.node == nil { return test.value(.null, .null) ? .all([]) : .any([]) }
    let null = QueryNode(.constant(.null))
    return .test(a.node ?? null, b.node ?? null) { test.value($0, $1) }
  }

  /// The condition that an embedded value has the same parts as another, or nil if neither is one.
  func hasSameParts(as other: Outcome) -> QueryNode? {
    switch (self, other) {
    case (.embedded(let a), .embedded(let b)):
      QueryNode(.compare(QueryNode(.path(a)), .equal, QueryNode(.path(b))))
    case (.embedded(let path), .constant(let value)), (.constant(let value), .embedded(let path)):
      QueryNode(.hasParts(path, value.flatMap(unwrapped) as? any EmbeddedValue))
    default: nil
    }
  }

  func isNil() throws -> QueryNode {
    if let node = hasSameParts(as: .constant(nil)) { return node }
    if case .stored(let node, .some, _) = self {
      return QueryNode(.compare(node, .equal, QueryNode(.constant(.null))))
    }
    let flag = try map { (_: Any) in true }
    return try flag.test(.constant(true)) { (a: Bool, b: Bool) in a == b }.negated
  }

  private func source() throws -> (node: QueryNode?, read: (StoredValue) -> Any?) {
    switch self {
    case .object:
      throw PredicateTranslationError(.unsupported("using the whole object in a #Predicate"))
    case .embedded:
      throw PredicateTranslationError(
        .unsupported("using a whole embedded value other than with =="))
    case .constant(let value): return (nil, { _ in value })
    case .stored(let node, _, let read), .real(let node, let read): return (node, read)
    }
  }
}

/// The outcomes of a part, each with the condition under which it applies.
///
/// `?.` makes several, as do `??` and `?:` on values that only Swift can work out.
struct Translation {
  private static let mostCases = 256

  private(set) var cases: [(when: QueryNode, outcome: Outcome)]

  init(_ outcome: Outcome) { cases = [(.all([]), outcome)] }

  init(_ condition: QueryNode) {
    self.init(.stored(condition, type: .bool) { $0.isNull ? nil : $0 == .integer(1) })
  }

  /// One translation where a condition holds, and another where it does not.
  init(if test: QueryNode, then first: Translation, else second: Translation) {
    cases =
      first.cases.map { (.all([test, $0.when]), $0.outcome) }
      + second.cases.map { (.all([test.negated, $0.when]), $0.outcome) }
  }

  /// Returns the cases as one value that a store chooses, if it can work out each.
  func merged<Value>(as type: Value.Type) -> Translation {
    var result = cases.last?.outcome
    for (when, outcome) in cases.dropLast().reversed() {
      guard let first = outcome.plainNode, let second = result?.plainNode else { return self }
      result = .calculation(.choose, [when, first, second], as: type)
    }
    return result.map { Translation($0) } ?? self
  }

  func flatMap(_ transform: (Outcome) throws -> Translation) throws -> Translation {
    var result = self
    result.cases = try cases.flatMap { outer in
      try transform(outer.outcome).cases.map { (.all([outer.when, $0.when]), $0.outcome) }
    }
    guard result.cases.count <= Self.mostCases else {
      throw PredicateTranslationError(
        .unsupported("a value with more than \(Self.mostCases) ?? or ?: cases"))
    }
    return result
  }

  func condition(_ test: (Outcome) throws -> QueryNode) rethrows -> QueryNode {
    let parts = try cases.map { QueryNode.all([$0.when, try test($0.outcome)]) }
    return parts.count == 1 ? parts[0] : .any(parts)
  }

  /// The condition that a Boolean part is true.
  func condition() throws -> QueryNode {
    try condition { outcome in
      if case .stored(let node, .bool, _) = outcome { return node }
      return try outcome.test(.constant(true)) { (a: Bool, b: Bool) in a == b }
    }
  }

  /// Tests each pair of outcomes in the store's own way if `native` gives one, and otherwise in Swift.
  func test<A, B>(
    _ other: Translation, isEquality: Bool = false,
    native: ((QueryNode, QueryNode) -> QueryNode.Kind)? = nil,
    of node: (Outcome) -> QueryNode? = { $0.plainNode },
    _ passes: @escaping (A, B) -> Bool
  ) throws -> QueryNode {
    try condition { a in
      try other.condition { b in
        if case (.constant, .constant) = (a, b) { return try a.test(b, passes) }
        if isEquality, let node = a.hasSameParts(as: b) { return node }
        if let native, let x = node(a), let y = node(b) { return QueryNode(native(x, y)) }
        return try a.test(b, passes)
      }
    }
  }

  func equals<Value: Equatable>(_ other: Translation, as type: Value.Type) throws -> QueryNode {
    try test(
      other, isEquality: true, native: { .compare($0, .equal, $1) },
      { (a: Value, b: Value) in a == b })
  }

  func compare<Value: Comparable>(
    _ relation: StoreAPI.Comparison, _ other: Translation, as type: Value.Type
  )
    throws -> QueryNode
  {
    // A type with a raw value may have a `<` of its own.
    let native: ((QueryNode, QueryNode) -> QueryNode.Kind)? =
      type is any RawRepresentable.Type ? nil : { .compare($0, relation, $1) }
    return try test(other, native: native, of: \.orderedNode) { (a: Value, b: Value) in
      a < b ? relation.accepts(-1) : b < a ? relation.accepts(1) : a == b && relation.accepts(0)
    }
  }
}
