/// Rows that a source has left tied, because it sorted by only the first keys of a request.
///
/// A later key that has no result throws only if it would decide something within the window.
struct TiedRows {
  /// The values of the keys that the source has sorted by.
  let keys: [StoredValue]

  private var order: RowOrder
  private var first: Row?
  private var count = 0
  private var failure: (any Error)?

  init(at keys: [StoredValue], _ request: FetchRequest, _ evaluator: Evaluator) {
    self.keys = keys
    order = RowOrder(request, evaluator)
  }

  mutating func add(_ row: Row) throws {
    count += 1
    guard let first else {
      first = row
      return
    }
    guard failure == nil else { return }
    do {
      if count == 2 { try order.add(first) }
      try order.add(row)
    } catch  where error.isArithmeticFailure {
      failure = error
    }
  }

  /// Passes the rows through a window, in order, and returns whether more are wanted.
  func pass(through window: inout Window, _ give: (Row) throws -> Bool) throws -> Bool {
    guard let first, !window.skip(count) else { return true }
    if let failure { throw failure }
    for row in count == 1 ? [first] : order.sorted().map(\.row) {
      guard try window.pass({ try give(row) }) else { return false }
    }
    return true
  }
}
