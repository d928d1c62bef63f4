/// A request as SQL text and the arguments to bind to it. No value ever goes into the text.
struct SQLQuery {
  private(set) var text = ""

  /// Whether the rows are found by their IDs, through no index.
  private(set) var goesByID = false

  private var writer: SQLWriter

  /// Set if the text ends with a limit and an offset, and true if those are a count's.
  private var windowCounts: Bool?

  /// Whether SQLite's parser and planner can take conditions of this size.
  static func canExpress(_ footprint: Footprint) -> Bool {
    footprint.depth <= 20 && footprint.size <= 5_000 && footprint.linkCount <= 40
  }

  /// - Parameter listed: The members to find by listing their owners, as ``SQLJoinChoice`` decides.
  init(selecting selection: SQLSelection, _ request: FetchRequest, listing listed: [Members] = []) {
    let plan = IndexPlan(request)
    goesByID = plan.index == nil && plan.alternatives.isEmpty && request.limit != 1
    writer = SQLWriter(request.table, listing: listed)
    let columns = selection.columns(&writer)
    let filter = whereClause(request, plan)
    var keys = request.order.map { key in
      let operand = key.comparedOperand
      // SQLite would work a value out twice if it were written twice.
      let value = selection.position(of: operand).map(String.init) ?? writer.sql(operand)
      let nulls = !key.isNullGreatest ? "" : key.isDescending ? " NULLS FIRST" : " NULLS LAST"
      return value + operand.collation + (key.isDescending ? " DESC" : "") + nulls
    }
    keys.append(
      (Self.prefersIndex(plan, request) ? "+t0._id" : "t0._id")
        + (request.isDescending ? " DESC" : ""))
    text =
      "SELECT \(columns) FROM \(writer.tables)\(filter) ORDER BY \(keys.joined(separator: ", "))"
    if request.hasWindow { addWindow(counts: false) }
  }

  /// Counts the matching rows up to the end of the request's window.
  init(counting request: FetchRequest, listing listed: [Members] = []) {
    writer = SQLWriter(request.table, listing: listed)
    let filter = whereClause(request, IndexPlan(request))
    guard request.end != nil else {
      text = "SELECT count(*) FROM \(writer.tables)\(filter)"
      return
    }
    text = "SELECT count(*) FROM (SELECT 1 FROM \(writer.tables)\(filter)"
    addWindow(counts: true)
    text += ")"
  }

  init(grouping groups: SQLGroups, listing listed: [Members]) {
    let request = groups.request
    writer = SQLWriter(request.table, listing: listed)
    let columns = groups.columns(&writer)
    let filter = whereClause(request.rows, IndexPlan(request.rows))
    text = "SELECT \(columns) FROM \(writer.tables)\(filter)"
    guard !request.keys.isEmpty else { return }
    text += " GROUP BY " + request.keys.indices.map { String($0 + 1) }.joined(separator: ", ")
  }

  /// Binds the arguments, with the window of `request` and what `substitute` makes of each constant.
  func bind(
    to statement: SQLiteStatement, for request: FetchRequest,
    substitute: (StoredValue) -> StoredValue = { $0 }
  ) throws {
    for argument in writer.arguments {
      switch argument {
      case .value(let value): try statement.bind(substitute(value))
      case .object(let object): try statement.bind(object: object)
      }
    }
    guard let windowCounts else { return }
    try statement.bind(Int.encode((windowCounts ? request.end : request.limit) ?? -1))
    try statement.bind(Int.encode(windowCounts ? 0 : request.offset))
  }

  /// To save itself a sort, SQLite would read the whole table in ID order and not use the index.
  private static func prefersIndex(_ plan: IndexPlan, _ request: FetchRequest) -> Bool {
    guard let index = plan.index else { return !plan.alternatives.isEmpty }
    return !plan.alternatives.isEmpty || (!plan.givesOrder && request.limit == nil)
      || (request.order.isEmpty && request.table.isRedundant(request.table.indexes[index]))
  }

  private mutating func whereClause(_ request: FetchRequest, _ plan: IndexPlan) -> String {
    if plan.isUnique, let index = plan.index {
      // SQLite does not know that the index is unique, so might pick a worse one.
      writer.use(request.table.indexes[index])
    }
    return request.filter.isAlways ? "" : " WHERE " + writer.sql(request.filter)
  }

  private mutating func addWindow(counts: Bool) {
    text += " LIMIT ? OFFSET ?"
    windowCounts = counts
  }
}
