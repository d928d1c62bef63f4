/// Answers every kind of request with plain fetches, for a source that has no better way.
extension RowSource {
  func countByFetching(_ request: FetchRequest) throws -> Int {
    var request = request
    request.order = []
    request.columns = ColumnSet()
    var count = 0
    try forEach(request) { _ in count += 1 }
    return count
  }

  func selectByFetching(
    _ operands: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    guard !operands.isEmpty else { return try fetch(request) { try body($0, []) } }
    var request = request
    request.columns = request.columns?.union(Footprint(.always, operands).ownColumns)
    let evaluator = Evaluator(self)
    let ownColumns = operands.map { $0.ownPath?.column }
    var values = operands.map { _ in StoredValue.null }
    try fetch(request) { row in
      for place in ownColumns.indices {
        values[place] =
          try ownColumns[place].map { row.values[$0] } ?? evaluator.value(operands[place], for: row)
      }
      return try body(row, values)
    }
  }

  func groupsByFetching(_ request: GroupRequest) throws -> [Group] {
    var table = GroupTable(request)
    try select(request.values, from: request.deciding ?? request.rows) {
      table.add($1)
      return true
    }
    return table.groups
  }
}

extension GroupRequest {
  /// For a lone minimum or maximum, the request for the row that has it, if an index leads there.
  fileprivate var deciding: FetchRequest? {
    guard keys.isEmpty, aggregates.count == 1, aggregates[0].isExtreme else { return nil }
    let operand = aggregates[0].operand
    var first = rows
    first.filter = .allOf([filter, Condition.comparing(operand, .equal, .constant(.null)).negated])
    first.order = [SortKey(operand: operand, isDescending: aggregates[0].function == .maximum)]
    first.limit = 1
    return IndexPlan(first).givesOrder ? first : nil
  }
}
