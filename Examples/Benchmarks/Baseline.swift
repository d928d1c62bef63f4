import Foundation
import KeepsakeSQLite3

/// Careful hand-written Swift over SQLite's C API, against which everything is measured.
actor Baseline {
  struct Failure: Error {
    let message: String
  }

  /// Those of Keepsake's connections, with its 64 MB of page cache.
  private static let settings = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA checkpoint_fullfsync = ON;
    PRAGMA journal_size_limit = \(8 << 20);
    PRAGMA cache_size = -65536;
    """

  private var database: OpaquePointer?
  private var statements: [String: OpaquePointer] = [:]

  init(path: String) throws {
    let flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX
    guard sqlite3_open_v2(path, &database, flags, nil) == SQLITE_OK,
      sqlite3_exec(database, Self.settings, nil, nil, nil) == SQLITE_OK
    else { throw Failure(message: "\(path) cannot be opened") }
  }

  func close() {
    for statement in statements.values { sqlite3_finalize(statement) }
    statements = [:]
    sqlite3_close(database.take())
  }

  func execute(_ sql: String) throws { try check(sqlite3_exec(database, sql, nil, nil, nil)) }

  /// Creates tables of items in one transaction.
  func createTables(_ names: [String], indexing column: String = "category") throws {
    let tables = names.map { name in
      """
      CREATE TABLE \(name) (id INTEGER PRIMARY KEY, name TEXT NOT NULL, note TEXT, count INTEGER NOT NULL,
        score REAL NOT NULL, isFlagged INTEGER NOT NULL, date REAL NOT NULL, category INTEGER NOT NULL);
      CREATE INDEX \(name)_index ON \(name) (\(column));
      """
    }
    try execute("BEGIN; \(tables.joined()) COMMIT")
  }

  func insert(_ items: [Item], into table: String = "item") throws {
    let statement = try statement("INSERT INTO \(table) VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")
    try inTransaction {
      for item in items {
        bind(item.name, to: statement, at: 1)
        if let note = item.note {
          bind(note, to: statement, at: 2)
        } else {
          sqlite3_bind_null(statement, 2)
        }
        sqlite3_bind_int64(statement, 3, Int64(item.count))
        sqlite3_bind_double(statement, 4, item.score)
        sqlite3_bind_int64(statement, 5, item.isFlagged ? 1 : 0)
        sqlite3_bind_double(statement, 6, item.date.timeIntervalSinceReferenceDate)
        sqlite3_bind_int64(statement, 7, Int64(item.category))
        try run(statement)
      }
    }
  }

  func fetch(_ sql: String = "SELECT * FROM item", _ argument: Int? = nil) throws -> [(
    id: Int64, item: Item
  )] {
    let statement = try statement(sql)
    defer { sqlite3_reset(statement) }
    if let argument { sqlite3_bind_int64(statement, 1, Int64(argument)) }
    var rows: [(id: Int64, item: Item)] = []
    while sqlite3_step(statement) == SQLITE_ROW { rows.append(row(of: statement)) }
    return rows
  }

  /// The first column of each row of a result, as an integer.
  func integers(_ sql: String) throws -> [Int] {
    let statement = try statement(sql)
    defer { sqlite3_reset(statement) }
    var values: [Int] = []
    while sqlite3_step(statement) == SQLITE_ROW {
      values.append(Int(sqlite3_column_int64(statement, 0)))
    }
    return values
  }

  func item(id: Int) throws -> Item? {
    let statement = try statement("SELECT * FROM item WHERE id = ?")
    defer { sqlite3_reset(statement) }
    sqlite3_bind_int64(statement, 1, Int64(id))
    return sqlite3_step(statement) == SQLITE_ROW ? row(of: statement).item : nil
  }

  /// Reads each row of `parent`, and the items whose category is its ID, in one transaction.
  func familyChecksum(parents: String) throws -> Int {
    var sum = 0
    try inTransaction("BEGIN") {
      for parent in try fetch(parents) {
        sum += try fetch("SELECT * FROM item WHERE category = ?", Int(parent.id)).reduce(0) {
          $0 + $1.item.count
        }
      }
    }
    return sum
  }

  func fetchAndChangeAll() throws {
    let statement = try statement("UPDATE item SET count = ? WHERE id = ?")
    try inTransaction {
      for (id, item) in try fetch() {
        sqlite3_bind_int64(statement, 1, Int64(item.changedCount))
        sqlite3_bind_int64(statement, 2, id)
        try run(statement)
      }
    }
  }

  func fetchAndRename(where condition: String) throws {
    let statement = try statement("UPDATE item SET name = ? WHERE id = ?")
    try inTransaction {
      for (id, item) in try fetch("SELECT * FROM item WHERE \(condition)") {
        bind(item.name + "!", to: statement, at: 1)
        sqlite3_bind_int64(statement, 2, id)
        try run(statement)
      }
    }
  }

  func fetchAndDelete(_ sql: String = "SELECT * FROM item") throws {
    let statement = try statement("DELETE FROM item WHERE id = ?")
    try inTransaction {
      for (id, _) in try fetch(sql) {
        sqlite3_bind_int64(statement, 1, id)
        try run(statement)
      }
    }
  }

  private func row(of statement: OpaquePointer) -> (id: Int64, item: Item) {
    func text(_ index: Int32) -> String? {
      sqlite3_column_text(statement, index).map {
        String(
          decoding: UnsafeBufferPointer(
            start: $0, count: Int(sqlite3_column_bytes(statement, index))), as: UTF8.self)
      }
    }
    let item = Item(
      name: text(1) ?? "", note: text(2), count: Int(sqlite3_column_int64(statement, 3)),
      score: sqlite3_column_double(statement, 4),
      isFlagged: sqlite3_column_int64(statement, 5) != 0,
      date: Date(timeIntervalSinceReferenceDate: sqlite3_column_double(statement, 6)),
      category: Int(sqlite3_column_int64(statement, 7)))
    return (sqlite3_column_int64(statement, 0), item)
  }

  private func bind(_ text: String, to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_text(statement, index, text, Int32(text.utf8.count), keepsake_transient())
  }

  func inTransaction(_ begin: String = "BEGIN IMMEDIATE", _ body: () throws -> Void) throws {
    try run(statement(begin))
    try body()
    try run(statement("COMMIT"))
  }

  func statement(_ sql: String) throws -> OpaquePointer {
    if let cached = statements[sql] { return cached }
    var prepared: OpaquePointer?
    try check(sqlite3_prepare_v2(database, sql, -1, &prepared, nil))
    guard let prepared else { throw Failure(message: "no statement in \(sql)") }
    statements[sql] = prepared
    return prepared
  }

  func run(_ statement: OpaquePointer) throws {
    sqlite3_step(statement)
    try check(sqlite3_reset(statement))
  }

  func check(_ code: Int32) throws {
    if code != SQLITE_OK { throw Failure(message: String(cString: sqlite3_errmsg(database))) }
  }
}
