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
    let request = resolved.request
    let base = try editor.base()
    let state = try base.id()
    guard let last, last.query === self, last.state != state,
      last.state.revisions == state.revisions,
      !request.hasWindow, resolved.start == nil, case let footprint = Footprint(request),
      footprint.places.isEmpty, !footprint.canFail,
      let touched = try base.saves(since: last.state.stored)?.touchedIDs(
        request, hasEditsAbove: !state.revisions.isEmpty),
      touched.count <= 64 + last.rows.count / 4
    else {
      return Run(rows: try QueryRunner(editor.source()).rows(resolved), query: self, state: state)
    }
    // The result depends on all that the request covers, though less is read.
    editor.readLog?.note(request, computing: [])
    let (rows, stretches) = try last.rows.patched(at: Set(touched), request, in: base.source)
    return Run(rows: rows, stretches: stretches, query: self, state: state)
  }
}

extension [CommitLog.Save] {
  /// The IDs of the changed rows that may have been in a request's result, or be in it now.
  ///
  /// - Parameter hasEditsAbove: Whether unsaved changes may show those rows with other values.
  fileprivate func touchedIDs(_ request: FetchRequest, hasEditsAbove: Bool) throws -> [Int64] {
    let evaluator = Evaluator(nil)
    func matches(_ row: Row?) throws -> Bool {
      try row.map { try evaluator.holds(request.filter, for: $0) } ?? false
    }
    var ids: [Int64] = []
    for save in self {
      guard let rows = save.rows, !hasEditsAbove else {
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
  fileprivate func patched(at ids: Set<Int64>, _ request: FetchRequest, in source: any RowSource)
    throws -> (rows: [Row], stretches: [Range<Int>?])
  {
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
        rows += self[next..<stop]
        stretches.append(next..<stop)
        next = stop < end ? stale.removeFirst() + 1 : stop
      }
    }
    for entry in order.sorted() {
      keep(upTo: try partitioningIndex { try order.precedes(entry, order.sortable($0)) })
      rows.append(entry.row)
      stretches.append(nil)
    }
    keep(upTo: count)
    return (rows, stretches)
  }
}
