/// The SQL for every request of one ``SQLQueryShape``, and where each of its arguments comes from.
///
/// It is made from a request whose constants have been replaced by their numbers, so that
/// ``SQLQuery`` alone decides the order of the arguments.
final class SQLQueryTemplate {
  let query: SQLQuery
  /// Nil for a count.
  let layout: SQLRowLayout?

  /// Set if each request's values decide its route.
  let fork: SQLPlan.Fork?

  init(for request: FetchRequest, counts: Bool, route: SQLPlan.Route) {
    let choices = SQLPlan(for: request, route: route)
    fork = SQLPlan.Fork(request, choices)
    var numbered = request
    numbered.filter = .all(
      request.filter.conjuncts.enumerated().map { number, conjunct in
        guard case .compare(let operand, let comparison, _) = conjunct else { return conjunct }
        return .compare(operand, comparison, .constant(Int.encode(number)))
      })
    layout = counts ? nil : SQLRowLayout(request.table, columns: request.columns)
    query =
      layout.map { SQLQuery(selecting: SQLSelection($0), numbered, choices) }
      ?? SQLQuery(counting: numbered, choices)
  }

  /// Binds the values of one request, given the constants that its shape has collected.
  func bind(_ constants: [StoredValue], of request: FetchRequest, to statement: SQLiteStatement)
    throws
  {
    try query.bind(to: statement, for: request) { number in
      number.integer.map { constants[Int($0)] } ?? number
    }
  }
}
