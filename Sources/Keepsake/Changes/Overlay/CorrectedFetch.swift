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
    var waiting = order.sorted()[...]

    // So many rows beneath are sure to lie before the window, wherever the waiting ones belong.
    var skipped = request.offset - waiting.count
    if skipped <= altered.count { skipped = 0 }
    var window = skipped == 0 ? Window(request) : nil
    let keys = waiting.isEmpty && skipped == 0 ? [] : request.order.map(\.comparedOperand)

    /// Gives the waiting rows for as long as they are due.
    func passWaiting(while isDue: (SortableRow) -> Bool) throws {
      while !waiting.isEmpty, window?.isOpen == true, isDue(waiting[waiting.startIndex]) {
        let row = waiting.removeFirst().row
        _ = try window?.pass { try body(row, evaluator.values(values, for: row)) }
      }
    }
    let edited = altered.pending?.rows.rows ?? SortedMap()
    var given = values.map { _ in StoredValue.null }
    try selectBeneath(values + keys, skipping: skipped) { row, all in
      if window == nil {
        window = try self.window(
          from: order.sortable(row, keys: all[values.count...]), skipped: skipped)
      }
      try passWaiting { first in
        request.precedes(first.row.id, row.id) {
          first.keys[$0].compare(request.order[$0].comparedValue(all[values.count + $0]))
        }
      }
      guard !altered.contains(row.id) else { return window?.isOpen == true }
      for place in given.indices { given[place] = all[place] }
      return try window?.pass {
        try body(Row(id: row.id, values: edited[row.id] ?? row.values), given)
      } == true
    }
    if window == nil {
      window = try self.window(
        from: nil, skipped: lower.count(FetchRequest(request.table, where: request.filter)))
    }
    try passWaiting { _ in true }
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
