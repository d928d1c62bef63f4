/// The rows of one table beneath some pending changes, less those that the changes replace or delete.
///
/// A loop that takes the first object and then deletes it would pass over ever more of those. So a
/// long run of them is remembered, and the next fetch goes straight to its end.
struct UnchangedRows: RowSource {
  let lower: any RowSource
  let pending: ChangeTrees

  /// The state that `lower` shows, if it is known.
  let state: StateID?

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    try pending.hides(id) ? nil : lower.row(id, in: table)
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    var window = Window(request)
    var whole = request
    whole.offset = 0
    whole.limit = request.end?.addingWithoutOverflow(pending.edits.count + pending.rows.rows.count)
    let key = state.map { HiddenRuns.Key(state: $0, filter: request.filter, order: request.order) }
    let known = pending.hiddenRuns.withLock { $0[key] }
    var run: (first: Int64, last: Row, length: Int)?
    func endRun() {
      guard let run = run.take(), run.length >= HiddenRuns.leastLength, whole.canResume else {
        return
      }
      pending.hiddenRuns.withLock { $0[key][run.first] = run.last }
    }
    var remaining = [whole][...]
    while window.isOpen, let next = remaining.popFirst() {
      try lower.fetch(next) { row in
        guard pending.hides(row.id) else {
          endRun()
          return try window.pass(row, to: body)
        }
        let end = known[row.id]
        run = (run?.first ?? row.id, end ?? row, (run?.length ?? 0) + 1)
        guard let end else { return true }
        remaining = whole.resumed(after: end)[...]
        return false
      }
    }
    endRun()
  }
}

/// For the latest few requests, runs of rows in their results that pending changes hide.
struct HiddenRuns: Sendable {
  struct Key: Equatable {
    let state: StateID
    let filter: Condition
    let order: [SortKey]
  }

  /// Passing over fewer rows is quicker than another query.
  static let leastLength = 16

  private var entries: [(key: Key, runs: [Int64: Row])] = []

  /// The last row of each run, by the ID of its first.
  subscript(key: Key?) -> [Int64: Row] {
    get { entries.first { $0.key == key }?.runs ?? [:] }
    set {
      guard let key else { return }
      entries = [(key, newValue)] + entries.filter { $0.key != key }.prefix(7)
    }
  }
}
