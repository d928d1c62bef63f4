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
    var merger = Merger(self, waiting, evaluator, window: skipped == 0 ? Window(request) : nil)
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
private struct Merger {
  /// Nil until it is known how many rows have been skipped.
  var window: Window?

  private let request: FetchRequest
  private let operands: [Operand]
  private let altered: AlteredRows
  private let evaluator: Evaluator
  private let edited: SortedMap<Int64, [StoredValue]>
  private var waiting: ArraySlice<SortableRow>
  private var given: [StoredValue]

  init(_ fetch: CorrectedFetch, _ waiting: [SortableRow], _ evaluator: Evaluator, window: Window?) {
    request = fetch.request
    operands = fetch.values
    altered = fetch.altered
    self.waiting = waiting[...]
    self.evaluator = evaluator
    self.window = window
    edited = fetch.altered.pending?.rows.rows ?? SortedMap()
    given = fetch.values.map { _ in .null }
  }

  var hasWaiting: Bool { !waiting.isEmpty && window?.isOpen == true }

  /// Takes the next row from beneath, and returns whether more are wanted.
  ///
  /// - Parameter all: Its values and then, if any row is waiting, its sort keys.
  mutating func pass(_ row: Row, _ all: [StoredValue], to body: (Row, [StoredValue]) throws -> Bool)
    throws -> Bool
  {
    while hasWaiting, isNextWaiting(before: row.id, all) { try passWaiting(to: body) }
    guard !altered.contains(row.id) else { return window?.isOpen == true }
    for place in given.indices { given[place] = all[place] }
    let shown = Row(id: row.id, values: edited[row.id] ?? row.values)
    let values = given
    return try window?.pass { try body(shown, values) } == true
  }

  mutating func passWaiting(to body: (Row, [StoredValue]) throws -> Bool) throws {
    let row = waiting.removeFirst().row
    let evaluator = evaluator
    let values = operands
    _ = try window?.pass { try body(row, evaluator.values(values, for: row)) }
  }

  private func isNextWaiting(before id: Int64, _ all: [StoredValue]) -> Bool {
    let next = waiting.startIndex
    return request.precedes(waiting[next].row.id, id) {
      waiting[next].keys[$0].compare(request.order[$0].comparedValue(all[given.count + $0]))
    }
  }
}
