import Foundation

/// What a store in a file remembers while it has no connection, and so no lock.
// @unchecked: `keeper` is only kept, and never used.
struct SQLiteSuspension: @unchecked Sendable {
  private let location: SQLiteLocation
  private let shape: SQLiteReader.Shape
  /// Whether the file had been moved or deleted already.
  private let isLost: Bool
  /// Keeps the system from giving the file's identity to another that is made in its place.
  private let keeper: SQLiteFile?
  /// The last state, unless it could not be read.
  private let state: SQLiteConnection.State?

  /// Closes a session.
  init(closing session: SQLiteSession, at location: SQLiteLocation) {
    self.location = location
    shape = session.shape
    session.writer.waitUntilIdle()
    state = try? session.writer.connection.state()
    keeper = try? SQLiteFile(location.file)
    do {
      try location.checkIsInPlace()
      isLost = false
    } catch {
      isLost = (error as? StoreError)?.reason == .missing
    }
    session.close()
  }

  /// Opens the same store again. It needs no write lock, since its IDs are still reserved.
  func resume(_ request: StoreRequest) throws -> SQLiteSession {
    let file = location.file
    let options = request.options
    let replaced = file.error(.missing, "it was replaced or removed; open it again")
    guard !isLost, try file.status()?.identity == location.status.identity else { throw replaced }
    let found = try SQLiteInspection(file, options: options)
    guard found.status.identity == location.status.identity, let schema = found.schema else {
      throw replaced
    }
    let now = try found.connection.state()
    // Other contents may have been copied over the file.
    if let state, now.version < state.version || now.nextID < state.nextID { throw replaced }
    guard now.migrations == shape.migrations,
      (try? request.checkMatches(schema, path: file.path)) != nil
    else { throw file.error(.migrated) }

    let lock = options.isReadOnly ? nil : FileLock(file, permissions: mode_t(options.permissions))
    let writer = try SQLiteWriter(found.connection, lock: lock, isReadOnly: options.isReadOnly)
    if request.mayCreate { try found.connection.adoptLog() }
    // Programs other than Keepsake leave no count of their commits, so there may have been some.
    try writer.startWatching(hasMissedCommits: true)
    // A transaction that counted one for them has already shown the version after the stored one.
    let later = SQLiteReader.Shape(
      request.model, schema: shape.schema, migrations: shape.migrations,
      versionOffset: shape.versionOffset + 2)
    return SQLiteSession(
      writer, shape: later,
      at: try SQLiteLocation(file, status: found.status, of: found.connection), options: options)
  }
}
