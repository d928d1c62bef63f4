/// Merges the altered rows that match a request into the result from beneath, less those rows.
struct CorrectedFetch {
  let request: FetchRequest
  let values: [Operand]
  let altered: AlteredRows

  private var lower: any RowSource { altered.overlay.lower }

  func run(_ body: (Row, [StoredValue]) throws -> Bool) throws {
    guard altered.count == 0 else { return try merge(body) }
    guard let edited = altered.pending?.rows.rows else {
      return try lower.select(values, from: request, body)
    }
    try lower.select(values, from: request) {
      try body(Row(id: $0.id, values: edited[$0.id] ?? $0.values), $1)
    }
  }

  private func merge(_ body: (Row, [StoredValue]) throws -> Bool) throws {
    guard request.limit != 0 else { return }
    let evaluator = Evaluator(altered.overlay)
    var order = RowOrder(request, evaluator)
    var shown = request
    shown.columns = request.columns?.union(Footprint(.always, values).ownColumns)
    try altered.forEachShown(matching: shown) { try order.add($0) }
    let waiting = order.sorted()

    // So many rows beneath are sure to lie before the window, wherever the waiting ones belong.
    let skipped =
      request.offset - waiting.count > altered.count ? request.offset - waiting.count : 0
    let keys = waiting.isEmpty && skipped == 0 ? [] : request.order.map(\.comparedOperand)
    let merger = Merger(self, waiting, evaluator, window: skipped == 0 ? Window(request) : nil)
    try selectBeneath(values + keys, skipping: skipped) { row, all in
      if merger.window == nil {
        let first = RowOrder(request, evaluator).sortable(row, keys: all[values.count...])
        merger.window = try window(from: first, skipped: skipped)
      }
      return try merger.pass(row, all, to: body)
    }
    if merger.window == nil {
      let count = try lower.count(FetchRequest(request.table, where: request.filter))
      merger.window = try window(from: nil, skipped: count)
    }
    while merger.hasWaiting { try merger.passWaiting(to: body) }
  }

  private func selectBeneath(
    _ operands: [Operand], skipping skipped: Int, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    var beneath = request
    beneath.offset = skipped
    beneath.limit = request.end.map { ($0 - skipped).addingWithoutOverflow(altered.count) }
    guard skipped == 0, altered.includesAllPending, let pending = altered.pending else {
      return try lower.select(operands, from: beneath, body)
    }
    try UnchangedRows(
      lower: lower, pending: pending, state: altered.overlay.changes.footing.state?.id
    )
    .select(operands, from: beneath, body)
  }

  /// The window over what is left once some rows beneath have been skipped, altered ones among them.
  ///
  /// - Parameter first: The row beneath that comes next, if there is one.
  private func window(from first: SortableRow?, skipped: Int) throws -> Window {
    let order = RowOrder(request, Evaluator(lower))
    var passed = skipped
    try altered.forEachStored(matching: request) { row in
      if try first.map({ try order.precedes(order.sortable(row), $0) }) != false { passed -= 1 }
    }
    return Window(offset: request.offset - passed, limit: request.limit)
  }
}

/// Gives the altered rows that match, each in its place among the rows that come from beneath.
///
/// It is a class because a struct of this size would be copied for each row.
private final class Merger {
  /// Nil until it is known how many rows have been skipped.
  var window: Window?

  private let order: [SortKey]
  private let operands: [Operand]
  private let altered: AlteredRows
  private let evaluator: Evaluator
  private let edited: SortedMap<Int64, [StoredValue]>
  private let waiting: [SortableRow]
  private var next = 0
  private var given: [StoredValue]

  init(_ fetch: CorrectedFetch, _ waiting: [SortableRow], _ evaluator: Evaluator, window: Window?) {
    order = fetch.request.order
    operands = fetch.values
    altered = fetch.altered
    self.waiting = waiting
    self.evaluator = evaluator
    self.window = window
    edited = fetch.altered.pending?.rows.rows ?? SortedMap()
    given = fetch.values.map { _ in .null }
  }

  var hasWaiting: Bool { next < waiting.count && window?.isOpen == true }

  /// Takes the next row from beneath, and returns whether more are wanted.
  ///
  /// - Parameter all: Its values and then, if any row is waiting, its sort keys.
  func pass(_ row: Row, _ all: [StoredValue], to body: (Row, [StoredValue]) throws -> Bool)
    throws -> Bool
  {
    while hasWaiting, waiting[next].precedes(row.id, withKeysEnding: all, in: order) {
      try passWaiting(to: body)
    }
    guard !altered.contains(row.id) else { return window?.isOpen == true }
    for place in given.indices { given[place] = all[place] }
    return try window?.pass {
      guard let values = edited[row.id] else { return try body(row, given) }
      return try body(Row(id: row.id, values: values), given)
    } == true
  }

  func passWaiting(to body: (Row, [StoredValue]) throws -> Bool) throws {
    let row = waiting[next].row
    next += 1
    _ = try window?.pass { try body(row, evaluator.values(operands, for: row)) }
  }
}

extension SortableRow {
  /// Whether this comes before the row whose sort keys are the last of some values.
  fileprivate func precedes(_ id: Int64, withKeysEnding values: [StoredValue], in order: [SortKey])
    -> Bool
  {
    order.precedes(row.id, id) {
      keys[$0].compare(order[$0].comparedValue(values[values.count - order.count + $0]))
    }
  }
}
