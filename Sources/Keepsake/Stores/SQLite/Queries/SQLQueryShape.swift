/// A plain request without its values: one that only compares the table's own columns with
/// constants, and sorts by its own columns. Requests of one shape have the same SQL.
struct SQLQueryShape: Hashable {
  var route = SQLPlan.Route.any
  private let table: Int
  private let columns: ColumnSet?
  /// A number for the kind of window, then for each comparison, and for each sort key.
  private var parts: [Int] = []

  /// Returns nil if the request is not plain.
  ///
  /// - Parameters:
  ///   - request: The request.
  ///   - counts: Whether its rows are only to be counted.
  ///   - constants: Receives the constant of each of the filter's conjuncts.
  init?(_ request: FetchRequest, counts: Bool, constants: inout [StoredValue]) {
    table = request.table.number
    columns = counts ? nil : request.columns
    parts.reserveCapacity(6)
    parts.append(
      (counts ? 8 : 0) + (request.offset > 0 ? 4 : 0) + (request.limit.map { min($0, 2) } ?? 3))
    // A count has no ORDER BY, yet its choice of an index goes by the order.
    guard request.order.count <= (counts ? 0 : 16), add(request.filter, &constants) else {
      return nil
    }
    for key in request.order {
      guard let path = key.operand.ownPath, !key.isNatural, !key.isNullGreatest else { return nil }
      add(path, role: key.isDescending ? 6 : 7)
    }
  }

  func hash(into hasher: inout Hasher) {
    hasher.combine(parts.reduce(table) { $0 &* 8_191 &+ $1 })
  }

  private mutating func add(_ condition: Condition, _ constants: inout [StoredValue]) -> Bool {
    switch condition {
    case .all(let conditions):
      return conditions.count <= 16 && conditions.allSatisfy { add($0, &constants) }
    case .compare(let operand, let comparison, .constant(let value)):
      guard let path = operand.ownPath, !value.isNull, constants.count < 16 else { return false }
      let role =
        switch comparison {
        case .equal: 0
        case .less: 1
        case .lessOrEqual: 2
        case .greater: 3
        case .greaterOrEqual: 4
        }
      add(path, role: role)
      constants.append(value)
      return true
    default: return false
    }
  }

  private mutating func add(_ path: ColumnPath, role: Int) {
    parts.append((path.column ?? -1) * 8 + role)
  }
}
