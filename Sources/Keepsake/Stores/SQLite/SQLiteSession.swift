/// The connections of a store, from when it is opened or resumed until it is suspended or closed.
// @unchecked: the coordinator never makes two calls at once that use `writer`.
final class SQLiteSession: @unchecked Sendable {
  let shape: SQLiteReader.Shape
  /// Nil for a store in memory.
  let location: SQLiteLocation?
  let writer: SQLiteWriter
  private let readers: SQLiteReaderPool

  init(
    _ writer: SQLiteWriter, shape: SQLiteReader.Shape, at location: SQLiteLocation,
    options: StoreOptions
  ) {
    self.writer = writer
    self.shape = shape
    self.location = location
    readers = SQLiteReaderPool(usesDescriptors: true) {
      try location.openReader(log: options.sqlLog)
    }
  }

  /// Creates a store in memory, which no other stack can reach.
  init(inMemoryFor request: StoreRequest) throws {
    let volume = try MemoryVolume(database: SQLiteImage.bytes(for: request))
    func connect(_ access: SQLiteConnection.Access) throws -> SQLiteConnection {
      let connection = try SQLiteConnection(
        path: "memory", access: access, on: volume, log: request.options.sqlLog)
      connection.setCheckpointsOnClose(false)
      return connection
    }
    writer = try SQLiteWriter(connect(.write), lock: nil, isReadOnly: false)
    try writer.startWatching()
    shape = SQLiteReader.Shape(request.model, schema: request.schema, migrations: 0)
    location = nil
    readers = SQLiteReaderPool(usesDescriptors: false) { try connect(.read) }
  }

  func beginReading() throws -> any StoreReader {
    try location?.checkCanBeRead()
    guard let reader = try SQLitePooledReader(from: readers, shape: shape) else {
      throw StoreError(.closed, path: location?.file.path)
    }
    guard reader.state.migrations != shape.migrations else { return reader }
    reader.finish()
    throw StoreError(.migrated, path: location?.file.path)
  }

  func beginTransaction() throws -> any StoreTransaction {
    try location?.checkIsInPlace()
    return try writer.beginTransaction(shape: shape)
  }

  func pollForOtherWriters() throws -> Bool? {
    location?.isSealed == false ? try writer.poll() : nil
  }

  func close() {
    writer.waitUntilIdle()
    // The last connection to close folds the log into the file, and only the writer can.
    readers.close()
    location?.rescueLog(through: writer.connection)
    writer.close()
  }
}
