/// Merges the altered rows that match a request into the result from beneath, less those rows.
struct CorrectedFetch {
  let request: FetchRequest
  let values: [Operand]
  let altered: AlteredRows

  private var lower: any RowSource { altered.overlay.lower }

  func run(_ body: (Row, [StoredValue]) throws -> Bool) throws {
    guard let pending = altered.pending else {
      return try altered.count == 0 ? lower.select(values, from: request, body) : merge(body)
    }
    guard altered.count == 0 else { return try merge(body) }
    try lower.select(values, from: request) { try body(pending.rows[$0.id] ?? $0, $1) }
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

    func passWaiting(before next: SortableRow?) throws {
      while let first = waiting.first, window?.isOpen == true,
        next.map({ order.precedes(first, $0) }) != false
      {
        waiting.removeFirst()
        _ = try window?.pass { try body(first.row, evaluator.values(values, for: first.row)) }
      }
    }
    try selectBeneath(values + keys, skipping: skipped) { row, all in
      if window == nil || !waiting.isEmpty {
        let sortable = order.sortable(row, keys: all[values.count...])
        if window == nil { window = try self.window(from: sortable, skipped: skipped) }
        try passWaiting(before: sortable)
      }
      guard !altered.contains(row.id) else { return window?.isOpen == true }
      return try window?.pass {
        try body(
          altered.pending?.rows[row.id] ?? row, keys.isEmpty ? all : all.dropLast(keys.count))
      } == true
    }
    if window == nil {
      window = try self.window(
        from: nil, skipped: lower.count(FetchRequest(request.table, where: request.filter)))
    }
    try passWaiting(before: nil)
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
