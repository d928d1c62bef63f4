extension RowSource {
  /// Goes through the rows that pass a request's filter, by ID, with no statement left open while
  /// `body` runs. It stops at what was the last row when it began.
  func forEachBatch(
    of request: FetchRequest, progress: (Double) -> Void = { _ in }, _ body: ([Row]) throws -> Void
  ) throws {
    let table = request.table
    let id = table.operand(nil)
    guard
      let end = try first(FetchRequest(table, order: [SortKey(operand: id, isDescending: true)]))?
        .id
    else { return }
    let total = try count(FetchRequest(table, where: request.filter))
    var last = Int64.zero
    var done = 0
    while true {
      try Task.checkCancellation()
      let window: [Condition] = [
        .compare(id, .greater, .constant(.integer(last))),
        .compare(id, .lessOrEqual, .constant(.integer(end))),
      ]
      var next = FetchRequest(table, where: .all(window + [request.filter]), limit: 2_048)
      next.columns = request.columns
      var rows = [Row]()
      var size = 0
      try fetch(next) { row in
        rows.append(row)
        size += row.values.byteCount
        return size < 8 << 20
      }
      guard let final = rows.last else { return }
      try body(rows)
      last = final.id
      done = done + rows.count
      progress(min(Double(done) / Double(max(total, 1)), 1))
    }
  }
}
