/// SQL answers every request that it can express. The others are split, and worked out in part.
extension SQLiteReader: SQLPlan.Source {
  final func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    let isPlain: Void? = try runIfPlain(request, counts: false) { statement, template in
      let layout = template.layout ?? layouts[request.table.number]
      try forEachRow(of: statement, layout, goesByID: template.query.goesByID, body)
    }
    if isPlain == nil { try runSelect([], from: request) { row, _ in try body(row) } }
  }

  final func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    if values.allSatisfy({ $0.ownPath != nil }) {
      try selectByFetching(values, from: request, body)
    } else {
      try runSelect(values, from: request, body)
    }
  }

  final func count(_ request: FetchRequest) throws -> Int {
    func read(_ statement: SQLiteStatement) throws -> Int {
      request.clamp(try statement.step() ? Int(statement.integer(at: 0)) : 0)
    }
    let plain = try runIfPlain(request, counts: true) { statement, _ in try read(statement) }
    if let plain { return plain }
    guard SQLQuery.canExpress(Footprint(request.filter)) else {
      return try countByFetching(request)
    }
    if let links = request.linksToOneMember { return try count(links) }
    return try run(
      SQLQuery(counting: request, SQLPlan(for: request.unordered, self)), for: request, read)
  }

  final func groups(_ request: GroupRequest) throws -> [Group] {
    guard SQLQuery.canExpress(Footprint(request.filter, request.values)) else {
      return try groupsByFetching(request)
    }
    let columns = SQLGroups(request)
    let query = SQLQuery(
      grouping: columns, try SQLPlan(for: request.rows, computing: request.values, self))
    return try run(query, for: request.rows) { statement in
      var groups: [Group] = []
      while try statement.step() { groups.append(columns.group(of: statement)) }
      return groups
    }
  }

  final func plan(for request: FetchRequest) throws -> String {
    guard SQLQuery.canExpress(Footprint(request)) else {
      return "FILTER \(request.table.name) IN SWIFT"
    }
    let query = SQLQuery(
      selecting: SQLSelection(layouts[request.table.number]), request,
      try SQLPlan(for: request, self))
    // An EXPLAIN that is already prepared does not notice new statistics or indexes.
    connection.forgetStatements()
    return try texts(of: "EXPLAIN QUERY PLAN " + (query.subquery ?? query.text), at: 3).joined(
      separator: "\n")
  }

  private func runSelect(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    guard SQLQuery.canExpress(Footprint(request, values)) else {
      return try SplitFetch(source: self) { SQLQuery.canExpress(Footprint($0)) }
        .run(request, values, body)
    }
    let columns = request.columns?.union(ColumnSet(values.compactMap { $0.ownPath?.column }))
    let layout =
      columns.map { SQLRowLayout(request.table, columns: $0) } ?? layouts[request.table.number]
    let selection = SQLSelection(layout, computing: values)
    let query = SQLQuery(
      selecting: selection, request, try SQLPlan(for: request, computing: values, self))
    var results = values.map { _ in StoredValue.null }
    try run(query, for: request) { statement in
      try forEachRow(of: statement, layout, goesByID: query.goesByID) { row in
        guard !results.isEmpty else { return try body(row, []) }
        try selection.read(statement, of: row, into: &results)
        return try body(row, results)
      }
    }
  }

  final func estimatedRows(of table: TableSchema) throws -> Int? {
    if let known = connection.estimates[table.name], known.version == state.version {
      return known.rows
    }
    let rows = try connection.analysedRows(of: table)
    connection.estimates[table.name] = (state.version, rows)
    return rows
  }

  /// - Parameter goesByID: Whether the result may be one batch of a walk through a whole table, and so
  ///   counts as part of a long scan.
  private func forEachRow(
    of statement: SQLiteStatement, _ layout: SQLRowLayout, goesByID: Bool,
    _ body: (Row) throws -> Bool
  ) throws {
    var row = Row(id: 0, values: [])
    // One row's memory serves for all, unless the caller turns out to keep them.
    var reuses = true
    var count = 0
    while try statement.step() {
      if reuses && !row.values.isEmpty {
        reuses = try layout.read(statement, into: &row)
      } else {
        row = try layout.row(of: statement)
      }
      guard try body(row) else { return }
      count += 1
      if goesByID || count >= 2_048 { connection.noteScannedRow() }
      // The time may be going on the rows rather than in SQLite, which looks by itself.
      if count.isMultiple(of: 1_024) && connection.access != .write { try Cancellation.check() }
    }
  }

  /// Runs a request without writing its SQL again, or returns nil if it has no shape.
  private func runIfPlain<Result>(
    _ request: FetchRequest, counts: Bool,
    _ body: (SQLiteStatement, SQLQueryTemplate) throws -> Result
  ) throws -> Result? {
    var constants: [StoredValue] = []
    guard var shape = SQLQueryShape(request, counts: counts, constants: &constants) else {
      return nil
    }
    func currentTemplate() -> SQLQueryTemplate {
      connection.template(for: shape) {
        SQLQueryTemplate(for: request, counts: counts, route: shape.route)
      }
    }
    var template = currentTemplate()
    if let fork = template.fork {
      shape.route = try fork.route(for: request, self)
      template = currentTemplate()
    }
    return try connection.withStatement(.shaped(shape), template.query.text) { statement in
      try template.bind(constants, of: request, to: statement)
      return try body(statement, template)
    }
  }

  private func run<Result>(
    _ query: SQLQuery, for request: FetchRequest, _ body: (SQLiteStatement) throws -> Result
  ) throws -> Result {
    try connection.withStatement(.text(query.text), query.text) { statement in
      try query.bind(to: statement, for: request)
      return try body(statement)
    }
  }
}

extension FetchRequest {
  fileprivate var unordered: FetchRequest {
    var request = self
    request.order = []
    return request
  }

  /// If this asks only for the rows that are linked to one member, the request for those links, of which
  /// there are as many.
  fileprivate var linksToOneMember: FetchRequest? {
    guard case .exists(let members) = filter, members.owner.links.isEmpty,
      members.table.role == .links, let parts = members.detachedFilter?.conjuncts, parts.count == 2,
      case .compare(.column(let path), .equal, .constant(let id)) = parts[1], path.links.count == 1,
      path.column == nil
    else { return nil }
    let table = members.table
    var links = FetchRequest(
      table, where: table.condition(path.links[0].column, equals: id), limit: limit)
    links.offset = offset
    return links
  }
}
