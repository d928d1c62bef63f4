/// The rows of one table beneath some pending changes, less those that the changes replace or delete.
///
/// A loop that takes the first object and then deletes it would pass over ever more of those. So a
/// long run of them is remembered, and the next fetch goes straight to its end.
struct UnchangedRows {
  let lower: any RowSource
  let pending: ChangeTrees

  /// The state that `lower` shows, if it is known.
  let state: StateID?

  /// - Parameter request: It has no offset, and its limit allows for the rows that are passed over.
  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    let key = state.map { HiddenRuns.Key(state: $0, filter: request.filter, order: request.order) }
    let known = pending.hiddenRuns.withLock { $0[key] }
    var run: (first: Int64, last: HiddenRuns.End, length: Int)?
    func endRun() {
      guard let run = run.take(), run.length >= HiddenRuns.leastLength else { return }
      pending.hiddenRuns.withLock { $0[key][run.first] = run.last }
    }

    var remaining = [request][...]
    while let next = remaining.popFirst() {
      try lower.select(values, from: next) { row, values in
        guard pending.hides(row.id) else {
          endRun()
          if try body(row, values) { return true }
          remaining = []
          return false
        }
        let end = known[row.id]
        if let keys = request.plainKeys(of: row) {
          run = (run?.first ?? row.id, end ?? (row.id, keys), (run?.length ?? 0) + 1)
        }
        guard let end else { return true }
        remaining = request.resumed(after: end.id, at: end.keys)[...]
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

  /// The last row of a run, and its sort keys.
  typealias End = (id: Int64, keys: [StoredValue])

  /// Passing over fewer rows is quicker than another query.
  static let leastLength = 16

  private var entries: [(key: Key, runs: [Int64: End])] = []

  /// The last row of each run, by the ID of its first.
  subscript(key: Key?) -> [Int64: End] {
    get { entries.first { $0.key == key }?.runs ?? [:] }
    set {
      guard let key else { return }
      entries = [(key, newValue)] + entries.filter { $0.key != key }.prefix(7)
    }
  }
}
