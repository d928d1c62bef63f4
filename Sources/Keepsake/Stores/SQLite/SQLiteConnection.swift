import Foundation
import KeepsakeSQLite3

/// A connection to a database, with its prepared statements. One thread uses it at a time.
final class SQLiteConnection {
  /// Names a prepared statement. The common ones are found without building their text.
  enum StatementKey: Hashable {
    case text(String)
    case shaped(SQLQueryShape)
    case lookup(table: Int)
    case insert(table: Int, rows: Int)
    case update(table: Int, ColumnSet)
    case delete(table: Int, listing: Int?)
  }

  enum Access {
    case read, write
    /// Reading a file that nobody writes, with no locks and no side files.
    case sealed
  }

  /// Nil once closed.
  private(set) var handle: OpaquePointer?
  let path: String
  let access: Access
  // unchecked: it is only ever counted up and reset.
  @exclusivity(unchecked) private var scannedRows = 0

  /// By table name, the number of rows in SQLite's statistics, as of a version of the store.
  var estimates: [String: (version: Int, rows: Int?)] = [:]

  private let volume: MemoryVolume?
  private let log: (@Sendable (SQLLogEntry) -> Void)?
  private var statements: [StatementKey: SQLiteStatement] = [:]
  private var stateStatement: SQLiteStatement?
  private var templates: [SQLQueryShape: SQLQueryTemplate] = [:]

