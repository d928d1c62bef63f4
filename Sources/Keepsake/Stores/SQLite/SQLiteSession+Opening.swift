import Foundation

extension SQLiteSession {
  /// Opens the store in a file, creating it if need be, and reserves IDs if the request asks for them.
  static func open(_ file: StoreFile, _ request: StoreRequest) throws -> (
    session: SQLiteSession, reservedIDs: Range<Int64>
  ) {
    let options = request.options
    // Someone else's file is recognised before anything is put beside it.
    let early =
      try request.mayCreate && file.status() == nil
      ? nil : SQLiteInspection(file, options: options)
    if let stored = early?.schema { try request.checkMatches(stored, path: file.path) }
    let lock = options.isReadOnly ? nil : FileLock(file, permissions: mode_t(options.permissions))
    try lock?.takeInTurn(mayStandBack: false)
    defer { lock?.release() }

    let isNew = try early == nil && file.status() == nil
    let connection: SQLiteConnection
    let status: StoreFile.Status
    if isNew {
      status = try create(file, for: request)
      connection = try SQLiteConnection(path: file.path, access: .write, log: options.sqlLog)
    } else {
      let found = try early ?? SQLiteInspection(file, options: options)
      try found.checkIsCurrent()
      status = found.status
      connection = found.connection
    }
    let writer = try SQLiteWriter(connection, lock: lock, isReadOnly: options.isReadOnly)
    if request.mayCreate { try connection.adoptLog() }

    let reserves = request.mayCreate && !isNew
    try connection.run(reserves ? "BEGIN IMMEDIATE" : "BEGIN")
    defer { connection.rollBack() }
    let schema = isNew ? request.schema : try settleSchema(on: connection, for: request)
    let shape = SQLiteReader.Shape(
      request.model, schema: schema, migrations: try connection.state().migrations)
    try writer.startWatching()
    var reservedIDs = isNew ? SQLiteImage.reservedIDs : 0..<0
    if reserves {
      reservedIDs = try connection.reserveIDs()
      try connection.upgradeFormat()
      try connection.execute(request.tables.map(SQLSchema.dropRedundantIndexes).joined())
      try writer.statistics.gatherIfMissing(request.tables)
      try connection.commit()
    }
    let location = try SQLiteLocation(file, status: status, of: connection)
    return (SQLiteSession(writer, shape: shape, at: location, options: options), reservedIDs)
  }

  /// Returns what the store records if that suits the request, and makes a store of an empty database.
  private static func settleSchema(on connection: SQLiteConnection, for request: StoreRequest)
    throws -> StoredSchema
  {
    if let stored = try connection.storedSchema() {
      try request.checkMatches(stored, path: connection.path)
      return stored
    }
    guard request.mayCreate else { throw connection.error(.notAStore, "it is empty") }
    try connection.execute(SQLSchema.createStore(request.tables))
    try connection.record(request.schema)
    return request.schema
  }

  /// The file's name reaches the disk with the first commit, for which SQLite syncs the folder.
  private static func create(_ file: StoreFile, for request: StoreRequest) throws
    -> StoreFile.Status
  {
    // A stack may still have these open for a file that was deleted under it.
    try file.remove(suffixes: file.orphanedLogs())
    let status = try file.writeNew(
      SQLiteImage.bytes(for: request), like: nil, permissions: mode_t(request.options.permissions))
    // A copy has got there first, so the caller should start again.
    guard try file.create(fromFileAt: file.path + "-new") else { throw file.error(.locked) }
    return status
  }
}

extension StoreRequest {
  /// Whether opening may change the store, rather than only read it or migrate it.
  var mayCreate: Bool { reservesIDs && !options.isReadOnly }
}
