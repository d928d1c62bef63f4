/// Reads rows through a connection that is inside a transaction.
class SQLiteReader: StoreReader {
  /// What every reader of one open store shares.
  final class Shape: Sendable {
    /// The layout of each table's whole rows.
    let layouts: [SQLRowLayout]
    let schema: StoredSchema
    /// The number of migrations that the store had been through when it was opened.
    let migrations: Int64
    /// What is added to the stored version, so that versions differ across a suspension.
    let versionOffset: Int

    init(_ model: ObjectModel, schema: StoredSchema, migrations: Int64, versionOffset: Int = 0) {
      layouts = model.tables.map { SQLRowLayout($0) }
      self.schema = schema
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
  final var schema: StoredSchema? { shape.schema }

  final func version() -> Int { state.version + shape.versionOffset }
  final func nextID() -> Int64? { state.nextID }

  final func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    let layout = layouts[table.number]
    return try connection.withStatement(.lookup(table: table.number), SQLSchema.lookup(layout)) {
      try $0.bind(.integer(id))
      return try $0.step() ? layout.row(of: $0) : nil
    }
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

  final var answersSQL: Bool { true }

  final func rawQuery(_ sql: String, arguments: [StoredValue]) throws -> SQLRows {
    try connection.readRaw(sql, arguments: arguments)
  }

  final func texts(of sql: String, at column: Int32) throws -> [String] {
    try connection.withStatement(.text(sql), sql) { statement in
      var lines: [String] = []
      while try statement.step() {
        lines.append(
          String.decode(statement.value(at: column, type: .string, isOptional: false)) ?? "")
      }
      return lines
    }
  }
}