  /// Opens a database on disk, or the one that `volume` holds.
  init(
    path: String, access: Access, on volume: MemoryVolume? = nil,
    log: (@Sendable (SQLLogEntry) -> Void)? = nil
  ) throws {
    var opened: OpaquePointer?
    let name = access == .sealed ? URL(fileURLWithPath: path).absoluteString + "?immutable=1" : path
    let flags =
      (access == .write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY)
      | (access == .sealed ? SQLITE_OPEN_URI : 0)
    let code = sqlite3_open_v2(name, &opened, flags | SQLITE_OPEN_NOMUTEX, volume?.name)
    guard let opened else { throw StoreError(.inputOutput, path: path, detail: "out of memory") }
    handle = opened
    self.path = path
    self.access = access
    self.volume = volume
    self.log = log
    try check(code)
    // Whatever the cause, SQLite settles for reading a file that it fails to open for writing.
    if access == .write, sqlite3_db_readonly(handle, "main") == 1,
      Foundation.access(path, W_OK) == 0
    {
      throw error(.inputOutput, "it could not be opened for writing")
    }
    sqlite3_extended_result_codes(handle, 1)
    // Apple's SQLite would otherwise leave the log behind when the last connection closes.
    var keepsLog: Int32 = 0
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &keepsLog)
    try check(SQLiteFunctions.register(on: opened))
  }

  deinit {
    close()
  }

  /// Lets go of the database now, though a reader that has finished may still refer to this.
  func close() {
    forgetStatements()
    sqlite3_close_v2(handle.take())
  }

  /// Lets a long statement fail if the task that runs it is cancelled.
  func interruptOnCancellation() {
    sqlite3_progress_handler(handle, 50_000, { _ in Cancellation.isRequested ? 1 : 0 }, nil)
  }

  func prepareForReading() throws {
    interruptOnCancellation()
    // A read may have to wait for another process to finish recovering the log.
    sqlite3_busy_timeout(handle, 5_000)
    try execute(SQLSchema.cacheSetting)
    // The first read opens the log.
    _ = try state()
  }

  func setCheckpointsOnClose(_ isEnabled: Bool) {
    keepsake_checkpoint_on_close(handle, isEnabled ? 1 : 0)
  }

  var isInTransaction: Bool { handle != nil && sqlite3_get_autocommit(handle) == 0 }

  /// Whether a statement has given some of its rows, and has not been reset.
  var hasBusyStatement: Bool {
    var statement = sqlite3_next_stmt(handle, nil)
    while statement != nil, sqlite3_stmt_busy(statement) == 0 {
      statement = sqlite3_next_stmt(handle, statement)
    }
    return statement != nil
  }

  /// Whether the last error came from a write, so that what was being written is not all there.
  var failedWhileWriting: Bool {
    [KEEPSAKE_IOERR_WRITE, SQLITE_FULL].contains(sqlite3_extended_errcode(handle))
  }

  /// Frees the page cache now and then, since long scans would fill it with pages that they will not
  /// need again.
  func noteScannedRow() {
    scannedRows += 1
    guard scannedRows >= 4_096 else { return }
    scannedRows = 0
    sqlite3_db_release_memory(handle)
  }

  /// Runs statements that are not worth keeping.
  func execute(_ sql: String) throws {
    try logging(sql) { try check(sqlite3_exec(handle, sql, nil, nil, nil)) }
  }

  /// Runs one statement, and returns the first column of its first row.
  @discardableResult
  func run(_ sql: String, _ arguments: StoredValue..., as type: AttributeType = .int64) throws
    -> StoredValue?
  {
    try withStatement(.text(sql), sql) { statement in
      for argument in arguments { try statement.bind(argument) }
      return try statement.step() ? statement.value(at: 0, type: type, isOptional: true) : nil
    }
  }

  /// Lends a prepared statement, and resets it afterwards. A nested use gets one of its own.
  func withStatement<Result>(
    _ key: StatementKey, _ sql: @autoclosure () -> String,
    _ body: (SQLiteStatement) throws -> Result
  ) throws -> Result {
    let statement = try lendStatement(key, sql())
    defer { statement.finish() }
    return try logging(sql()) { try body(statement) }
  }

  /// Lends a prepared statement until its `finish()`.
  func lendStatement(_ key: StatementKey, _ sql: @autoclosure () -> String) throws
    -> SQLiteStatement
  {
    var cached = statements[key]
    if cached == nil {
      if statements.count >= 256 { forgetStatements() }
      cached = try prepare(sql())
      statements[key] = cached
    }
    return try lend(cached, sql())
  }

  /// Lends the statement with which every read begins, and which is therefore kept at hand.
  func lendStateStatement() throws -> SQLiteStatement {
    if stateStatement == nil { stateStatement = try prepare(SQLSchema.readState) }
    return try lend(stateStatement, SQLSchema.readState)
  }

  private func lend(_ cached: SQLiteStatement?, _ sql: @autoclosure () -> String) throws
    -> SQLiteStatement
  {
    let statement = if let cached, !cached.isLent { cached } else { try prepare(sql()) }
    statement.isLent = true
    return statement
  }

  /// Forgets the prepared statements, as when the tables have changed.
  func forgetStatements() {
    statements = [:]
    stateStatement = nil
    templates = [:]
  }

  func template(for shape: SQLQueryShape, make: () -> SQLQueryTemplate) -> SQLQueryTemplate {
    if let known = templates[shape] { return known }
    let template = make()
    templates[shape] = template
    return template
  }

  func logging<Result>(_ sql: @autoclosure () -> String, _ body: () throws -> Result)
    rethrows -> Result
  {
    guard let log else { return try body() }
    let start = ContinuousClock.now
    defer { log(SQLLogEntry(sql: sql(), duration: start.duration(to: .now))) }
    return try body()
  }

  private func prepare(_ sql: String) throws -> SQLiteStatement {
    guard handle != nil else { throw error(.closed) }
    var statement: OpaquePointer?
    try check(
      sqlite3_prepare_v3(handle, sql, -1, UInt32(SQLITE_PREPARE_PERSISTENT), &statement, nil))
    guard let statement else { throw error(.inputOutput, "no statement") }
    return SQLiteStatement(statement, path: path)
  }

  func error(_ reason: StoreError.Reason, _ detail: String? = nil) -> StoreError {
    StoreError(reason, path: path, detail: detail)
  }

  private func check(_ code: Int32) throws {
    if code != SQLITE_OK { throw Self.error(code, on: handle, path: path) }
  }
}
