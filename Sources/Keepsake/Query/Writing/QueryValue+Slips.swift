import Foundation

// What people write out of habit. Each works as it reads, or has the compiler say what to write.

extension Sequence {
  /// Whether a value of a query is one of the elements.
  public func contains(_ value: QueryValue<Element>) -> QueryCondition { value.isIn(self) }

  /// Whether an object of a query has one of these IDs.
  public func contains<T>(_ object: QueryPath<T>) -> QueryCondition where Element == ObjectID<T> {
    object.isIn(self)
  }
}

extension Range {
  /// Whether a value of a query lies in the range.
  public func contains(_ value: QueryValue<Bound>) -> QueryCondition {
    value >= lowerBound && value < upperBound
  }
}

extension ClosedRange {
  /// Whether a value of a query lies in the range.
  public func contains(_ value: QueryValue<Bound>) -> QueryCondition {
    value >= lowerBound && value <= upperBound
  }
}

extension PartialRangeFrom {
  /// Whether a value of a query lies in the range.
  public func contains(_ value: QueryValue<Bound>) -> QueryCondition { value >= lowerBound }
}

extension PartialRangeUpTo {
  /// Whether a value of a query lies in the range.
  public func contains(_ value: QueryValue<Bound>) -> QueryCondition { value < upperBound }
}

extension PartialRangeThrough {
  /// Whether a value of a query lies in the range.
  public func contains(_ value: QueryValue<Bound>) -> QueryCondition { value <= upperBound }
}

extension DateInterval {
  /// Whether a date of a query lies in the interval, which includes its end.
  public func contains(_ value: QueryValue<Date>) -> QueryCondition {
    value >= start && value <= end
  }
}

extension String {
  /// Whether the text contains that of a query's value.
  public func contains(_ value: QueryValue<String>) -> QueryCondition {
    QueryValue(node: .constant(self)).contains(value)
  }

  /// Whether the text starts with that of a query's value.
  public func hasPrefix(_ value: QueryValue<String>) -> QueryCondition {
    QueryValue(node: .constant(self)).hasPrefix(value)
  }

  /// Whether the text ends with that of a query's value.
  public func hasSuffix(_ value: QueryValue<String>) -> QueryCondition {
    QueryValue(node: .constant(self)).hasSuffix(value)
  }
}

extension DefaultStringInterpolation {
  /// Deprecated: this would describe the query, not the attribute.
  @available(*, deprecated, message: "A query's value cannot be interpolated. Join texts with +.")
  public mutating func appendInterpolation<Value>(_ value: QueryValue<Value>) {
    appendLiteral(String(describing: type(of: value)))
  }

  /// Deprecated: this would describe the query, not the attribute.
  @available(*, deprecated, message: "A query's value cannot be interpolated. Use ?? and +.")
  public mutating func appendInterpolation<Value>(
    _ value: QueryValue<Value>, default _: @autoclosure () -> some StringProtocol
  ) {
    appendLiteral(String(describing: type(of: value)))
  }

  /// Deprecated: this would describe the query, not the object.
  @available(*, deprecated, message: "A query's object cannot be interpolated. Join texts with +.")
  public mutating func appendInterpolation<T>(_ object: QueryPath<T>) {
    appendLiteral(String(describing: type(of: object)))
  }

  /// Deprecated: this would describe the query, not the members.
  @available(*, deprecated, message: "A query's members cannot be interpolated. Join texts with +.")
  public mutating func appendInterpolation<T>(_ members: QueryMembers<T>) {
    appendLiteral(String(describing: type(of: members)))
  }
}
