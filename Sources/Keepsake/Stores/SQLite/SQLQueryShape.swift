/// A plain request without its values: one that only compares the table's own columns with
/// constants, and sorts by its own columns. Requests of one shape have the same SQL.
struct SQLQueryShape: Hashable {
  /// What is worked out once for a shape.
  final class Plan {
    let text: String
    /// Nil for a count.
    let layout: SQLRowLayout?
    let goesByID: Bool

    init(_ query: SQLQuery, layout: SQLRowLayout?) {
      (text, self.layout, goesByID) = (query.text, layout, query.goesByID)
    }
  }

  private let table: Int
  private let columns: ColumnSet?
  /// A number for the kind of window, then for each comparison, and for each sort key.
  private var parts: [Int] = []

  /// Returns nil if the request is not plain.
  ///
  /// - Parameter arguments: Receives the values to bind, in the order that ``SQLQuery`` has them.
  init?(_ request: FetchRequest, counts: Bool, arguments: inout [StoredValue]) {
    (table, columns) = (request.table.number, counts ? nil : request.columns)
    let window = SQLQuery.window(of: request, counts: counts)
    parts.reserveCapacity(6)
    arguments.reserveCapacity(4)
    parts.append(
      (counts ? 8 : 0) + (window == nil ? 0 : 4) + (request.limit.map { min($0, 2) } ?? 3))
    // A count has no ORDER BY, yet its choice of an index goes by the order.
    guard request.order.count <= (counts ? 0 : 16), add(request.filter, &arguments) else {
      return nil
    }
    for key in request.order {
      guard let path = key.operand.ownPath, !key.isNatural else { return nil }
      add(path, role: key.isDescending ? 6 : 7)
    }
    if let window {
      arguments.append(Int.encode(window.limit))
      arguments.append(Int.encode(window.offset))
    }
  }

  func hash(into hasher: inout Hasher) {
    hasher.combine(parts.reduce(table) { $0 &* 8_191 &+ $1 })
  }

  private mutating func add(_ condition: Condition, _ arguments: inout [StoredValue]) -> Bool {
    switch condition {
    case .all(let conditions):
      return conditions.count <= 16 && conditions.allSatisfy { add($0, &arguments) }
    case .compare(let operand, let comparison, .constant(let value)):
      guard let path = operand.ownPath, !value.isNull, arguments.count < 16 else { return false }
      let role =
        switch comparison {
        case .equal: 0
        case .less: 1
        case .lessOrEqual: 2
        case .greater: 3
        case .greaterOrEqual: 4
        }
      add(path, role: role)
      arguments.append(value)
      return true
    default: return false
    }
  }

  private mutating func add(_ path: ColumnPath, role: Int) {
    parts.append((path.column ?? -1) * 8 + role)
  }
}
