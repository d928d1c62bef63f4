extension StoreAPI {
  /// A request for aggregates of the rows that pass a filter, divided by keys.
  public struct GroupRequest: Sendable {
    /// The table to read.
    public let table: TableSchema

    /// What a row must satisfy.
    public var filter: Condition

    /// The values that the rows of a group share. With none, all rows make one group.
    public var keys: [Operand]

    /// What to work out for each group. With none, only the different keys are wanted.
    public var aggregates: [Aggregate]

    /// Creates a request.
    public init(
      _ table: TableSchema, where filter: Condition = .always, keys: [Operand] = [],
      aggregates: [Aggregate]
    ) {
      self.table = table
      self.filter = filter
      self.keys = keys
      self.aggregates = aggregates
    }

    /// The keys, and then what is aggregated.
    var values: [Operand] { keys + aggregates.map(\.operand) }

    /// The same request with another filter, and others in place of its ``values``.
    func with(filter: Condition, values: [Operand]) -> GroupRequest {
      GroupRequest(
        table, where: filter, keys: Array(values[..<keys.count]),
        aggregates: zip(aggregates, values[keys.count...]).map { Aggregate($0.function, of: $1) })
    }

    /// The request for the rows, with none of their columns.
    var rows: FetchRequest {
      var request = FetchRequest(table, where: filter)
      request.columns = ColumnSet()
      return request
    }
  }

  /// A way to reduce the values of many rows to one. Null is skipped.
  public struct Aggregate: Sendable, Equatable {
    /// The kinds of aggregate.
    public enum Function: Sendable {
      /// The number of values.
      case count

      /// Their sum, worked out exactly and rounded once; 0 if there are none.
      case sum

      /// The least.
      case minimum

      /// The greatest.
      case maximum

      /// Their sum divided by their number.
      case average
    }

    /// The kind.
    public let function: Function

    /// The value of each row.
    public let operand: Operand

    /// Creates an aggregate.
    public init(_ function: Function, of operand: Operand) {
      self.function = function
      self.operand = operand
    }

    /// The number of rows.
    public static var rowCount: Aggregate { Aggregate(.count, of: .constant(.integer(1))) }

    /// The kind of its result.
    public var type: AttributeType {
      switch function {
      case .count: .int64
      case .sum, .minimum, .maximum: operand.type ?? .int64
      case .average: operand.type == .decimal ? .decimal : .double
      }
    }

    /// Whether it adds the values up.
    var isSum: Bool { function == .sum || function == .average }

    /// Whether it picks one of the values.
    var isExtreme: Bool { function == .minimum || function == .maximum }
  }

  /// The answer to a ``GroupRequest`` for one group.
  public struct Group: Sendable {
    /// The normalized value of each key.
    public var key: [StoredValue]

    /// One for each aggregate.
    public var totals: [Total]

    /// Creates a group.
    public init(key: [StoredValue], totals: [Total]) {
      self.key = key
      self.totals = totals
    }
  }
}
