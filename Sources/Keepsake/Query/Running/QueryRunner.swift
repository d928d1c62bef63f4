/// A query that has been checked against a model.
struct ResolvedQuery {
  /// Where the result starts, if it is after an object.
  struct Start: Sendable {
    let id: Int64

    /// The object as the program saw it, or nil to take it as it is now.
    let row: Row?
  }

  var request: FetchRequest
  var start: Start?
}

/// Runs a program's queries on a source, and gives the source as much of each as it can take.
///
/// A store may work out a value for a row that the answer does not need, and so meet an overflow that
/// does not matter. After such a failure the calculations are made here, as ``Evaluator`` defines them.
@usableFromInline
struct QueryRunner {
  /// Tells a failure of the source from one of the code that takes its rows.
  private struct Progress {
    var given = 0
    var taken = 0

    mutating func give(
      _ row: Row, _ values: [StoredValue], to body: (Row, [StoredValue]) throws -> Void
    ) throws -> Bool {
      given += 1
      try body(row, values)
      taken += 1
      return true
    }
  }

  let source: any RowSource

  init(_ source: any RowSource) {
    self.source = source
  }

  /// Passes each row of the result to `body`, in order, with the values that are worked out for it.
  func forEach(
    _ query: ResolvedQuery, computing values: [Operand] = [],
    _ body: (Row, [StoredValue]) throws -> Void
  ) throws {
    guard let start = query.start else { return try forEach(query.request, values, body) }
    var window = Window(query.request)
    for var part in try parts(of: query.request, after: start) where window.isOpen {
      part.offset = 0
      part.limit = query.request.limit == nil ? nil : window.remaining
      try forEach(part, values) { row, values in
        _ = try window.pass {
          try body(row, values)
          return true
        }
      }
    }
  }

  func rows(_ query: ResolvedQuery) throws -> [Row] {
    var rows: [Row] = []
    try forEach(query) { row, _ in rows.append(row) }
    return rows
  }

  func count(_ query: ResolvedQuery) throws -> Int {
    var query = query
    query.request.columns = ColumnSet()
    // A count that stops at a limit could miss a failure, as it takes rows in any order.
    if query.request.limit == nil || !Footprint(query.request.filter).canFail {
      do {
        return try source.count(request(for: query))
      } catch  where error.isArithmeticFailure {}
    }
    var count = 0
    try forEach(query) { _, _ in count += 1 }
    return count
  }

  /// The groups of the rows that a query chooses, in no order.
  func groups(of query: ResolvedQuery, keys: [Operand], aggregates: [Aggregate]) throws -> [Group] {
    let rows = try request(for: query)
    let request = GroupRequest(rows.table, where: rows.filter, keys: keys, aggregates: aggregates)
    // So could a search for the least or the greatest value, which need not look at every row.
    let mayMissFailure = aggregates.allSatisfy(\.isExtreme) && Footprint(rows.filter).canFail
    return rows.hasWindow || mayMissFailure ? try fold(query, into: request) : try groups(request)
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    do {
      return try source.groups(request)
    } catch  where error.isArithmeticFailure {
      return try fold(ResolvedQuery(request: request.rows), into: request)
    }
  }

  private func fold(_ query: ResolvedQuery, into request: GroupRequest) throws -> [Group] {
    var query = query
    query.request.columns = ColumnSet()
    var table = GroupTable(request)
    try forEach(query, computing: request.values) { table.add($1) }
    return table.groups
  }

  private func forEach(
    _ request: FetchRequest, _ values: [Operand], _ body: (Row, [StoredValue]) throws -> Void
  ) throws {
    var progress = Progress()
    do {
      try values.isEmpty
        ? source.fetch(request) { try progress.give($0, [], to: body) }
        : source.select(values, from: request) { try progress.give($0, $1, to: body) }
    } catch  where error.isArithmeticFailure && progress.given == progress.taken {
      var rest = request
      rest.offset = request.offset.addingWithoutOverflow(progress.given)
      rest.limit = request.limit.map { $0 - progress.given }
      try SplitFetch(source: source) { !Footprint($0).canFail }.run(rest, values) {
        try body($0, $1)
        return true
      }
    }
  }

  /// One request for the same rows as a query.
  private func request(for query: ResolvedQuery) throws -> FetchRequest {
    guard let start = query.start else { return query.request }
    var request = query.request
    request.filter = .always
    let later = try parts(of: request, after: start).map(\.filter)
    request.filter = .all([query.request.filter, .any(later)])
    return request
  }

  private func parts(of request: FetchRequest, after start: ResolvedQuery.Start) throws
    -> [FetchRequest]
  {
    guard !request.order.isEmpty else { return request.resumed(after: start.id, at: []) }
    guard let row = try start.row ?? source.row(start.id, in: request.table) else {
      throw ObjectError(request.table, start.id, .notFound)
    }
    let keys = try Evaluator(source).values(request.order.map(\.comparedOperand), for: row)
    for case (let key, .unstorable(let value)) in zip(request.order, keys) {
      throw QueryError(.unstorableValue(value.reason), at: key.operand.origin)
    }
    return request.resumed(after: start.id, at: keys)
  }
}
