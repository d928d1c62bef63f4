import Foundation
import KeepsakeSQLite3

/// The bytes of a new store. Writing them whole makes creating one atomic, and spares a commit.
enum SQLiteImage {
  /// The IDs that an image holds in reserve for the stack that writes it.
  static let reservedIDs: Range<Int64> = 1..<(1 + SQLiteConnection.reservationSize)

  /// Tests create the same store over and over, and making tables is a quarter of the work.
  private static let known = Memo<Key, [UInt8]>(capacity: 8)

  private struct Key: Hashable {
    /// As bytes, because to SQLite two spellings of a name are two names.
    let sql: Data
    let schema: StoredSchema
  }

  static func bytes(for request: StoreRequest) throws -> [UInt8] {
    let sql = SQLSchema.createStore(request.tables)
    return try known.value(for: Key(sql: Data(sql.utf8), schema: request.schema)) {
      let connection = try SQLiteConnection(path: ":memory:", access: .write)
      try connection.execute(sql)
      try connection.record(request.schema)
      _ = try connection.reserveIDs(from: reservedIDs.lowerBound)
      var size: Int64 = 0
      guard let start = sqlite3_serialize(connection.handle, "main", &size, 0) else {
        throw connection.error(.inputOutput, "out of memory")
      }
      defer { sqlite3_free(start) }
      // unsafe: SQLite has allocated `size` bytes, which are copied before they are freed.
      var bytes = [UInt8](UnsafeBufferPointer(start: start, count: Int(size)))
      // These two bytes of the header say that the database has a write-ahead log.
      (bytes[18], bytes[19]) = (2, 2)
      return bytes
    }
  }
}
