/// The one connection of a stack that writes, and that watches for the commits of others.
///
/// Every commit and checkpoint is made while holding a lock on a side file. Before version 3.51.3,
/// SQLite could corrupt a file if two connections did those at once.
final class SQLiteWriter {
  /// SQLite's count of the commits of other connections, at two moments.
  private struct DataVersions {
    var atCommit: Int64?
    var atPoll: Int64?
  }

  let connection: SQLiteConnection
  /// Nil for a store in memory, or one that is only read.
  private let lock: FileLock?
  private let checkpointer: SQLiteCheckpointer
  let statistics: SQLiteStatistics
  private var dataVersions = DataVersions()

  init(_ connection: SQLiteConnection, lock: FileLock?, isReadOnly: Bool) throws {
    try connection.execute(isReadOnly ? "PRAGMA query_only = ON" : SQLSchema.writerSettings)
    self.connection = connection
    self.lock = lock
    statistics = SQLiteStatistics(connection)
    checkpointer = SQLiteCheckpointer(connection)
  }

  deinit {
    close()
  }

  /// Takes the present state as the one that the stack knows.
  ///
  /// - Parameter hasMissedCommits: Whether the next poll is to report a change in any case.
  func startWatching(hasMissedCommits: Bool = false) throws {
    let now = try dataVersion()
    dataVersions = DataVersions(atCommit: now, atPoll: hasMissedCommits ? nil : now)
  }

  func beginTransaction(shape: SQLiteReader.Shape) throws -> SQLiteTransaction {
    checkpointer.waitUntilIdle()
    try lock?.takeInTurn()
    do {
      try connection.run("BEGIN IMMEDIATE")
      var state = try connection.state()
      guard state.migrations == shape.migrations else { throw connection.error(.migrated) }
      let now = try dataVersion()
      // Programs other than Keepsake do not count their commits, so one is counted for them.
      if now != dataVersions.atCommit { state.version += 1 }
      let transaction = SQLiteTransaction(connection, shape: shape, state: state)
      transaction.statistics = statistics
      transaction.onFinish = { self.endTransaction() }
      transaction.onCommit = { [weak self] in
        self?.dataVersions.atCommit = now
        try self?.lock?.flushDrive()
      }
      return transaction
    } catch {
      endTransaction()
      throw error
    }
  }

  /// Returns whether another connection has committed since the last call.
  func poll() throws -> Bool {
    checkpointer.waitUntilIdle()
    let now = try dataVersion()
    defer { dataVersions.atPoll = now }
    return dataVersions.atPoll != now
  }

  /// Returns once the connection is free, and the writers' lock has been let go.
  func waitUntilIdle() { checkpointer.waitUntilIdle() }

  func close() {
    checkpointer.waitUntilIdle()
    connection.close()
  }

  private func dataVersion() throws -> Int64? { try connection.run("PRAGMA data_version")?.integer }

  private func endTransaction() {
    connection.rollBack()
    checkpointer.release(lock)
  }
}
