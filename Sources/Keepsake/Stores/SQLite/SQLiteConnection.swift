import Foundation
import KeepsakeSQLite3

/// A connection to a database, with its prepared statements. One thread uses it at a time.
final class SQLiteConnection {
  /// Names a prepared statement. The common ones are found without building their text.
  enum StatementKey: Hashable {
    case text(String)
    case state
    case shaped(SQLQueryShape)
    case lookup(table: Int)
    case insert(table: Int, rows: Int)
    case update(table: Int, ColumnSet)
    case delete(table: Int)
  }

  enum Access {
    case read, write
    /// Reading a file that nobody writes, with no locks and no side files.
    case sealed
  }

  let handle: OpaquePointer
  let path: String
  let access: Access
  /// The pages in the write-ahead log at this connection's last commit, at its last checkpoint, and
  /// when it last waited for readers in vain.
  var logSizes: (last: Int32, atCheckpoint: Int32, atWait: Int32) = (0, 0, 0)

  /// The size of the log's file in bytes, when that was last looked at.
  var logRoom: Int64 = 0
  /// Whether a checkpoint has been put off, so that a large commit could be answered first.
  var owesCheckpoint = false
  /// Called before each attempt at a checkpoint.
  var willCheckpoint: () -> Void = {}
  // unchecked: it is only ever counted up and reset.
  @exclusivity(unchecked) private var scannedRows = 0

  private let log: (@Sendable (SQLLogEntry) -> Void)?
  private var statements: [StatementKey: SQLiteStatement] = [:]
  private var plans: [SQLQueryShape: SQLQueryShape.Plan] = [:]

  init(path: String, access: Access, log: (@Sendable (SQLLogEntry) -> Void)? = nil) throws {
    var opened: OpaquePointer?
    let name = access == .sealed ? URL(fileURLWithPath: path).absoluteString + "?immutable=1" : path
    let flags =
      (access == .write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY)
      | (access == .sealed ? SQLITE_OPEN_URI : 0)
    let code = sqlite3_open_v2(name, &opened, flags | SQLITE_OPEN_NOMUTEX, nil)
    guard let opened else { throw StoreError(.inputOutput, path: path, detail: "out of memory") }
    (handle, self.path, self.access, self.log) = (opened, path, access, log)
    try check(code)
    // Whatever the cause, SQLite settles for reading a file that it fails to open for writing.
    if access == .write, sqlite3_db_readonly(handle, "main") == 1,
      Foundation.access(path, W_OK) == 0
    {
      throw error(.inputOutput, "it could not be opened for writing")
    }
    sqlite3_extended_result_codes(handle, 1)
    try check(SQLiteFunctions.register(on: handle))
  }

  deinit {
    statements = [:]
    sqlite3_close_v2(handle)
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

  var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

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
    let statement = if let cached, !cached.isLent { cached } else { try prepare(sql()) }
    statement.isLent = true
    return statement
  }

  /// Forgets the prepared statements, as when the tables have changed.
  func forgetStatements() { (statements, plans) = ([:], [:]) }

  func plan(for shape: SQLQueryShape, make: () -> SQLQueryShape.Plan) -> SQLQueryShape.Plan {
    if let known = plans[shape] { return known }
    let plan = make()
    plans[shape] = plan
    return plan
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

  static func error(_ code: Int32, on handle: OpaquePointer?, path: String) -> any Error {
    // SQLite does not record the cause of every failure, such as that of a commit.
    let systemCode = errno
    errno = 0
    let reason: StoreError.Reason
    switch code & 0xFF {
    case SQLITE_INTERRUPT: return CancellationError()
    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: reason = .locked
    // It reports a failed read as corruption, and takes a file that fails to open as read-only.
    case SQLITE_CORRUPT where systemCode == EIO, SQLITE_READONLY where systemCode == EIO:
      reason = .inputOutput
    case SQLITE_NOTADB: reason = .notAStore
    // Keepsake's own SQL can be wrong only if the tables are not as it made them.
    case SQLITE_CORRUPT, SQLITE_ERROR, SQLITE_CONSTRAINT: reason = .damaged
    case SQLITE_FULL: reason = .diskFull
    case SQLITE_READONLY, SQLITE_PERM: reason = .accessDenied
    // When a side file cannot be created, SQLite tries to read it, which hides the cause.
    case SQLITE_CANTOPEN where systemCode == ENOENT && Foundation.access(path, F_OK) == 0:
      let folder = URL(fileURLWithPath: path).deletingLastPathComponent().path
      reason = Foundation.access(folder, W_OK) == 0 ? .inputOutput : .accessDenied
    case SQLITE_CANTOPEN: reason = .init(systemCode: systemCode)
    case SQLITE_IOERR where StoreError.Reason(systemCode: systemCode) == .diskFull:
      reason = .diskFull
    default: reason = .inputOutput
    }
    return StoreError(reason, path: path, detail: String(cString: sqlite3_errmsg(handle)))
  }
}
