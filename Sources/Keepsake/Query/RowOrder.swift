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
    SortableRow(row: row, keys: try evaluator.sortValues(request.order, for: row))
  }

  func precedes(_ a: SortableRow, _ b: SortableRow) -> Bool {
    request.precedes(a.row.id, b.row.id) { a.keys[$0].compare(b.keys[$0]) }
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

/// Applies a request's offset and limit to rows that arrive in order.
struct Window {
  private var toSkip: Int
  private var toGive: Int

  init(_ request: FetchRequest) {
    toSkip = request.offset
    toGive = request.limit ?? .max
  }

  /// Whether more rows are wanted.
  var isOpen: Bool { toGive > 0 }

  /// Gives `row` to `body` if it lies in the window, and returns whether more are wanted.
  mutating func pass(_ row: Row, to body: (Row) throws -> Bool) rethrows -> Bool {
    if toSkip > 0 {
      toSkip -= 1
    } else if isOpen {
      toGive = try body(row) ? toGive - 1 : 0
    }
    return isOpen
  }
}
