extension QueryValue where Value == String {
  /// Whether the text contains another. Nil does not.
  public func contains(_ other: String, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .anywhere, options, .constant(other)))
  }

  /// Whether the text contains another attribute's. Nil on either side does not.
  public func contains(_ other: Self, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .anywhere, options, other.node))
  }

  /// Whether the text starts with another. Nil does not.
  public func hasPrefix(_ other: String, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .prefix, options, .constant(other)))
  }

  /// Whether the text starts with another attribute's. Nil on either side does not.
  public func hasPrefix(_ other: Self, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .prefix, options, other.node))
  }

  /// Whether the text ends with another. Nil does not.
  public func hasSuffix(_ other: String, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .suffix, options, .constant(other)))
  }

  /// Whether the text ends with another attribute's. Nil on either side does not.
  public func hasSuffix(_ other: Self, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .suffix, options, other.node))
  }

  /// Whether the text is the same as another. Nil does not.
  public func equals(_ other: String, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .whole, options, .constant(other)))
  }

  /// Whether the text is the same as another attribute's. Nil on either side does not.
  public func equals(_ other: Self, options: TextOptions = []) -> QueryCondition {
    QueryCondition(.match(node, .whole, options, other.node))
  }

  /// One text followed by another, or nil if either is.
  public static func + (lhs: Self, rhs: Self) -> Self { lhs.calculating(.concatenate, rhs.node) }

  /// The text followed by a constant.
  public static func + (lhs: Self, rhs: String) -> Self { lhs + Self(node: .constant(rhs)) }

  /// A constant followed by the text.
  public static func + (lhs: String, rhs: Self) -> Self { Self(node: .constant(lhs)) + rhs }

  /// The text in lower case.
  public func lowercased() -> Self { calculating(.lowercase) }

  /// The text in upper case.
  public func uppercased() -> Self { calculating(.uppercase) }

  /// Whether the text is empty. Nil is not.
  public var isEmpty: QueryCondition { self == "" }
}
