extension StoreAPI {
  /// Every table of a model, held in memory as one value.
  ///
  /// A store of your own can keep its state in one of these and leave the queries to it. Copies share
  /// structure, so a copy is a free snapshot, and applying a change costs O(log n).
  public struct MemoryTables: RowSource, Sendable {
    private var tables: [RowTable]

    /// Creates empty tables.
    public init(model: ObjectModel) {
      tables = model.tables.map { RowTable($0, buildsIndexes: true) }
    }

    subscript(table: TableSchema) -> RowTable {
      get { tables[table.number] }
      set { tables[table.number] = newValue }
    }

    /// Applies changes.
    public mutating func apply(_ changes: [RowChange]) {
      for change in changes {
        // Like a SQL update, this leaves the other columns exactly as they are stored.
        var row =
          change.isInsertion || change.isDeletion ? nil : tables[change.table.number][change.id]
        for column in change.columns { row?.values[column] = change.newImage?[column] ?? .null }
        tables[change.table.number].set(row ?? change.new, for: change.id)
      }
    }

    /// Returns the row with this ID, or nil if the table has none.
    public func row(_ id: Int64, in table: TableSchema) -> Row? { tables[table.number][id] }

    /// Passes each row of the result to `body`, in order, until it returns false.
    public func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
      var window = Window(request)
      guard window.isOpen else { return }
      try tables[request.table.number].scan(request, Evaluator(self)) { row in
        try window.pass { try body(row) }
      }
    }

    /// Returns the number of rows in the result.
    public func count(_ request: FetchRequest) throws -> Int {
      guard request.filter.conjuncts.isEmpty else { return try countByFetching(request) }
      return request.clamp(tables[request.table.number].rows.count)
    }
  }
}
