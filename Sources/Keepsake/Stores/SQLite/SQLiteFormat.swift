import Foundation

/// Recognises, opens and removes SQLite files.
struct SQLiteFormat: FileFormat {
  var kind: StoreKind { .sqlite }

  func blocking(with options: StoreOptions) -> StoreAPI.Blocking { .whenWriting }

  func open(_ url: URL, _ request: StoreRequest) throws -> any PersistentStore {
    try SQLiteLibrary.checkVersion(toOpen: StoreFile(url).path)
    if !request.options.isReadOnly { try StoreFile(url).createFolder() }
    let opened = try SQLiteSession.open(StoreFile(url), request)
    return SQLiteStore(opened.session, reservedIDs: opened.reservedIDs, request)
  }

  func schema(at url: URL) throws -> StoredSchema? {
    let file = try StoreFile(url)
    return try file.status() == nil
      ? nil : SQLiteInspection(file, options: StoreOptions(isReadOnly: true)).schema
  }

  func withExclusiveAccess(to file: StoreFile, _ body: (Int64?) throws -> Void) throws {
    let lock = FileLock(file, permissions: 0o600)
    defer { lock.release() }
    let nextID: Int64?
    do {
      nextID = try vacate(file, taking: lock)
    } catch let error as StoreError where error.reason == .locked {
      throw file.error(.inUse)
    }
    try body(nextID)
  }

  /// Makes sure that no connection is open, not even one of its own, and that no stack will open one.
  /// Apple's SQLite does not allow a file that it has open to be removed or renamed.
  ///
  /// - Returns: The least ID that the store has not used, if that can be read.
  private func vacate(_ file: StoreFile, taking lock: FileLock) throws -> Int64? {
    var found: SQLiteInspection?
    var nextID: Int64?
    do {
      found = try SQLiteInspection(file, options: StoreOptions())
      if found?.schema != nil { nextID = try found?.connection.state().nextID }
    } catch let error as StoreError where error.isOfABrokenStore {}
    try lock.take()
    try found?.checkIsCurrent()
    lock.announceReplacing()
    do {
      let connection = try found?.connection ?? SQLiteConnection(path: file.path, access: .write)
      defer { connection.close() }
      // With the log folded in, the file is whole by itself, whatever happens to the side files.
      try connection.takeOverAndEmptyLog()
      connection.setCheckpointsOnClose(true)
    } catch let error as StoreError where error.reason == .damaged || error.reason == .notAStore {}
    return nextID
  }
}
