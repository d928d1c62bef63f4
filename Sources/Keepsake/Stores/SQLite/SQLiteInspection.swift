import Foundation

/// A file that has been opened without being changed, and found to be empty or a store.
struct SQLiteInspection {
  let connection: SQLiteConnection
  /// Nil for a database with nothing in it.
  let schema: StoredSchema?
  /// That of the file which the connection has open.
  let status: StoreFile.Status
  private let file: StoreFile

  init(_ file: StoreFile, options: StoreOptions) throws {
    try SQLiteLibrary.checkVersion(toOpen: file.path)
    guard let status = try file.status() else { throw file.error(.missing) }
    self.file = file
    self.status = status
    let log = try file.status(suffix: "-wal")
    // Apple's SQLite leaves an empty log behind, unless a program asks it not to.
    let isWholeWithoutLog = log?.size ?? 0 == 0
    do {
      // SQLite takes a file of one byte for a new database, and overwrites it.
      guard status.size != 1 else { throw file.error(.notAStore) }
      connection = try Self.connect(to: file, hasLog: log != nil, options: options)
      schema = try connection.storedSchema()
      // SQLite would read the missing end of the last page as zeros.
      if let pageSize = try connection.run("PRAGMA page_size")?.integer, isWholeWithoutLog,
        schema != nil, Int64(status.size) % pageSize != 0
      {
        throw file.error(.truncated)
      }
    } catch let error as StoreError
      where isWholeWithoutLog && (error.reason == .notAStore || error.reason == .damaged)
    {
      throw try Self.diagnosis(of: file)
    }
    try checkIsCurrent()
  }

  /// Has the caller start again if the file has been removed or replaced, or is about to be.
  func checkIsCurrent() throws {
    guard !FileLock.isHeldForReplacing(file), try file.status()?.identity == status.identity else {
      throw file.error(.locked)
    }
  }

  private static func connect(to file: StoreFile, hasLog: Bool, options: StoreOptions) throws
    -> SQLiteConnection
  {
    // SQLite would go on as a reader, and leave side files that bar writers even after a chmod.
    guard options.isReadOnly || access(file.path, W_OK) == 0 else { throw file.systemError() }
    guard !FileLock.isHeldForReplacing(file) else { throw file.error(.locked) }
    // SQLite reads through the log, which it cannot create in a folder that may not be written.
    let isSealed =
      options.isReadOnly && !hasLog
      && (access(file.folder, W_OK) != 0 || access(file.path, W_OK) != 0)
    // One file with two logs would lose the saves in either.
    if !hasLog, !isSealed, try SQLiteFile.isInUse(file), try file.status(suffix: "-wal") == nil {
      throw file.error(.locked, "it is open without its log, perhaps under another name")
    }
    let connection = try SQLiteConnection(
      path: file.path, access: isSealed ? .sealed : .write, log: options.sqlLog)
    // Closing then removes the side files if they are new, and leaves them alone if they are not.
    connection.setCheckpointsOnClose(!hasLog)
    return connection
  }

  /// Says more than SQLite does of a file that it has refused.
  private static func diagnosis(of file: StoreFile) throws -> StoreError {
    let (bytes, status) = try file.read(limit: 1 << 16)
    if bytes.count < 100, bytes.starts(with: StoreFile.databaseMagic) {
      return file.error(.truncated)
    }
    guard let kind = StoreFile.kind(startingWith: bytes) else { return file.error(.notAStore) }
    guard kind == .sqlite else { return file.error(.wrongKind(kind)) }
    func number(_ range: Range<Int>) -> Int64 { bytes[range].reduce(0) { $0 << 8 | Int64($1) } }
    return file.error(number(16..<18) * number(28..<32) > status.size ? .truncated : .damaged)
  }
}
