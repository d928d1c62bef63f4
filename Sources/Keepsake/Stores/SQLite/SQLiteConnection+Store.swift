import Foundation

/// What makes a database a Keepsake store: its header, its two tables about itself, and its commits.
extension SQLiteConnection {
  /// The one row of `keepsake_state`.
  struct State {
    /// The number of commits so far.
    var version: Int
    /// The first ID that no stack has reserved.
    var nextID: Int64
    /// The number of migrations so far, by which an open stack sees that it is out of date.
    var migrations: Int64
  }

  /// Starts a read transaction, which lasts until the statement is finished. Holding a statement
  /// open does the work of BEGIN and ROLLBACK too.
  func pinState() throws -> (State, SQLiteStatement) {
    let statement = try lendStateStatement()
    do {
      let hasRow = try statement.step()
      let (version, nextID) =
        hasRow ? (statement.integer(at: 0), statement.integer(at: 1)) : (-1, -1)
      guard version >= 0, version < Int.max / 2, (1..<Int64.max / 2).contains(nextID) else {
        throw error(.damaged, "its state is missing")
      }
      return (
        State(version: Int(version), nextID: nextID, migrations: statement.integer(at: 2)),
        statement
      )
    } catch {
      statement.finish()
      throw error
    }
  }

  func state() throws -> State {
    let (state, statement) = try pinState()
    statement.finish()
    return state
  }

  /// Returns what the store records about itself, or nil for a database with nothing in it.
  func storedSchema() throws -> StoredSchema? {
    // One statement, so that a store that is being created is seen either whole or not at all.
    try withStatement(.text(SQLSchema.readHeader), SQLSchema.readHeader) { header in
      _ = try header.step()
      let application = header.integer(at: 0)
      let format = Int(header.integer(at: 1))
      if application == 0 && format == 0 && header.integer(at: 2) == 0 { return nil }
      guard application == SQLSchema.applicationID else { throw error(.notAStore) }
      guard format <= SQLSchema.formatVersion else { throw error(.newerFormat(version: format)) }
      let json = try run("SELECT json FROM keepsake_model", as: .codable)
      return try StoredSchema(json: json.flatMap(Data.decode) ?? Data(), of: path)
    }
  }

  /// Brings a store of an earlier format up to date, within the transaction that is open.
  func upgradeFormat() throws {
    guard try run("PRAGMA user_version") != Int.encode(SQLSchema.formatVersion) else { return }
    try execute("PRAGMA user_version = \(SQLSchema.formatVersion)")
  }

  func record(_ schema: StoredSchema) throws {
    try run(
      "UPDATE keepsake_model SET json = ?", .text(String(decoding: schema.json(), as: UTF8.self)))
  }

  static let reservationSize: Int64 = 1 << 32

  /// Sets aside IDs for one stack, because inserting an object cannot wait for the write lock.
  func reserveIDs(from minimum: Int64 = 1) throws -> Range<Int64> {
    let first = max(try state().nextID, minimum)
    guard first < Int64.max / 2 - Self.reservationSize else { throw error(.outOfIDs) }
    try run("UPDATE keepsake_state SET nextID = ?", .integer(first + Self.reservationSize))
    return first..<(first + Self.reservationSize)
  }

  func commit() throws {
    do {
      try run("COMMIT")
    } catch let failure as StoreError where failure.reason != .locked && !failedWhileWriting {
      // When the sync fails, the commit may still be found in the log after a restart.
      throw error(.outcomeUnknown, failure.detail)
    }
  }

  /// Makes sure that the database has a log, which this connection folds in if it closes last.
  func adoptLog() throws {
    setCheckpointsOnClose(true)
    guard try run("PRAGMA journal_mode = WAL", as: .string) == .text("wal") else {
      throw error(.inputOutput, "the file system does not support a write-ahead log")
    }
  }

  /// Keeps all others out until this connection closes, and folds the whole log into the file.
  ///
  /// It throws ``StoreError/Reason/locked`` if another is open, since each holds a shared lock.
  func takeOverAndEmptyLog() throws {
    try execute(
      "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT; PRAGMA wal_checkpoint(TRUNCATE)")
  }

  /// Ends any transaction without committing.
  func rollBack() {
    // If even this fails, the next BEGIN fails too, and reports it.
    if isInTransaction { _ = try? run("ROLLBACK") }
  }
}
