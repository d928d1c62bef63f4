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

    func give(_ row: Row) throws -> Bool { try body(row, evaluator.values(values, for: row)) }
    let sourceOrder = RowOrder(partial, evaluator)
    var tied: TiedRows?
    var count = 0
    try source.fetch(partial) { row in
      count += 1
      guard count <= rowLimit else { throw TooManyRows() }
      if delegatesOrder {
        return try !evaluator.holds(filter, for: row) || window.pass { try give(row) }
      }
      let keys = try sourceOrder.sortable(row).keys
      if tied?.keys.elementsEqual(keys, by: { $0.compare($1) == 0 }) != true {
        guard try tied.take()?.pass(through: &window, give) != false else { return false }
        tied = TiedRows(at: keys, request, evaluator)
      }
      if try evaluator.holds(filter, for: row) { try tied?.add(row) }
      return true
    }
    _ = try tied?.pass(through: &window, give)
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
    while !partial.order.isEmpty && !canDelegate(partial) { partial.order.removeLast() }
    return (partial, remaining)
  }
}
