/// The columns that a request for groups selects: its keys, and then one for each aggregate.
struct SQLGroups {
  let request: GroupRequest

  /// One for each aggregate. It is used where SQLite has no exact aggregate of its own.
  private let sums: [SQLSum]

  init(_ request: GroupRequest) {
    self.request = request
    sums = request.aggregates.map { SQLSum($0, keepsTotal: true) }
  }

  func columns(_ writer: inout SQLWriter) -> String {
    // To save itself a sort, SQLite would read every row in the order of an index, which takes twice as
    // long unless the index holds all that is needed.
    let needed = Footprint(request.filter, request.values).ownColumns
    let isCovered = request.table.indexes.contains { needed.subtracting(ColumnSet($0)).isEmpty }
    var columns = request.keys.map { (isCovered ? "" : "+") + writer.sql($0) }
    for sum in sums { columns.append(writer.native(sum.aggregate) ?? writer.sql(sum)) }
    return columns.isEmpty ? "count(*)" : columns.joined(separator: ", ")
  }

  func group(of statement: SQLiteStatement) -> Group {
    var index: Int32 = -1
    func next(_ type: AttributeType?) -> StoredValue {
      index += 1
      return statement.value(at: index, type: type ?? .int64, isOptional: true)
    }
    let key = request.keys.map { next($0.type) }
    let totals = sums.map { sum in
      let aggregate = sum.aggregate
      let value = next(aggregate.isExtreme ? aggregate.type : .int64)
      if let total = sum.finished.take() { return total }
      var total = Total(aggregate)
      total.add(value, standingFor: aggregate.function == .count ? Int.decode(value) ?? 0 : 1)
      return total
    }
    return Group(key: key, totals: totals)
  }
}
