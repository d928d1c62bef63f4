extension StoreAPI {
  /// A value that is worked out for a row.
  public indirect enum Operand: Sendable, Equatable {
    /// A normalized value.
    case constant(StoredValue)

    /// A column or an ID, which is null if a link on the way leads nowhere.
    case column(ColumnPath)

    /// An aggregate of members, which is null if their owner is missing.
    case aggregate(Aggregate, Members)

    /// 1 if the condition holds, and 0 if not.
    case truth(Condition)

    /// A function of other values.
    case calculation(Calculation)

    /// The kind of value; nil for a constant.
    public var type: AttributeType? {
      switch self {
      case .constant: nil
      case .column(let path): path.schema?.type ?? .int64
      case .aggregate(let aggregate, _): aggregate.type
      case .truth: .bool
      case .calculation(let calculation): calculation.type
      }
    }

    /// The path, if it is a column or the ID of the row under test itself.
    var ownPath: ColumnPath? {
      if case .column(let path) = self, path.scope == 0, path.links.isEmpty { path } else { nil }
    }

    var constant: StoredValue? { if case .constant(let value) = self { value } else { nil } }

    /// False only if the value is sure to be there.
    var mayBeNull: Bool {
      switch self {
      case .constant(let value): value.isNull
      case .column(let path): !path.links.isEmpty || path.schema?.isOptional == true
      case .aggregate(let aggregate, let members):
        aggregate.function != .count || !members.owner.links.isEmpty
      case .truth: false
      case .calculation: true
      }
    }

    /// The first column that the value comes from.
    var origin: ColumnPath? {
      switch self {
      case .constant, .truth: nil
      case .column(let path): path
      case .aggregate(let aggregate, _): aggregate.operand.origin
      case .calculation(let calculation): calculation.origin
      }
    }
  }

  /// The way from a row under test to a value.
  public struct ColumnPath: Sendable, Equatable {
    /// The row to start from: 0 for the request's own, and 1 more for each enclosing ``Members``.
    public let scope: Int
    /// The links to follow, each a column and the table that it leads to.
    public package(set) var links: [(column: Int, destination: TableSchema)] = []
    /// The table of the row that it starts from.
    public let start: TableSchema

    /// The column to read there, or nil for the row's ID.
    public package(set) var column: Int?

    /// The table in which the path ends.
    public var table: TableSchema { links.last?.destination ?? start }

    var schema: ColumnSchema? { column.map { table.columns[$0] } }

    /// Whether two paths lead the same way.
    public static func == (lhs: Self, rhs: Self) -> Bool {
      lhs.scope == rhs.scope && lhs.start == rhs.start && lhs.column == rhs.column
        && lhs.links.elementsEqual(rhs.links, by: ==)
    }

    func following(_ column: Int, to destination: TableSchema) -> ColumnPath {
      ColumnPath(scope: scope, links: links + [(column, destination)], start: start)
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

    /// The ``ColumnPath/scope`` of the paths that start at a member.
    public let scope: Int

    /// What a member must satisfy.
    public internal(set) var filter: Condition
  }
}

extension ColumnPath {
  /// The condition that the row at the end of the path is there.
  var isPresent: Condition {
    links.isEmpty ? .always : .not(.compare(.column(self), .equal, .constant(.null)))
  }
}
