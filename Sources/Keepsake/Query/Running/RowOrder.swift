/// A row with the values that it is sorted by.
struct SortableRow {
  let row: Row
  let keys: [StoredValue]
}

/// Sorts rows as a request asks, keeping no more of them than its window needs.
struct RowOrder {
  private let request: FetchRequest
  private let evaluator: Evaluator
  private var rows: [SortableRow] = []

  init(_ request: FetchRequest, _ evaluator: Evaluator) {
    self.request = request
    self.evaluator = evaluator
  }

  func sortable(_ row: Row) throws -> SortableRow {
    let keys = try request.order.map {
      $0.comparedValue(try evaluator.value($0.comparedOperand, for: row))
    }
    return SortableRow(row: row, keys: keys)
  }

  /// Does the same for a row whose keys have been worked out already.
  func sortable(_ row: Row, keys: some Sequence<StoredValue>) -> SortableRow {
    SortableRow(row: row, keys: zip(request.order, keys).map { $0.comparedValue($1) })
  }

  func precedes(_ a: SortableRow, _ b: SortableRow) -> Bool {
    request.order.precedes(a.row.id, b.row.id) { a.keys[$0].compare(b.keys[$0]) }
  }

  mutating func add(_ row: Row) throws {
    rows.append(try sortable(row))
    if let end = request.end, rows.count / 2 > max(end, 128) { rows = sorted() }
  }

  /// The rows added, in order, up to the end of the window.
  func sorted() -> [SortableRow] {
    guard rows.count > 1 else { return request.end == 0 ? [] : rows }
    let places = request.sortedPlaces(of: rows.map { $0.row.id }, keys: rows.flatMap { $0.keys })
    return places.prefix(request.end ?? .max).map { rows[$0] }
  }
}
