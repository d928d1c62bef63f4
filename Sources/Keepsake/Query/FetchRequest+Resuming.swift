extension FetchRequest {
  /// Whether ``resumed(after:)`` can be used: the order is by plain columns, all of which are read.
  var canResume: Bool {
    order.allSatisfy { key in
      guard let path = key.operand.ownPath, !key.isNatural else { return false }
      return path.column.map { columns?.contains($0) ?? true } ?? true
    }
  }

  /// Requests whose results, one after another, are the rows that follow `row` in this one's order.
  ///
  /// One request with an "or" would do, but an index could not lead straight to its first row.
  func resumed(after row: Row) -> [FetchRequest] {
    let keys = order + [SortKey(operand: table.operand(nil), isDescending: isDescending)]
    var ties: [Condition] = []
    var filters: [Condition] = []
    for key in keys {
      let column = key.operand.ownPath?.column
      let value = column.map { row.values[$0].normalized } ?? .integer(row.id)
      let isNull = table.condition(column, equals: .null)
      var later: [Condition] = []
      if !value.isNull {
        later.append(.compare(key.operand, key.isDescending ? .less : .greater, .constant(value)))
        if key.isDescending, let column, table.columns[column].isOptional { later.append(isNull) }
      } else if !key.isDescending {
        later.append(.not(isNull))
      }
      filters = later.map { .all(ties + [$0]) } + filters
      ties.append(table.condition(column, equals: value))
    }
    return filters.map { part in
      var request = self
      request.filter = .all([part, filter])
      return request
    }
  }
}
