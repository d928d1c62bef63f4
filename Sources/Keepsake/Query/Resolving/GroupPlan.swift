/// A query on groups: the store makes them, and they are then filtered, sorted and read as rows.
struct GroupPlan {
  let keys: [Operand]

  /// What is read from the row of each group.
  let values: [Operand]

  private let aggregates: [Aggregate]

  /// Chooses among the groups' rows, whose IDs follow the order of their keys.
  private var request: FetchRequest

  init(
    keys: [QueryNode], _ keyDirection: SortDirection, _ parts: QueryParts, values: [QueryNode],
    _ resolver: QueryResolver
  ) throws {
    let columns = GroupColumns(of: resolver.table)
    let group = QueryResolver(model: resolver.model, table: resolver.table, group: columns)
    self.keys = try keys.map(resolver.orderedOperand)
    self.values = try values.map(group.operand)
    request = try parts.request(group)
    request.order.append(
      SortKey(operand: resolver.table.operand(nil), isDescending: keyDirection == .descending))
    aggregates = columns.aggregates
  }

  /// Passes the key and the values of each group to `body`, in order.
  func run(
    _ query: ResolvedQuery, _ runner: QueryRunner,
    _ body: (_ key: [StoredValue], _ values: [StoredValue]) throws -> Void
  ) throws {
    var groups = try runner.groups(of: query, keys: keys, aggregates: aggregates)
    if keys.isEmpty && groups.isEmpty {
      groups = [Group(key: [], totals: aggregates.map(Total.init))]
    }
    let byKey = FetchRequest(request.table, order: keys.map { SortKey(operand: $0) })
    let places = byKey.sortedPlaces(
      of: groups.indices.map(Int64.init), keys: groups.flatMap { $0.key })

    let evaluator = Evaluator(nil)
    var order = RowOrder(request, evaluator)
    var window = Window(request)
    func give(_ row: Row) throws -> Bool {
      try window.pass {
        try body(groups[places[Int(row.id)]].key, evaluator.values(values, for: row))
        return true
      }
    }
    let isInOrder = request.order.count == 1 && !request.isDescending
    for (id, place) in places.enumerated() {
      let results = try zip(groups[place].totals, aggregates).map { try $0.result(of: $1) }
      let row = Row(id: Int64(id), values: results)
      guard try evaluator.holds(request.filter, for: row) else { continue }
      if isInOrder { _ = try give(row) } else { try order.add(row) }
    }
    for entry in order.sorted() where try !give(entry.row) { return }
  }
}
