import Foundation

/// A store in a SQLite file: one connection that writes, and a pool that reads beside it.
///
/// Every commit and checkpoint is made by a writer that holds a lock on a side file. Before
/// version 3.51.3, SQLite could corrupt a file if two connections did those at once.
// @unchecked: the coordinator never makes two calls at once that use `writer` or `dataVersions`, and
// each first waits for `checkpoints`.
final class SQLiteStore: QuickCommittingStore, @unchecked Sendable {
  let kind: StoreKind
  private(set) var reservedIDs: Range<Int64> = 0..<0
  private let file: StoreFile
  private let openedAs: StoreFile.Status
  private let isSealed: Bool
  private let shape: SQLiteReader.Shape
  private let migrations: Int64
  private let pool: SQLiteReaderPool
  private var writer: SQLiteConnection?
  private var lock: FileLock?
  /// Has the writer and its lock for the checkpoint after a large commit, which is answered meanwhile.
  private let checkpoints = DispatchQueue(label: "Keepsake.SQLiteStore")
  /// SQLite's count of commits by other connections: now, at our last commit, and at the last poll.
  private var dataVersions: (now: Int64?, committed: Int64?, polled: Int64?)

  /// Opens a store that no other stack can reach, and that leaves nothing behind even in a crash.
  ///
  /// A database in memory would have no log, so its readers and its writer would block each other.
  /// This one is in temporary files that are never synced, and lose their names once it is open.
  static func anonymous(_ request: StoreRequest) throws -> SQLiteStore {
    let file = try StoreFile(
      FileManager.default.temporaryDirectory.appendingPathComponent("keepsake-\(UUID())"))
    defer { file.discard() }
    var request = request
    (request.options.isReadOnly, request.options.permissions) = (false, 0o600)
    return try SQLiteStore(file, request, kind: .sqliteInMemory)
  }

  init(_ file: StoreFile, _ request: StoreRequest, kind: StoreKind = .sqlite) throws {
    let options = request.options
    let creates = request.reservesIDs && !options.isReadOnly
    // Someone else's file is recognised before anything is put beside it.
    var found =
      try creates && file.status() == nil ? nil : SQLiteDriver.inspect(file, options: options)
    if let stored = found?.schema { try request.checkMatches(stored, path: file.path) }
    let lock =
      options.isReadOnly || kind != .sqlite
      ? nil : try FileLock(file, permissions: mode_t(options.permissions))
    try lock?.takeInTurn(mayStandBack: false)
    defer { lock?.release() }
    let isNew = try found == nil && file.status() == nil
    if isNew { try Self.create(file, for: request, syncs: kind == .sqlite) }
    let connection =
      try isNew
      ? SQLiteConnection(path: file.path, access: .write, log: options.sqlLog)
      : found.take()?.connection ?? SQLiteDriver.inspect(file, options: options).connection
    try connection.execute(
      options.isReadOnly
        ? "PRAGMA query_only = ON" : SQLSchema.writerSettings(syncs: kind == .sqlite))
    if !options.isReadOnly { connection.takeOverCheckpoints() }
    if creates { connection.setCheckpointsOnClose(kind == .sqlite) }
    // A log that is never synced gains nothing from room made ahead.
    if kind != .sqlite { connection.logRoom = .max }
    let reserves = creates && !isNew
    if creates, try connection.run("PRAGMA journal_mode = WAL", as: .string) != .text("wal") {
      throw file.error(.inputOutput, "the file system does not support a write-ahead log")
    }
    try connection.run(reserves ? "BEGIN IMMEDIATE" : "BEGIN")
    defer { connection.rollBack() }
    let stored = isNew ? nil : try connection.storedSchema()
    if let stored {
      try request.checkMatches(stored, path: file.path)
    } else if !isNew {
      guard creates else { throw file.error(.notAStore, "it is empty") }
      try connection.execute(SQLSchema.createStore(request.tables))
      try connection.record(request.schema)
    }
    migrations = try connection.state().migrations
    let dataVersion = try connection.run("PRAGMA data_version")?.integer
    if isNew { reservedIDs = SQLiteImage.reservedIDs }
    if reserves {
      reservedIDs = try connection.reserveIDs()
      try connection.commit()
    }

    guard let status = try file.status() else { throw file.error(.missing) }
    let access: SQLiteConnection.Access = connection.access == .sealed ? .sealed : .read
    func openReader() throws -> SQLiteSnapshot {
      let reader = try SQLiteConnection(path: file.path, access: access, log: options.sqlLog)
      try file.checkIsStill(status.identity)
      return try SQLiteSnapshot(reader)
    }
    pool =
      kind == .sqlite
      ? SQLiteReaderPool(open: openReader)
      : SQLiteReaderPool(try (0..<6).map { _ in try openReader() })
    connection.willCheckpoint = { [pool] in pool.endRound() }
    (self.kind, self.file, openedAs, isSealed) = (kind, file, status, access == .sealed)
    shape = SQLiteReader.Shape(request.model, stages: (stored ?? request.schema).stages)
    (writer, self.lock) = (connection, lock)
    dataVersions = (dataVersion, dataVersion, dataVersion)
  }

