/// Reads rows through a connection that is inside a transaction.
class SQLiteReader: InspectableReader, DirectSource {
  /// What every reader of one open store shares.
  final class Shape: Sendable {
    /// The layout of each table's whole rows.
    let layouts: [SQLRowLayout]
    let stages: [String]

    init(_ model: ObjectModel, stages: [String]) {
      layouts = model.tables.map { SQLRowLayout($0) }
      self.stages = stages
    }
  }

  final let connection: SQLiteConnection
  final var shape: Shape
  private let state: SQLiteConnection.State

  init(
    _ connection: SQLiteConnection, shape: Shape, state: SQLiteConnection.State
  ) {
    (self.connection, self.shape, self.state) = (connection, shape, state)
  }

  final var layouts: [SQLRowLayout] { shape.layouts }
  final var stages: [String] { shape.stages }
  final var migrations: Int64 { state.migrations }

  final func version() -> Int { state.version }
  final func nextID() -> Int64 { state.nextID }

  final func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    let layout = layouts[table.number]
    return try connection.withStatement(.lookup(table: table.number), SQLSchema.lookup(layout)) {
      try $0.bind(.integer(id))
      return try $0.step() ? layout.row(of: $0) : nil
    }
  }

  final func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    let isDone = try select(request) { statement, layout, goesByID in
      var row = Row(id: 0, values: [])
      try step(statement, goesByID: goesByID) {
        try layout.read(statement, into: &row)
        return try body(row)
      }
    }
    if isDone { return }
    try SplitFetch(lower: self, whole: self, canDelegate: SQLQuery.canExpress).run(request, body)
  }

  final func scan(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws {
    let isDone = try select(request) { statement, layout, goesByID in
      let cursor = SQLiteCursor(statement, layout)
      try step(statement, goesByID: goesByID) { try body(statement.rowID, cursor) }
    }
    if !isDone { try scanRows(request, body) }
  }

  func twinOpener(for request: FetchRequest) -> TwinOpener? { nil }

  /// - Parameter goesByID: Whether the result may be one batch of a walk through a whole table, and so
  ///   counts as part of a long scan.
  private func step(_ statement: SQLiteStatement, goesByID: Bool, _ body: () throws -> Bool) throws
  {
    var count = 0
    while try statement.step(), try body() {
      count += 1
      if goesByID || count >= 2_048 { connection.noteScannedRow() }
      // The time may be going on the rows rather than in SQLite, which looks by itself.
      if count.isMultiple(of: 1_024) && connection.access != .write { try Cancellation.check() }
    }
  }

  /// Lends the statement for a request, or returns false if SQL cannot express it.
  private func select(
    _ request: FetchRequest,
    _ body: (SQLiteStatement, SQLRowLayout, _ goesByID: Bool) throws -> Void
  ) throws -> Bool {
    let table = request.table
    var arguments: [StoredValue] = []
    if let shape = SQLQueryShape(request, counts: false, arguments: &arguments) {
      let plan = connection.plan(for: shape) {
        let layout = SQLRowLayout(table, columns: request.columns)
        return SQLQueryShape.Plan(SQLQuery(selecting: layout.selection, request), layout: layout)
      }
      try run(plan, of: shape, arguments) {
        try body($0, plan.layout ?? layouts[table.number], plan.goesByID)
      }
      return true
    }
    guard SQLQuery.canExpress(Footprint(request)) else { return false }
    let layout = request.columns.map { SQLRowLayout(table, columns: $0) } ?? layouts[table.number]
    let query = SQLQuery(selecting: layout.selection, request)
    try run(query) { try body($0, layout, query.goesByID) }
    return true
  }

  final func count(_ request: FetchRequest) throws -> Int {
    func read(_ statement: SQLiteStatement) throws -> Int {
      request.clamp(try statement.step() ? Int(statement.integer(at: 0)) : 0)
    }
    var arguments: [StoredValue] = []
    if let shape = SQLQueryShape(request, counts: true, arguments: &arguments) {
      let plan = connection.plan(for: shape) {
        SQLQueryShape.Plan(SQLQuery(counting: request), layout: nil)
      }
      return try run(plan, of: shape, arguments, read)
    }
    guard SQLQuery.canExpress(Footprint(request.filter)) else {
      return try countByFetching(request)
    }
    return try run(SQLQuery(counting: request), read)
  }

  /// The transaction is not this class's to end.
  func finish() {}

  final func structuralProblems() throws -> [String] {
    do {
      return try texts(of: "PRAGMA integrity_check", at: 0).filter { $0 != "ok" }
    } catch let error as StoreError where error.reason == .damaged {
      return [error.description]
    }
  }

  final func plan(for request: FetchRequest) throws -> String {
    guard SQLQuery.canExpress(Footprint(request)) else {
      return "FILTER \(request.table.name) IN SWIFT"
    }
    let query = SQLQuery(selecting: layouts[request.table.number].selection, request)
    return try texts(of: "EXPLAIN QUERY PLAN " + query.text, at: 3).joined(separator: "\n")
  }

  private func texts(of sql: String, at column: Int32) throws -> [String] {
    try connection.withStatement(.text(sql), sql) { statement in
      var lines: [String] = []
      while try statement.step() {
        lines.append(
          String.decode(statement.value(at: column, type: .string, isOptional: false)) ?? "")
      }
      return lines
    }
  }

  private func run<Result>(
    _ plan: SQLQueryShape.Plan, of shape: SQLQueryShape, _ arguments: [StoredValue],
    _ body: (SQLiteStatement) throws -> Result
  ) throws -> Result {
    try connection.withStatement(.shaped(shape), plan.text) { statement in
      for argument in arguments { try statement.bind(argument) }
      return try body(statement)
    }
  }

  private func run<Result>(
    _ query: SQLQuery, _ body: (SQLiteStatement) throws -> Result
  ) throws -> Result {
    try connection.withStatement(.text(query.text), query.text) { statement in
      for argument in query.arguments {
        switch argument {
        case .value(let value): try statement.bind(value)
        case .call(let call): try statement.bind(call)
        }
      }
      return try body(statement)
    }
  }
}
