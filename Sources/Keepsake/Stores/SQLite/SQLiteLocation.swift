/// Where a store's file was when it was opened, by which a stack sees that it has since been moved.
struct SQLiteLocation: Sendable {
  let file: StoreFile
  let status: StoreFile.Status
  /// Whether the file is read with no locks, which is safe only while nobody writes.
  let isSealed: Bool
  private let log: StoreFile.Identity?

  /// - Parameters:
  ///   - file: The store's file.
  ///   - status: That of the file which `connection` has open.
  ///   - connection: A connection that has read the store, and so has opened its log.
  init(_ file: StoreFile, status: StoreFile.Status, of connection: SQLiteConnection) throws {
    self.file = file
    self.status = status
    isSealed = connection.access == .sealed
    log = try file.status(suffix: "-wal")?.identity
  }

  /// SQLite would go on writing to a file that has been deleted.
  func checkIsInPlace() throws { try file.checkIsStill(status.identity) }

  func checkCanBeRead() throws {
    guard isSealed else { return }
    if try !status.hasSameContents(as: file.status()) || file.status(suffix: "-wal") != nil {
      throw file.error(.inUse, "a writer has opened it; open it again")
    }
  }

  func openReader(log: (@Sendable (SQLLogEntry) -> Void)?) throws -> SQLiteConnection {
    let reader = try SQLiteConnection(path: file.path, access: isSealed ? .sealed : .read, log: log)
    try checkIsInPlace()
    return reader
  }

  /// Folds the log into a file that has been moved away from it, which SQLite does not do on closing.
  ///
  /// If others have the file open, the last to close does it. If it fails, the log stays as it is.
  func rescueLog(through connection: SQLiteConnection) {
    guard !isSealed, (try? hasLeftLogBehind()) == true else { return }
    try? connection.execute("PRAGMA query_only = OFF")
    try? connection.takeOverAndEmptyLog()
  }

  private func hasLeftLogBehind() throws -> Bool {
    guard let successor = try file.status() else { return true }
    guard successor.identity != status.identity else { return false }
    // Whoever has opened another file in this place, with our log beside it, is writing to that log.
    return try file.status(suffix: "-wal")?.identity != log || !SQLiteFile.isInUse(file)
  }
}
