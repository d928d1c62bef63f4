/// Answers a request that a source can answer only in part. The source does what it can, and the
/// rest is worked out in memory.
struct SplitFetch {
  struct TooManyRows: Error {}

  let source: any RowSource

  /// Whether the source is to be given a request.
  let canDelegate: (FetchRequest) -> Bool

  /// The most rows to look at. At one more, it throws ``TooManyRows``.
  var rowLimit = Int.max

  func run(
    _ request: FetchRequest, _ values: [Operand] = [], _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    var window = Window(request)
    guard window.isOpen else { return }
    let evaluator = Evaluator(source)
    var (partial, remaining) = split(request)
    partial.columns = request.columns?.union(Footprint(request, values).ownColumns)
    let filter = Condition.all(remaining)
    let delegatesOrder = partial.order.count == request.order.count
    if delegatesOrder && remaining.isEmpty && request.end != nil {
      partial.limit = request.end
      if !canDelegate(partial) { partial.limit = nil }
    }
    if rowLimit < partial.limit ?? .max { partial.limit = rowLimit + 1 }

    func deliver(_ row: Row) throws -> Bool {
      try window.pass { try body(row, evaluator.values(values, for: row)) }
    }
    var order = RowOrder(request, evaluator)
    var count = 0
    try source.fetch(partial) { row in
      count += 1
      guard count <= rowLimit else { throw TooManyRows() }
      guard try evaluator.holds(filter, for: row) else { return true }
      if delegatesOrder { return try deliver(row) }
      try order.add(row)
      return true
    }
    for next in order.sorted() where try !deliver(next.row) { return }
  }

  /// Returns as much of the filter and the order as the source can take, and the conditions left over.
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
