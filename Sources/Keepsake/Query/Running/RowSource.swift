extension StoreAPI {
  /// One consistent state of the data, which answers requests for rows.
  public protocol RowSource {
    /// Returns the row with this ID, or nil if the table has none.
    func row(_ id: Int64, in table: TableSchema) throws -> Row?

    /// Passes each row of the result to `body`, in order, until it returns false.
    ///
    /// `body` may itself read from this source.
    func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws

    /// Returns the number of rows that ``fetch(_:_:)`` would give.
    func count(_ request: FetchRequest) throws -> Int

    /// Does what ``fetch(_:_:)`` does, and passes with each row the values that are worked out for it.
    func select(
      _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool)
      throws

    /// Returns the groups, in any order. With no keys, a group that has no rows may be among them.
    func groups(_ request: GroupRequest) throws -> [Group]
  }
}

extension StoreAPI.RowSource {
  /// Counts the rows by going through them.
  public func count(_ request: StoreAPI.FetchRequest) throws -> Int { try countByFetching(request) }

  /// Fetches the columns that the values need, and works them out.
  public func select(
    _ values: [StoreAPI.Operand], from request: StoreAPI.FetchRequest,
    _ body: (StoreAPI.Row, [StoredValue]) throws -> Bool
  ) throws {
    try selectByFetching(values, from: request, body)
  }

  /// Makes the groups by going through their rows.
  public func groups(_ request: StoreAPI.GroupRequest) throws -> [StoreAPI.Group] {
    try groupsByFetching(request)
  }

  /// Answers a request that this source can answer only in part.
  ///
  /// Call it from ``fetch(_:_:)`` for a request that fails `canAnswer`. That method is then asked for
  /// as much as passes, and Keepsake works out the rest.
  ///
  /// - Parameters:
  ///   - request: Any request.
  ///   - canAnswer: Whether the source answers a request by itself. It must pass one for all of a
  ///     table in order of ID.
  ///   - body: Is given each row of the result, in order, until it returns false.
  public func fetch(
    _ request: StoreAPI.FetchRequest,
    inPartsThatPass canAnswer: @escaping (StoreAPI.FetchRequest) -> Bool,
    _ body: (StoreAPI.Row) throws -> Bool
  ) throws {
    try SplitFetch(source: self, canDelegate: canAnswer).run(request) { row, _ in try body(row) }
  }
}

extension RowSource {
  func forEach(_ request: FetchRequest, _ body: (Row) throws -> Void) throws {
    try fetch(request) { row in
      try body(row)
      return true
    }
  }

  func rows(_ request: FetchRequest) throws -> [Row] {
    var rows: [Row] = []
    try forEach(request) { rows.append($0) }
    return rows
  }

  func first(_ request: FetchRequest) throws -> Row? {
    var request = request
    request.limit = min(request.limit ?? 1, 1)
    return try rows(request).first
  }

  /// Passes to `body` the rows that have one of `ids` in `column`, or as their ID for nil. Those
  /// with one value come together, in order of ID.
  func forEach(
    in table: TableSchema, where column: Int?, isIn ids: [Int64], reading columns: ColumnSet? = nil,
    _ body: (Row) throws -> Void
  ) throws {
    for chunk in ids.chunks(of: 512) {
      var request = FetchRequest(table, where: table.condition(column, isIn: chunk))
      // This is the order of the index, so it spares a sort.
      if chunk.count > 1, column != nil {
        request.order = [SortKey(operand: table.operand(column))]
      }
      request.columns = columns
      try forEach(request, body)
    }
  }
}

extension Array {
  func chunks(of size: Int) -> some Sequence<ArraySlice<Element>> {
    stride(from: 0, to: count, by: size).lazy.map { self[$0..<Swift.min($0 + size, count)] }
  }
}

/// Lets a long loop notice that its task was cancelled, at little cost to each turn.
struct CancellationPoll {
  private var turns = 0

  mutating func check() throws {
    turns += 1
    if turns % 1024 == 0 { try Cancellation.check() }
  }
}
