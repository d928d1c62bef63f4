extension StoreAPI {
  /// A query as stores receive it: checked against the model, with numbers in place of names.
  public struct FetchRequest: Sendable {
    /// The table to read.
    public let table: TableSchema
    /// What a row must satisfy.
    public var filter: Condition
    /// The sort keys. Ties, and all rows if there are no keys, go by ID in the direction of the last.
    public var order: [SortKey]
    /// The most rows to give.
    public var limit: Int?
    /// The number of rows to skip first.
    public var offset: Int = 0
    /// The columns that the caller will read, or nil for all. The others may be left null.
    public var columns: ColumnSet?

    /// Creates a request.
    public init(
      _ table: TableSchema, where filter: Condition = .always, order: [SortKey] = [],
      limit: Int? = nil
    ) {
      self.table = table
      self.filter = filter
      self.order = order
      self.limit = limit
    }

    /// Whether ties go by falling ID.
    public var isDescending: Bool { order.last?.isDescending ?? false }

    /// The number of rows up to the end of the window, if it has an end.
    var end: Int? { limit?.addingWithoutOverflow(offset) }

    /// Whether some of the matching rows may be left out.
    var hasWindow: Bool { limit != nil || offset > 0 }

    /// How many of `total` matching rows fall within the window.
    func clamp(_ total: Int) -> Int { min(max(total - offset, 0), limit ?? .max) }
  }

  /// One key of a sort.
  public struct SortKey: Sendable, Equatable {
    /// The value to sort by.
    public internal(set) var operand: Operand
    /// Whether the greatest value comes first.
    public var isDescending: Bool = false
    /// Whether text goes in the order of its ``Swift/String/naturalSortKey``.
    public var isNatural: Bool = false

    /// Whether null counts as greater than every value. Otherwise it counts as less.
    public var isNullGreatest: Bool = false

    /// The value whose own order is that of this key.
    var comparedOperand: Operand {
      isNatural ? .calculation(Calculation(.naturalSortKey, [operand], as: .string)) : operand
    }
  }
}

extension TableSchema {
  /// A column of the row under test, or its ID for nil.
  func operand(_ column: Int?) -> Operand {
    .column(ColumnPath(scope: 0, start: self, column: column))
  }

  func condition(_ column: Int?, equals value: StoredValue) -> Condition {
    .compare(operand(column), .equal, .constant(value.normalized))
  }

  func condition(_ column: Int?, isIn ids: some Collection<Int64>) -> Condition {
    if ids.count == 1, let id = ids.first { return condition(column, equals: .integer(id)) }
    return .isIn(operand(column), Set(ids.lazy.map(StoredValue.integer)))
  }

  func condition(_ column: Int?, isWithin ids: ClosedRange<Int64>) -> Condition {
    .all([
      .compare(operand(column), .greaterOrEqual, .constant(.integer(ids.lowerBound))),
      .compare(operand(column), .lessOrEqual, .constant(.integer(ids.upperBound))),
    ])
  }

  /// The condition that a row has the same values as `row` in `columns`.
  func condition(_ columns: [Int], match row: Row) -> Condition {
    .all(columns.map { condition($0, equals: row.values[$0]) })
  }
}
