/// Answers a request that a source can answer only in part. The source does what it can, and the
/// rest is worked out in memory.
struct SplitFetch {
  /// The source that holds most of the rows.
  var lower: any RowSource
  /// The state in which the links of the remaining conditions are followed.
  let whole: any RowSource
  /// Whether `lower` gives the right answer to a request.
  let canDelegate: (FetchRequest) -> Bool
  /// Rows to add to those of `lower`.
  var added: RowTable?
  func run(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    var window = Window(request)
    guard window.isOpen else { return }
    let evaluator = Evaluator(whole)
    var order = RowOrder(request, evaluator)
    let end = request.end ?? .max
    var count = 0
    try added?.scan(request, evaluator) { row in
      try order.add(row)
      count += 1
      return count < end
    }

    var (partial, remaining) = split(request)
    let delegatesOrder = partial.order.count == request.order.count
    partial.columns = request.columns?.union(Footprint(request).ownColumns)
    let filter = Condition.all(remaining)
    func passes(_ row: Row) throws -> Bool {
      try remaining.isEmpty || evaluator.holds(filter, for: row)
    }

    if delegatesOrder && remaining.isEmpty && request.end != nil {
      partial.limit = request.end
      if !canDelegate(partial) { partial.limit = nil }
    } else if !delegatesOrder {
      try lower.forEach(partial) { if try passes($0) { try order.add($0) } }
    }
    var waiting = order.sorted()[...]
    if delegatesOrder {
      try lower.fetch(partial) { row in
        guard try passes(row) else { return true }
        if !waiting.isEmpty {
          let sortable = try order.sortable(row)
          while window.isOpen, let next = waiting.first, order.precedes(next, sortable) {
            _ = try window.pass(waiting.removeFirst().row, to: body)
          }
        }
        return try window.pass(row, to: body)
      }
    }
    for next in waiting where try !window.pass(next.row, to: body) { return }
  }

  /// Returns as much of the filter and the order as `lower` can take, and the conditions left over.
  private func split(_ request: FetchRequest) -> (FetchRequest, remaining: [Condition]) {
    let table = request.table
    var partial = FetchRequest(table, where: request.filter, order: request.order)
    if canDelegate(partial) { return (partial, []) }
    var delegated: [Condition] = []
    var remaining: [Condition] = []
    for part in request.filter.conjuncts {
      let isDelegated = canDelegate(FetchRequest(table, where: part))
      if isDelegated { delegated.append(part) } else { remaining.append(part) }
    }
    // Conditions that are each simple enough may be too many together.
    if !canDelegate(FetchRequest(table, where: .all(delegated))) {
      delegated = []
      remaining = request.filter.conjuncts
    }
    partial.filter = .all(delegated)
    if !canDelegate(partial) { partial.order = [] }
    return (partial, remaining)
  }
}