  /// The file's name reaches the disk with the first commit, for which SQLite syncs the folder.
  private static func create(_ file: StoreFile, for request: StoreRequest, syncs: Bool) throws {
    // A stack may still have these open for a file that was deleted under it.
    try file.remove(suffixes: file.orphanedLogs())
    _ = try file.writeNew(
      SQLiteImage.bytes(for: request), like: nil,
      permissions: mode_t(request.options.permissions), syncs: syncs)
    // A copy has got there first, so the caller should start again.
    guard try file.create(fromFileAt: file.path + "-new") else { throw file.error(.locked) }
  }

  deinit {
    close()
  }

  func beginReading() throws -> any StoreReader {
    // A sealed connection takes no locks, so is safe only while nobody writes.
    if isSealed,
      try !openedAs.hasSameContents(as: file.status()) || file.status(suffix: "-wal") != nil
    {
      throw file.error(.inUse, "a writer has opened it; open it again")
    }
    guard let reader = try SQLitePooledReader(from: pool, shape: shape) else {
      throw file.error(.closed)
    }
    guard reader.migrations != migrations else { return reader }
    reader.finish()
    throw file.error(.migrated)
  }

  func beginTransaction() throws -> any StoreTransaction {
    checkpoints.sync {}
    guard let connection = writer else { throw file.error(.closed) }
    // SQLite would go on writing to a deleted file.
    if kind == .sqlite { try file.checkIsStill(openedAs.identity) }
    try lock?.takeInTurn()
    pool.endRound()
    do {
      try connection.run("BEGIN IMMEDIATE")
      var state = try connection.state()
      guard state.migrations == migrations else { throw file.error(.migrated) }
      dataVersions.now = try connection.run("PRAGMA data_version")?.integer
      // Programs other than Keepsake do not count their commits, so one is counted for them.
      if dataVersions.now != dataVersions.committed { state.version += 1 }
      let transaction = SQLiteTransaction(connection, shape: shape, state: state)
      transaction.onFinish = { self.endTransaction(on: connection) }
      transaction.onCommit = { self.dataVersions.committed = self.dataVersions.now }
      return transaction
    } catch {
      endTransaction(on: connection)
      throw error
    }
  }

  private func endTransaction(on connection: SQLiteConnection) {
    connection.rollBack()
    guard connection.owesCheckpoint else {
      lock?.release()
      return
    }
    // unsafe: the two are the queue's until this is done. It must not keep the store itself open.
    nonisolated(unsafe) let (connection, lock) = (connection, lock)
    checkpoints.async {
      connection.checkpoint(mayWait: false)
      lock?.release()
    }
  }

  var mayWaitForReaders: Bool { writer.map { $0.hasLongLog || $0.owesCheckpoint } ?? false }

  func pollForOtherWriters() throws -> Bool? {
    checkpoints.sync {}
    guard let writer, kind == .sqlite, !isSealed else { return nil }
    dataVersions.now = try writer.run("PRAGMA data_version")?.integer
    defer { dataVersions.polled = dataVersions.now }
    return dataVersions.polled != dataVersions.now
  }

  func close() {
    checkpoints.sync {}
    // The last connection to close folds the log into the file, and only the writer can.
    pool.close()
    (writer, lock) = (nil, nil)
  }
}
