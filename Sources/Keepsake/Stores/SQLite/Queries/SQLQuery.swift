/// A request as SQL text and the arguments to bind to it. No value ever goes into the text.
struct SQLQuery {
  private(set) var text = ""

  /// Whether it gives a limited number of rows in order of ID, through no index, as a batch does.
  private(set) var goesByID = false

  /// The part of the text that finds the rows, if another reads them.
  private(set) var subquery: String?

  private var writer: SQLWriter

  /// What the last parameters of the text stand for.
  private var window = WindowClause.none

  private enum WindowClause: String {
    case none = ""
    case end = " LIMIT ?"
    case limitAndOffset = " LIMIT ? OFFSET ?"
  }

  /// Whether SQLite's parser and planner can take conditions of this size.
  static func canExpress(_ footprint: Footprint) -> Bool {
    footprint.depth <= 20 && footprint.size <= 5_000 && footprint.linkCount <= 40
  }

  init(selecting selection: SQLSelection, _ request: FetchRequest, _ choices: SQLPlan) {
    let plan = choices.index
    goesByID = plan.index == nil && plan.givesOrder && request.limit ?? 0 > 1
    writer = SQLWriter(request.table, listing: choices.listed)
    guard selection.isWide, Self.sortsManyRows(request, choices) else {
      let columns = selection.columns(&writer)
      text = "SELECT \(columns) " + orderedRows(request, choices, selection.position)
      if request.hasWindow { addWindow(request.offset > 0 ? .limitAndOffset : .end) }
      return
    }
    // Only IDs go through the sort. The rest is read or worked out for the rows that come out of it, in
    // that order: SQLite neither merges a subquery that has a limit nor turns a CROSS JOIN round.
    var outer = SQLWriter(request.table, listing: [])
    let columns = selection.columns(&outer)
    writer.arguments = outer.arguments
    text = "SELECT t0._id " + orderedRows(request, choices) { _ in nil }
    addWindow(request.offset > 0 ? .limitAndOffset : .end)
    subquery = text
    text =
      "SELECT \(columns) FROM (\(text)) page CROSS JOIN \(outer.tables) WHERE t0._id = page._id"
  }

  /// Counts the matching rows up to the end of the request's window.
  init(counting request: FetchRequest, _ choices: SQLPlan) {
    writer = SQLWriter(request.table, listing: choices.listed)
    let filter = whereClause(request, choices.index)
    guard request.end != nil else {
      text = "SELECT count(*) FROM \(writer.tables)\(filter)"
      return
    }
    text = "SELECT count(*) FROM (SELECT 1 FROM \(writer.tables)\(filter)"
    addWindow(.end)
    text += ")"
  }

  init(grouping groups: SQLGroups, _ choices: SQLPlan) {
    let request = groups.request
    writer = SQLWriter(request.table, listing: choices.listed)
    let columns = groups.columns(&writer)
    let filter = whereClause(request.rows, choices.index)
    // DISTINCT can skip from one value of an index to the next.
    text =
      "SELECT \(request.aggregates.isEmpty ? "DISTINCT " : "")\(columns) FROM \(writer.tables)\(filter)"
    guard !request.keys.isEmpty, !request.aggregates.isEmpty else { return }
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
    switch window {
    case .none: break
    case .end: try statement.bind(Int.encode(request.end ?? -1))
    case .limitAndOffset:
      try statement.bind(Int.encode(request.limit ?? -1))
      try statement.bind(Int.encode(request.offset))
    }
  }

  /// The text from FROM to the end of ORDER BY.
  ///
  /// - Parameter position: Gives the number of a value that is selected, which SQLite would otherwise work
  ///   out twice.
  private mutating func orderedRows(
    _ request: FetchRequest, _ choices: SQLPlan, _ position: (Operand) -> Int32?
  ) -> String {
    let plan = choices.index
    if case .inOrder(let index) = choices.route { writer.use(request.table.indexes[index]) }
    let filter = whereClause(request, plan)
    var keys = request.order.map { key in
      let operand = key.comparedOperand
      let value = position(operand).map(String.init) ?? writer.sql(operand)
      let nulls = !key.isNullGreatest ? "" : key.isDescending ? " NULLS FIRST" : " NULLS LAST"
      return value + operand.collation + (key.isDescending ? " DESC" : "") + nulls
    }
    keys.append(
      (Self.prefersIndex(plan, request) ? "+t0._id" : "t0._id")
        + (request.isDescending ? " DESC" : ""))
    // A plus keeps SQLite from going through an index for the sake of its order.
    let start = choices.route == .filterFirst ? "+" : ""
    return "FROM \(writer.tables)\(filter) ORDER BY \(start)\(keys.joined(separator: ", "))"
  }

  /// Whether SQLite may sort rows that it will not give, or that are only to be put in order of ID.
  private static func sortsManyRows(_ request: FetchRequest, _ choices: SQLPlan) -> Bool {
    let plan = choices.index
    if case .inOrder = choices.route { return false }
    guard !plan.isUnique else { return false }
    guard !request.order.isEmpty else { return prefersIndex(plan, request) }
    return request.limit != nil && (!plan.givesOrder || choices.filterReachesOut)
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
    return request.filter.isAlways ? "" : " WHERE " + writer.filter(request.filter)
  }

  private mutating func addWindow(_ clause: WindowClause) {
    text += clause.rawValue
    window = clause
  }
}
