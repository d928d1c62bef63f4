/// Pending changes laid over another state, so that queries see both as one.
///
/// The state beneath answers each request, and the answer is corrected for the ``AlteredRows``. The
/// changes must be up to date with that state.
struct Overlay: RowSource {
  private enum Plan {
    /// The request and the values may have been rewritten.
    case correct(AlteredRows, FetchRequest, [Operand])

    /// Going through the request's own rows has proved to be less work than finding the altered ones.
    case answered([(row: Row, values: [StoredValue])])
  }

  let changes: PendingChanges
  let lower: any RowSource

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    try changes.row(table.key(id), else: lower.row(id, in: table))
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    try select([], from: request) { row, _ in try body(row) }
  }

  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    switch try plan(for: request, values) {
    case .correct(let altered, let request, let values):
      try CorrectedFetch(request: request, values: values, altered: altered).run(body)
    case .answered(let rows): for (row, values) in rows where try !body(row, values) { return }
    }
  }

  func count(_ request: FetchRequest) throws -> Int {
    var matching = FetchRequest(request.table, where: request.filter, limit: request.end)
    matching.columns = ColumnSet()
    switch try plan(for: matching, []) {
    case .correct(let altered, let matching, _): return request.clamp(try altered.count(matching))
    case .answered(let rows): return request.clamp(rows.count)
    }
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    switch try plan(for: request.rows, request.values) {
    case .correct(let altered, let rows, let values):
      return try altered.groups(request.with(filter: rows.filter, values: values))
    case .answered(let rows):
      var table = GroupTable(request)
      for (_, values) in rows { table.add(values) }
      return table.groups
    }
  }

  /// One change can alter the answer for very many rows, and many changes may matter to a request for
  /// very few. So both ways are tried, with more and more patience, and the cheaper one ends first.
  private func plan(for request: FetchRequest, _ values: [Operand]) throws -> Plan {
    let footprint = Footprint(request, values)
    var altered = AlteredRows(in: request.table, of: self, reading: footprint.ownColumns)
    guard reachesChanges(footprint) else { return .correct(altered, request, values) }
    let linked = LinkedEdits(along: footprint, of: self)
    let rewritten = try linked?.rewrite(request, values)
    let settled = rewritten == nil ? [] : linked?.places ?? []
    var limit = 256
    while true {
      if let ids = try idsReachingChanges(
        along: footprint, apartFrom: settled, lookingAtMost: limit)
      {
        altered.add(ids)
        return .correct(altered, rewritten?.0 ?? request, rewritten?.1 ?? values)
      }
      if let rows = try answer(request, values, lookingAtMost: limit) { return .answered(rows) }
      limit *= 8
    }
  }

  private func reachesChanges(_ footprint: Footprint) -> Bool {
    footprint.places.contains { changes[$0.table.number]?.trees.mayAlter($0.columns) == true }
  }

  private func answer(_ request: FetchRequest, _ values: [Operand], lookingAtMost limit: Int) throws
    -> [(row: Row, values: [StoredValue])]?
  {
    var rows: [(row: Row, values: [StoredValue])] = []
    do {
      try SplitFetch(source: self, canDelegate: { !reachesChanges(Footprint($0)) }, rowLimit: limit)
        .run(request, values) {
          rows.append(($0, $1))
          return true
        }
    } catch is SplitFetch.TooManyRows {
      return nil
    }
    return rows
  }
}
