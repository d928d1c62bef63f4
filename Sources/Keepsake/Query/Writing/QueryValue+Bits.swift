extension QueryValue where Value: FixedWidthInteger {
  /// The bits that both values have.
  public static func & (lhs: Self, rhs: Self) -> Self { lhs.calculating(.and, rhs.node) }

  /// The bits that a value shares with a constant.
  public static func & (lhs: Self, rhs: Value) -> Self { lhs.calculating(.and, bits(rhs)) }

  /// The bits that a value shares with a constant.
  public static func & (lhs: Value, rhs: Self) -> Self {
    Self(node: bits(lhs)).calculating(.and, rhs.node)
  }

  /// The bits that either value has.
  public static func | (lhs: Self, rhs: Self) -> Self { lhs.calculating(.or, rhs.node) }

  /// The bits of a value and those of a constant.
  public static func | (lhs: Self, rhs: Value) -> Self { lhs.calculating(.or, bits(rhs)) }

  /// The bits of a value and those of a constant.
  public static func | (lhs: Value, rhs: Self) -> Self {
    Self(node: bits(lhs)).calculating(.or, rhs.node)
  }

  /// The bits that just one of two values has.
  public static func ^ (lhs: Self, rhs: Self) -> Self { lhs.calculating(.xor, rhs.node) }

  /// The bits in which a value and a constant differ.
  public static func ^ (lhs: Self, rhs: Value) -> Self { lhs.calculating(.xor, bits(rhs)) }

  /// The bits in which a value and a constant differ.
  public static func ^ (lhs: Value, rhs: Self) -> Self {
    Self(node: bits(lhs)).calculating(.xor, rhs.node)
  }

  /// The bits of one value, moved up by another.
  public static func << (lhs: Self, rhs: Self) -> Self { lhs.calculating(.shiftLeft, rhs.node) }

  /// A shift up, with a constant on one side.
  public static func << (lhs: Self, rhs: Value) -> Self {
    lhs.calculating(.shiftLeft, .constant(rhs))
  }

  /// A shift up, with a constant on one side.
  public static func << (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.shiftLeft, rhs.node)
  }

  /// The bits of one value, moved down by another.
  public static func >> (lhs: Self, rhs: Self) -> Self { lhs.calculating(.shiftRight, rhs.node) }

  /// A shift down, with a constant on one side.
  public static func >> (lhs: Self, rhs: Value) -> Self {
    lhs.calculating(.shiftRight, .constant(rhs))
  }

  /// A shift down, with a constant on one side.
  public static func >> (lhs: Value, rhs: Self) -> Self {
    Self(node: .constant(lhs)).calculating(.shiftRight, rhs.node)
  }

  /// The value with each bit flipped.
  public static prefix func ~ (value: Self) -> Self { value ^ ~Value.zero }

  /// A mask such as `~1 as UInt` is too large to store, yet its bits can be used.
  fileprivate static func bits(_ value: Value) -> QueryNode {
    .constant(Int64(truncatingIfNeeded: value))
  }
}

extension QueryValue where Value: OptionSet, Value.RawValue: FixedWidthInteger {
  /// Whether the set has all of these options. Nil does not.
  public func contains(_ options: Value) -> QueryCondition { shared(with: options) == options }

  /// Whether the set has none of these options. Nil does not count as such a set.
  public func isDisjoint(with options: Value) -> QueryCondition { shared(with: options) == Value() }

  /// Whether the set has no options. Nil is not empty.
  public var isEmpty: QueryCondition { self == Value() }

  private func shared(with options: Value) -> Self {
    calculating(.and, QueryValue<Value.RawValue>.bits(options.rawValue))
  }
}
