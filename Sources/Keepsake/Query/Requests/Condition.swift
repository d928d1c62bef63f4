extension StoreAPI {
  /// A test of a row. It is always true or false, whatever is null.
  public indirect enum Condition: Sendable, Equatable {
    /// All of the conditions hold; true if there are none.
    case all([Condition])
    /// One of the conditions holds; false if there are none.
    case any([Condition])
    /// The condition does not hold.
    case not(Condition)
    /// Two values compare in this way. Null equals null, and is neither less nor greater.
    case compare(Operand, Comparison, Operand)
    /// The value is one of a set of normalized values, which never holds null.
    case isIn(Operand, Set<StoredValue>)
    /// Two values pass a test that is written in Swift.
    case test(ValueTest, Operand, Operand)
    /// There is such a member.
    case exists(Members)

    /// The condition that every row passes.
    public static var always: Condition { .all([]) }

    /// The condition that no row passes.
    static var never: Condition { .any([]) }

    /// The conditions that must all hold for this one to.
    var conjuncts: [Condition] {
      if case .all(let parts) = self { parts.flatMap(\.conjuncts) } else { [self] }
    }
  }

  /// The ways to compare two values.
  public enum Comparison: Sendable {
    /// The two are equal.
    case equal
    /// The left is less than the right.
    case less
    /// The left is at most the right.
    case lessOrEqual
    /// The left is greater than the right.
    case greater
    /// The left is at least the right.
    case greaterOrEqual

    /// The comparison that holds with the sides swapped.
    package var mirrored: Comparison {
      switch self {
      case .equal: .equal
      case .less: .greater
      case .lessOrEqual: .greaterOrEqual
      case .greater: .less
      case .greaterOrEqual: .lessOrEqual
      }
    }

    /// The comparison that holds of two ordered values when this one does not.
    var opposite: Comparison? {
      switch self {
      case .equal: nil
      case .less: .greaterOrEqual
      case .lessOrEqual: .greater
      case .greater: .lessOrEqual
      case .greaterOrEqual: .less
      }
    }

    package func holds(_ a: StoredValue, _ b: StoredValue) -> Bool {
      if a.isNull || b.isNull { return self == .equal && a.isNull && b.isNull }
      if case .unstorable = a { return false }
      if case .unstorable = b { return false }
      let order = a.compare(b)
      return switch self {
      case .equal: order == 0
      case .less: order < 0
      case .lessOrEqual: order <= 0
      case .greater: order > 0
      case .greaterOrEqual: order >= 0
      }
    }
  }

  /// A test of two normalized values, which every store runs rather than translates.
  public final class ValueTest: Sendable, Equatable {
    /// Returns whether the values pass.
    public let passes: @Sendable (StoredValue, StoredValue) -> Bool
    /// Text whose bytes are somewhere in the first value, once that is folded, whenever the test passes.
    let requiredText: (text: String, folding: TextOptions)?

    init(
      requiring text: (text: String, folding: TextOptions)? = nil,
      _ passes: @escaping @Sendable (StoredValue, StoredValue) -> Bool
    ) {
      requiredText = text
      self.passes = passes
    }

    /// Whether the two are the same instance.
    public static func == (lhs: ValueTest, rhs: ValueTest) -> Bool { lhs === rhs }
  }
}
