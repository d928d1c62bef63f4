/// Reads rows through a connection that is inside a transaction.
class SQLiteReader: StoreReader {
  /// What every reader of one open store shares.
  final class Shape: Sendable {
    /// The layout of each table's whole rows.
    let layouts: [SQLRowLayout]
    let stages: [String]
    /// The number of migrations that the store had been through when it was opened.
    let migrations: Int64
    /// What is added to the stored version, so that versions differ across a suspension.
    let versionOffset: Int

    init(_ model: ObjectModel, stages: [String], migrations: Int64, versionOffset: Int = 0) {
      layouts = model.tables.map { SQLRowLayout($0) }
      self.stages = stages
      self.migrations = migrations
      self.versionOffset = versionOffset
    }
  }

  final let connection: SQLiteConnection
  final var shape: Shape
  final let state: SQLiteConnection.State

  init(_ connection: SQLiteConnection, shape: Shape, state: SQLiteConnection.State) {
    self.connection = connection
    self.shape = shape
    self.state = state
  }

  final var layouts: [SQLRowLayout] { shape.layouts }
  final var stages: [String] { shape.stages }

  final func version() -> Int { state.version + shape.versionOffset }
  final func nextID() -> Int64? { state.nextID }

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
      // One row's memory serves for all, unless the caller turns out to keep them.
      var reuses = true
      try step(statement, goesByID: goesByID) {
        if reuses && !row.values.isEmpty {
          reuses = try layout.read(statement, into: &row)
        } else {
          row = try layout.row(of: statement)
        }
        return try body(row)
      }
    }
    if isDone { return }
    try fetch(request, inPartsThatPass: { SQLQuery.canExpress(Footprint($0)) }, body)
  }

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
    let isPlain: Void? = try runIfPlain(request, counts: false) { statement, template in
      try body(statement, template.layout ?? layouts[table.number], template.query.goesByID)
    }
    if isPlain != nil { return true }
    guard SQLQuery.canExpress(Footprint(request)) else { return false }
    let layout = request.columns.map { SQLRowLayout(table, columns: $0) } ?? layouts[table.number]
    let query = SQLQuery(selecting: layout.selection, request)
    try run(query, for: request) { try body($0, layout, query.goesByID) }
    return true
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
    return try run(SQLQuery(counting: request), for: request, read)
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

  final var answersSQL: Bool { true }

  final func rawQuery(_ sql: String, arguments: [StoredValue]) throws -> SQLRows {
    try connection.readRaw(sql, arguments: arguments)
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

  /// Runs a request without writing its SQL again, or returns nil if it has no shape.
  private func runIfPlain<Result>(
    _ request: FetchRequest, counts: Bool,
    _ body: (SQLiteStatement, SQLQueryTemplate) throws -> Result
  ) throws -> Result? {
    var constants: [StoredValue] = []
    guard let shape = SQLQueryShape(request, counts: counts, constants: &constants) else {
      return nil
    }
    let template = connection.template(for: shape) {
      SQLQueryTemplate(for: request, counts: counts)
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
      try query.bind(to: statement, for: request) { $0 }
      return try body(statement)
    }
  }
}
