import Foundation

extension QueryValue {
  func calculating<Result>(_ function: Calculation.Function, _ others: QueryNode...) -> QueryValue<
    Result
  > {
    QueryValue<Result>(
      .calculation(
        function, [node] + others, valueCoding(for: Result.self)?.attributeType ?? .codable))
  }
}

/// Arithmetic on nil gives nil. Where Swift would trap, the query throws a ``QueryError``.
extension QueryValue where Value: Numeric {
  /// The sum of two values.
  public static func + (lhs: Self, rhs: Self) -> Self { lhs.calculating(.add, rhs.node) }

  /// The sum of a value and a constant.
  public static func + (lhs: Self, rhs: Value) -> Self { lhs.calculating(.add, .constant(rhs)) }

  /// The sum of a value and a constant.
  public static func + (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.add, rhs.node)
  }

  /// The difference of two values.
  public static func - (lhs: Self, rhs: Self) -> Self { lhs.calculating(.subtract, rhs.node) }

  /// The difference of a value and a constant.
  public static func - (lhs: Self, rhs: Value) -> Self {
    lhs.calculating(.subtract, .constant(rhs))
  }

  /// The difference of a value and a constant.
  public static func - (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.subtract, rhs.node)
  }

  /// The product of two values.
  public static func * (lhs: Self, rhs: Self) -> Self { lhs.calculating(.multiply, rhs.node) }

  /// The product of a value and a constant.
  public static func * (lhs: Self, rhs: Value) -> Self {
    lhs.calculating(.multiply, .constant(rhs))
  }

  /// The product of a value and a constant.
  public static func * (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.multiply, rhs.node)
  }

  /// The quotient of two values, which for integers drops the fraction.
  public static func / (lhs: Self, rhs: Self) -> Self { lhs.calculating(.divide, rhs.node) }

  /// The quotient of a value and a constant.
  public static func / (lhs: Self, rhs: Value) -> Self { lhs.calculating(.divide, .constant(rhs)) }

  /// The quotient of a value and a constant.
  public static func / (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.divide, rhs.node)
  }

  /// The value with the other sign.
  public static prefix func - (value: Self) -> Self where Value: SignedNumeric {
    Value.zero - value
  }

  /// The number as another type, so that it can meet values of that. An integer drops the fraction.
  public func converted<Other: Numeric>(to type: Other.Type) -> QueryValue<Other> {
    calculating(.convert)
  }
}

extension QueryValue where Value: BinaryInteger {
  /// What is left of one value when it is divided by another.
  public static func % (lhs: Self, rhs: Self) -> Self { lhs.calculating(.remainder, rhs.node) }

  /// What is left of a division with a constant.
  public static func % (lhs: Self, rhs: Value) -> Self {
    lhs.calculating(.remainder, .constant(rhs))
  }

  /// What is left of a division with a constant.
  public static func % (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.remainder, rhs.node)
  }
}

/// Returns a value of a query without its sign.
public func abs<Value: SignedNumeric>(_ value: QueryValue<Value>) -> QueryValue<Value> {
  value.calculating(.magnitude)
}
