/// A value in a query, such as an attribute or a count. Any such value may be nil.
///
/// Logic has two values, as in Swift: nil equals nil and differs from all else, is neither less nor
/// greater than anything, and `!` is the exact complement.
@dynamicMemberLookup
public struct QueryValue<Value>: Sendable {
  @usableFromInline let node: QueryNode

  /// Whether `Value` is a property's own type. The compiler picks that for an optional property if a
  /// constant calls for it, as in `optionalNames.contains($0.name)`.
  private var hasPropertyType = false

  init(_ kind: QueryNode.Kind) {
    node = QueryNode(kind)
  }

  init(node: QueryNode, hasPropertyType: Bool = false) {
    self.node = node
    self.hasPropertyType = hasPropertyType
  }

  private var encode: (Value) -> StoredValue {
    hasPropertyType
      ? StoredValue.encoder(forProperty: Value.self) : StoredValue.encoder(for: Value.self)
  }

  private func constant(_ value: Value?) -> QueryNode {
    QueryNode(.constant(value.map(encode) ?? .null))
  }

  fileprivate func compare(_ comparison: Comparison, _ other: QueryNode) -> QueryCondition {
    QueryCondition(.compare(node, comparison, other))
  }
}

extension QueryValue {
  /// Whether the value equals a constant.
  public static func == (lhs: Self, rhs: Value?) -> QueryCondition {
    lhs.compare(.equal, lhs.constant(rhs))
  }

  /// Whether the value differs from a constant.
  public static func != (lhs: Self, rhs: Value?) -> QueryCondition { !(lhs == rhs) }

  /// Whether a constant equals the value.
  public static func == (lhs: Value?, rhs: Self) -> QueryCondition { rhs == lhs }

  /// Whether a constant differs from the value.
  public static func != (lhs: Value?, rhs: Self) -> QueryCondition { rhs != lhs }

  /// Whether two values are equal.
  public static func == (lhs: Self, rhs: Self) -> QueryCondition { lhs.compare(.equal, rhs.node) }

  /// Whether two values differ.
  public static func != (lhs: Self, rhs: Self) -> QueryCondition { !(lhs == rhs) }

  /// The first value or, where that is nil, the second.
  public static func ?? (lhs: Self, rhs: Self) -> Self {
    Self(
      node: QueryNode(.calculation(.coalesce, [lhs.node, rhs.node], nil)),
      hasPropertyType: lhs.hasPropertyType)
  }

  /// The value or, where that is nil, a constant.
  public static func ?? (lhs: Self, rhs: Value?) -> Self { lhs ?? Self(node: lhs.constant(rhs)) }

  /// A constant or, if that is nil, the value.
  public static func ?? (lhs: Value?, rhs: Self) -> Self {
    guard lhs != nil else { return rhs }
    let node = QueryNode(.calculation(.choose, [.all([]), rhs.constant(lhs), rhs.node], nil))
    return Self(node: node, hasPropertyType: rhs.hasPropertyType)
  }

  /// Whether the value is one of these, of which there may be any number.
  public func isIn(_ values: some Sequence<Value>) -> QueryCondition {
    QueryCondition(.isIn(node, values.map(encode)))
  }

  /// Whether the value is one of these, among which nil counts too.
  public func isIn(_ values: [Value?]) -> QueryCondition {
    let encode = encode
    return QueryCondition(.isIn(node, values.map { $0.map(encode) ?? .null }))
  }
}

extension QueryValue where Value: Comparable {
  /// Whether the value is less than a constant.
  public static func < (lhs: Self, rhs: Value?) -> QueryCondition {
    lhs.compare(.less, .constant(rhs))
  }

  /// Whether a constant is less than the value.
  public static func < (lhs: Value?, rhs: Self) -> QueryCondition { rhs > lhs }

  /// Whether one value is less than another.
  public static func < (lhs: Self, rhs: Self) -> QueryCondition { lhs.compare(.less, rhs.node) }

  /// Whether the value is at most a constant.
  public static func <= (lhs: Self, rhs: Value?) -> QueryCondition {
    lhs.compare(.lessOrEqual, .constant(rhs))
  }

  /// Whether a constant is at most the value.
  public static func <= (lhs: Value?, rhs: Self) -> QueryCondition { rhs >= lhs }

  /// Whether one value is at most another.
  public static func <= (lhs: Self, rhs: Self) -> QueryCondition {
    lhs.compare(.lessOrEqual, rhs.node)
  }

  /// Whether the value is greater than a constant.
  public static func > (lhs: Self, rhs: Value?) -> QueryCondition {
    lhs.compare(.greater, .constant(rhs))
  }

  /// Whether a constant is greater than the value.
  public static func > (lhs: Value?, rhs: Self) -> QueryCondition { rhs < lhs }

  /// Whether one value is greater than another.
  public static func > (lhs: Self, rhs: Self) -> QueryCondition { lhs.compare(.greater, rhs.node) }

  /// Whether the value is at least a constant.
  public static func >= (lhs: Self, rhs: Value?) -> QueryCondition {
    lhs.compare(.greaterOrEqual, .constant(rhs))
  }

  /// Whether a constant is at least the value.
  public static func >= (lhs: Value?, rhs: Self) -> QueryCondition { rhs <= lhs }

  /// Whether one value is at least another.
  public static func >= (lhs: Self, rhs: Self) -> QueryCondition {
    lhs.compare(.greaterOrEqual, rhs.node)
  }

  /// Whether the value lies in a range.
  public func isWithin(_ range: some BoundedRange<Value>) -> QueryCondition {
    let (lower, upper, includesUpper) = range.ends
    let below = upper.map { includesUpper ? self <= $0 : self < $0 }
    return .all([lower.map { self >= $0 }, below].compactMap { $0 })
  }

  /// Whether the value lies in a range.
  public static func ~= (range: some BoundedRange<Value>, value: Self) -> QueryCondition {
    value.isWithin(range)
  }
}

extension QueryValue {
  /// Whether an array attribute holds an element.
  public func contains<Element: AttributeValue>(_ element: Element) -> QueryCondition
  where Value == [Element] { satisfies { $0.contains(element) } }

  /// Whether a set attribute holds an element.
  public func contains<Element: AttributeValue>(_ element: Element) -> QueryCondition
  where Value == Set<Element> { satisfies { $0.contains(element) } }

  fileprivate func satisfies(_ test: @escaping @Sendable (Value) -> Bool) -> QueryCondition {
    let decode = StoredValue.decoder(for: Value.self)
    return QueryCondition(.test(node, ValueTest { value, _ in decode(value).map(test) ?? false }))
  }
}

extension QueryValue where Value: Collection & Sendable {
  /// Whether an array, set, dictionary or data attribute is empty. Nil is not.
  public var isEmpty: QueryCondition { satisfies { $0.isEmpty } }
}
