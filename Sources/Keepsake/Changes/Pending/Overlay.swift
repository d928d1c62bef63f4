/// Pending changes laid over another state, so that queries see both as one.
///
/// The changes must be up to date with that state.
struct Overlay: RowSource {
  let changes: PendingChanges
  let lower: any RowSource

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    try changes.row(table.key(id), else: lower.row(id, in: table))
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    guard affects(request) else { return try lower.fetch(request, body) }
    var fetch = SplitFetch(lower: lower, whole: self, canDelegate: isUnchanged)
    if let pending = changes[request.table.number]?.trees {
      fetch.added = pending.rows
      fetch.lower = UnchangedRows(lower: lower, pending: pending, state: changes.footing.state?.id)
    }
    try fetch.run(request, body)
  }

  func count(_ request: FetchRequest) throws -> Int {
    guard affects(request) else { return try lower.count(request) }
    return try adjustedCount(request) ?? countByFetching(request)
  }

  /// Corrects the count that is beneath for the pending changes, if that takes a look at few of them.
  private func adjustedCount(_ request: FetchRequest) throws -> Int? {
    let table = request.table
    let countsAll = request.filter.conjuncts.isEmpty
    guard let pending = changes[table.number]?.trees, countsAll || pending.edits.count <= 16,
      Footprint(request.filter).reached.isEmpty
    else { return nil }
    var beneath = FetchRequest(table, where: request.filter)
    var added = pending.rows.rows.count
    var removed = pending.replacedCount
    if !countsAll {
      let evaluator = Evaluator(nil)
      added = 0
      try pending.rows.scan(beneath, evaluator) { _ in
        added += 1
        return added < request.end ?? .max
      }
      try pending.edits.visit { _, edit in
        guard let row = edit.underlying else { return }
        if try !evaluator.holds(request.filter, for: row) { removed -= 1 }
      }
    }
    beneath.limit = request.end.map { $0.addingWithoutOverflow(removed) }
    return request.clamp(try lower.count(beneath) + added - removed)
  }

  private func affects(_ request: FetchRequest) -> Bool {
    changes[request.table.number]?.isEmpty == false || !isUnchanged(request)
  }

  /// Whether nothing is pending in the tables that are reached through links.
  private func isUnchanged(_ request: FetchRequest) -> Bool {
    Footprint(request).reached.keys.allSatisfy { changes[$0]?.isEmpty ?? true }
  }
}
