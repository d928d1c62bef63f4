/// The SQL text that makes a store's tables and writes its rows.
enum SQLSchema {
  /// "Keep" in ASCII.
  static let applicationID: Int64 = 0x4B65_6570
  static let formatVersion = 2
  /// Up to 64 MB of pages, which halves the time of indexed queries on a large table.
  static let cacheSetting = "PRAGMA cache_size = -65536"

  static let readState = "SELECT version, nextID, migrations FROM keepsake_state"
  static let readHeader = """
    SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
    FROM pragma_application_id, pragma_user_version
    """

  static let writerSettings = """
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
    PRAGMA journal_size_limit = \(8 << 20); \(cacheSetting)
    """

  static func quote(_ name: String) -> String {
    guard name.utf8.contains(UInt8(ascii: "\"")) else { return "\"\(name)\"" }
    let scalars = name.unicodeScalars.flatMap { $0 == "\"" ? [$0, $0] : [$0] }
    return "\"\(String(String.UnicodeScalarView(scalars)))\""
  }

  static func createStore(_ tables: [TableSchema]) -> String {
    """
    PRAGMA application_id = \(applicationID);
    PRAGMA user_version = \(formatVersion);
    CREATE TABLE keepsake_model (json TEXT NOT NULL) STRICT;
    INSERT INTO keepsake_model VALUES ('');
    CREATE TABLE keepsake_state (version INTEGER, nextID INTEGER, migrations INTEGER) STRICT;
    INSERT INTO keepsake_state VALUES (0, 1, 0);
    """ + tables.map { createTable($0) + createIndexes($0) }.joined()
  }

  static func createTable(_ table: TableSchema) -> String {
    let columns =
      ["_id INTEGER PRIMARY KEY"] + table.columns.map(definition)
      + (table.hasText ? ["_spelling TEXT"] : [])
    return "CREATE TABLE \(quote(table.name)) (\(columns.joined(separator: ", "))) STRICT;"
  }

  /// No index is UNIQUE, since SQLite would then refuse a save that swaps two values.
  static func createIndexes(_ table: TableSchema) -> String {
    table.sqlIndexes.map { index in
      let columns = index.map { quote(table.columns[$0].name) }.joined(separator: ", ")
      return
        "CREATE INDEX IF NOT EXISTS \(indexName(index, of: table)) ON \(quote(table.name)) (\(columns));"
    }.joined()
  }

  static func dropRedundantIndexes(_ table: TableSchema) -> String {
    table.indexes.filter(table.isRedundant).map { dropIndex($0, of: table) }.joined()
  }

  static func dropIndex(_ index: [Int], of table: TableSchema) -> String {
    "DROP INDEX IF EXISTS \(indexName(index, of: table));"
  }

  static func indexName(_ index: [Int], of table: TableSchema) -> String {
    quote("keepsake_\(table.name)(\(index.map { table.columns[$0].name }.joined(separator: ",")))")
  }

  static func definition(_ column: ColumnSchema) -> String {
    let type =
      switch column.type {
      case .bool, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64: "INTEGER"
      case .float, .double, .date: "REAL"
      case .string, .url, .decimal, .codable: "TEXT"
      case .data, .uuid: "BLOB"
      }
    return "\(quote(column.name)) \(type)\(column.isOptional ? "" : " NOT NULL")"
  }

  /// OR ROLLBACK spares SQLite a journal for the statement. Any failure ends the transaction anyway.
  static func insert(_ layout: SQLRowLayout, rows: Int) -> String {
    let names = ["_id"] + layout.names
    let row = "(\(placeholders(names.count)))"
    return """
      INSERT OR ROLLBACK INTO \(quote(layout.table.name)) (\(names.joined(separator: ", "))) \
      VALUES \(repeatElement(row, count: rows).joined(separator: ", "))
      """
  }

  static func update(_ layout: SQLRowLayout) -> String {
    let assignments = layout.names.map { "\($0) = ?" }.joined(separator: ", ")
    return "UPDATE OR ROLLBACK \(quote(layout.table.name)) SET \(assignments) WHERE _id = ?"
  }

  /// Updates rows whose IDs follow one another, in one pass. Its parameters are the first ID, and then
  /// each row's values.
  static func update(_ layout: SQLRowLayout, rows: Int) -> String {
    let assignments = layout.names.enumerated().map { column, name in
      let cases = (0..<rows).map { "WHEN \($0) THEN ?\(2 + $0 * layout.names.count + column)" }
      return "\(name) = CASE _id - ?1 \(cases.joined(separator: " ")) END"
    }
    return """
      UPDATE OR ROLLBACK \(quote(layout.table.name)) SET \(assignments.joined(separator: ", ")) \
      WHERE _id BETWEEN ?1 AND ?1 + \(rows - 1)
      """
  }

  /// - Parameter length: That of a list of IDs, or nil for the two ends of a range.
  static func delete(from table: TableSchema, listing length: Int?) -> String {
    let test = length.map { "IN (\(placeholders($0)))" } ?? "BETWEEN ? AND ?"
    return "DELETE FROM \(quote(table.name)) WHERE _id \(test)"
  }

  static func lookup(_ layout: SQLRowLayout) -> String {
    "SELECT \(layout.selection) FROM \(quote(layout.table.name)) t0 WHERE t0._id = ?"
  }

  /// Lists are padded to a power of two, so that a few prepared statements serve all lengths.
  static func paddedLength(ofList count: Int) -> Int {
    1 << (Int.bitWidth - (count - 1).leadingZeroBitCount)
  }

  static func placeholders(_ count: Int) -> String {
    String(repeating: "?,", count: count - 1) + "?"
  }
}

extension TableSchema {
  var hasText: Bool { columns.contains(where: \.isText) }

  /// The indexes that a SQLite store has.
  var sqlIndexes: [[Int]] { indexes.filter { !isRedundant($0) } }

  /// Whether an index is on a link with which another starts. SQLite would pick it for being smaller,
  /// and then read every row for what the other holds.
  func isRedundant(_ index: [Int]) -> Bool {
    index.count == 1 && linkColumns.contains(index[0]) && !uniqueKeys.contains(index)
      && indexes.contains { $0.count > 1 && $0[0] == index[0] }
  }
}

extension ColumnSchema {
  var isText: Bool { type == .string || type == .url }
}
