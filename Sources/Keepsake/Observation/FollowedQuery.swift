/// A query that is run again and again, and can often get its new result by patching its last.
final class FollowedQuery<T: Entity>: Sendable {
  /// The rows of one run, and what they were read from.
  struct Run: Sendable {
    let rows: [Row]
    /// If known, the rows as stretches of the last run's, with a nil for each that was read afresh.
    fileprivate(set) var stretches: [Range<Int>?]?
    fileprivate let query: FollowedQuery
    fileprivate let state: StateID
  }

  private let query: Query<T>

  init(_ query: Query<T>) {
    self.query = query
  }

  /// - Parameter editor: An editor with no changes of its own.
  func run(in editor: RowEditor, after last: Run?) throws -> Run {
    let resolved = try query.resolved(in: editor.model)
    let state = try editor.base().id()
    guard let last, resolved.start == nil,
      let (rows, stretches) = try patch(last, resolved.request, to: editor.base(), state)
    else {
      return Run(rows: try QueryRunner(editor.source()).rows(resolved), query: self, state: state)
    }
    // The result depends on all that the request covers, though less is read.
    editor.readLog?.note(resolved.request, computing: [])
    return Run(rows: rows, stretches: stretches, query: self, state: state)
  }

  /// Returns nil unless only saved rows of the request's own table can have altered its result, and few.
  private func patch(_ last: Run, _ request: FetchRequest, to base: BaseState, _ state: StateID)
    throws -> (rows: [Row], stretches: [Range<Int>?])?
  {
    guard last.query === self, last.state != state, last.state.revisions == state.revisions,
      request.offset == 0, case let footprint = Footprint(request), !footprint.canFail,
      Footprint(.always, request.order.map(\.operand)).places.isEmpty,
      let saves = try base.saves(since: last.state.stored),
      footprint.places.allSatisfy({ !saves.change($0.table) })
    else { return nil }
    let touched = try saves.touchedIDs(
      request, byValues: state.revisions.isEmpty && footprint.places.isEmpty)
    guard touched.count <= min(64 + last.rows.count / 4, request.limit ?? .max) else { return nil }
    return try last.rows.patched(at: Set(touched), request, in: base.source)
  }
}

extension [CommitLog.Save] {
  fileprivate func change(_ table: TableSchema) -> Bool {
    contains { !$0.changes.entries[table.number].rowIDs.isEmpty }
  }

  /// The IDs of the changed rows that may have been in a request's result, or be in it now.
  ///
  /// - Parameter byValues: Whether a row's saved values settle if it matches. They do not if the filter
  ///   reads other rows, or if unsaved changes may show it with other values.
  fileprivate func touchedIDs(_ request: FetchRequest, byValues: Bool) throws -> [Int64] {
    let evaluator = Evaluator(nil)
    func matches(_ row: Row?) throws -> Bool {
      try row.map { try evaluator.holds(request.filter, for: $0) } ?? false
    }
    var ids: [Int64] = []
    for save in self {
      guard let rows = save.rows, byValues else {
        ids += save.changes.entries[request.table.number].rowIDs
        continue
      }
      for change in rows
      where try change.table === request.table && (matches(change.new) || matches(change.old)) {
        ids.append(change.id)
      }
    }
    return ids
  }
}

extension [Row] {
  /// The result of a request, given this earlier one and the IDs of all the rows that have changed.
  ///
  /// It is nil if rows that lay beyond the request's limit may have moved up.
  fileprivate func patched(at ids: Set<Int64>, _ request: FetchRequest, in source: any RowSource)
    throws -> (rows: [Row], stretches: [Range<Int>?])?
  {
    let limit = request.limit ?? .max
    var order = RowOrder(request, Evaluator(nil))
    let fresh = FetchRequest(
      request.table, where: .all([request.table.condition(nil, isIn: ids), request.filter]))
    try source.forEach(fresh) { try order.add($0) }
    let span = (ids.min() ?? 0)...(ids.max() ?? 0)
    var stale = indices.filter { span.contains(self[$0].id) && ids.contains(self[$0].id) }[...]
    var rows = [Row]()
    var stretches = [Range<Int>?]()
    var next = 0
    rows.reserveCapacity(count + ids.count)
    func keep(upTo end: Int) {
      while next < end {
        let stop = Swift.min(stale.first ?? end, end)
        let kept = (next..<stop).prefix(limit - rows.count)
        rows += self[kept]
        stretches.append(kept)
        next = stop < end ? stale.removeFirst() + 1 : stop
      }
    }
    for entry in order.sorted() {
      keep(upTo: try partitioningIndex { try order.precedes(entry, order.sortable($0)) })
      guard rows.count < limit else { break }
      rows.append(entry.row)
      stretches.append(nil)
    }
    keep(upTo: count)
    if count == limit, let oldEnd = last {
      guard rows.count == limit,
        try !order.precedes(order.sortable(oldEnd), order.sortable(rows[limit - 1]))
      else { return nil }
    }
    return (rows, stretches)
  }
}
