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

    func holds(_ a: StoredValue, _ b: StoredValue) -> Bool {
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

  /// A value that a condition or a sort key reads.
  public indirect enum Operand: Sendable, Equatable {
    /// A normalized value.
    case constant(StoredValue)
    /// A column or an ID, which is null if a link on the way leads nowhere.
    case column(ColumnPath)
    /// The number of members, which is null if their owner is missing.
    case count(Members)
    /// 1 if the condition holds, and 0 if not.
    case truth(Condition)

    /// The kind of value; nil for a constant.
    public var type: AttributeType? {
      switch self {
      case .constant: nil
      case .column(let path): path.schema?.type ?? .int64
      case .count: .int64
      case .truth: .bool
      }
    }

    /// The path, if it is a column or the ID of the row under test itself.
    var ownPath: ColumnPath? {
      if case .column(let path) = self, path.scope == 0, path.links.isEmpty { path } else { nil }
    }
  }

  /// The way from a row under test to a value.
  public struct ColumnPath: Sendable, Equatable {
    /// The row to start from: 0 for the request's own, and 1 more for each enclosing ``Members``.
    public let scope: Int
    /// The links to follow, each a column and the table that it leads to.
    public package(set) var links: [(column: Int, destination: TableSchema)] = []
    /// The table in which the path ends.
    public package(set) var table: TableSchema
    /// The column to read there, or nil for the row's ID.
    public package(set) var column: Int?

    var schema: ColumnSchema? { column.map { table.columns[$0] } }

    /// Whether two paths lead the same way.
    public static func == (lhs: Self, rhs: Self) -> Bool {
      lhs.scope == rhs.scope && lhs.table == rhs.table && lhs.column == rhs.column
        && lhs.links.elementsEqual(rhs.links, by: ==)
    }

    func following(_ column: Int, to destination: TableSchema) -> ColumnPath {
      ColumnPath(scope: scope, links: links + [(column, destination)], table: destination)
    }
  }

  /// The rows of a table that link to an owner and pass a filter.
  public struct Members: Sendable, Equatable {
    /// The path to the owner's ID.
    public let owner: ColumnPath
    /// The table of the members.
    public let table: TableSchema
    /// Their column that holds the owner's ID.
    public let column: Int
    /// What a member must satisfy. The member is the innermost scope.
    public let filter: Condition
  }

  /// A test of two normalized values, which every store runs rather than translates.
  public final class ValueTest: Sendable, Equatable {
    /// Returns whether the values pass.
    public let passes: @Sendable (StoredValue, StoredValue) -> Bool
    /// Text whose bytes are somewhere in the first value whenever the test passes.
    let requiredText: String?

    init(
      requiring text: String? = nil,
      _ passes: @escaping @Sendable (StoredValue, StoredValue) -> Bool
    ) {
      requiredText = text
      self.passes = passes
    }

    /// Whether the two are the same instance.
    public static func == (lhs: ValueTest, rhs: ValueTest) -> Bool { lhs === rhs }
  }
}
