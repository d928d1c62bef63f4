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

  /// Passes the row of each group to `body`, in order, with its keys and then its values.
  func run(
    _ query: ResolvedQuery, _ runner: QueryRunner,
    _ body: (Row, [StoredValue]) throws -> Void
  ) throws {
    let found = try runner.groups(of: query, keys: keys, aggregates: aggregates)
    let groups =
      keys.isEmpty && found.isEmpty ? [Group(key: [], totals: aggregates.map(Total.init))] : found
    let places = placesInOrder(of: groups)
    let evaluator = Evaluator(nil)
    var order = RowOrder(request, evaluator)
    var window = Window(request)
    var all = (keys + values).map { _ in StoredValue.null }
    func give(_ row: Row, _ window: inout Window, _ all: inout [StoredValue]) throws -> Bool {
      try window.pass {
        let group = places[Int(row.id)]
        for key in keys.indices { all[key] = groups[group].key[key] }
        for value in values.indices {
          all[keys.count + value] = try evaluator.value(values[value], for: row)
        }
        try body(row, all)
        return true
      }
    }
    var row = Row(id: 0, values: aggregates.map { _ in .null })
    let isInOrder = request.order.count == 1 && !request.isDescending
    for (id, place) in places.enumerated() {
      row.id = Int64(id)
      for number in aggregates.indices {
        row.values[number] = try groups[place].totals[number].result(of: aggregates[number])
      }
      guard try evaluator.holds(request.filter, for: row) else { continue }
      if isInOrder { _ = try give(row, &window, &all) } else { try order.add(row) }
    }
    for entry in order.sorted() where try !give(entry.row, &window, &all) { return }
  }

  /// A store often gives groups in order already.
  private func placesInOrder(of groups: [Group]) -> [Int] {
    let isSorted = groups.indices.dropFirst().allSatisfy { place in
      groups[place - 1].key.lexicographicallyPrecedes(groups[place].key) { $0.compare($1) < 0 }
    }
    guard !isSorted else { return Array(groups.indices) }
    return FetchRequest(request.table, order: keys.map { SortKey(operand: $0) })
      .sortedPlaces(of: groups.indices.map(Int64.init), keys: groups.flatMap { $0.key })
  }
}
