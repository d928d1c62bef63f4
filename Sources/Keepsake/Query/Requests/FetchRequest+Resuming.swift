extension FetchRequest {
  /// The values of the sort keys, if they are all plain columns that were read into the row.
  func plainKeys(of row: Row) -> [StoredValue]? {
    let keys = order.compactMap { key -> StoredValue? in
      guard let path = key.comparedOperand.ownPath else { return nil }
      guard let column = path.column else { return .integer(row.id) }
      return columns?.contains(column) == false ? nil : row.values[column]
    }
    return keys.count == order.count ? keys : nil
  }

  /// Requests whose results, one after another, are the rows that follow one in this one's order.
  ///
  /// One request with an "or" would do, but an index could not lead straight to its first row.
  ///
  /// - Parameter values: The row's value of each key's ``SortKey/comparedOperand``.
  func resumed(after id: Int64, at values: [StoredValue]) -> [FetchRequest] {
    let keys = order + [SortKey(operand: table.operand(nil), isDescending: isDescending)]
    var ties: [Condition] = []
    var filters: [Condition] = []
    for (key, value) in zip(keys, values.map(\.normalized) + [.integer(id)]) {
      let operand = key.comparedOperand
      let isNull = Condition.compare(operand, .equal, .constant(.null))
      let isNullLast = key.isDescending != key.isNullGreatest
      var later: [Condition] = []
      if !value.isNull {
        later.append(.compare(operand, key.isDescending ? .less : .greater, .constant(value)))
        if isNullLast && operand.mayBeNull { later.append(isNull) }
      } else if !isNullLast {
        later.append(.not(isNull))
      }
      filters = later.map { .all(ties + [$0]) } + filters
      ties.append(.compare(operand, .equal, .constant(value)))
    }
    return filters.map { part in
      var request = self
      request.filter = .all([part, filter])
      return request
    }
  }
}
