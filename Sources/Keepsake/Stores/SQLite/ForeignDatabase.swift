import Foundation
import KeepsakeSQLite3

/// Reads a SQLite database that another program wrote. It blocks.
///
/// Even a read-only connection can alter a database's side files, so this reads a private copy.
package final class ForeignDatabase {
  /// The original's path, with symbolic links followed.
  package let path: String
  private let folder: URL
  private var connection: SQLiteConnection?

  package init(copying url: URL) throws {
    let source = try StoreFile(url)
    try SQLiteLibrary.checkVersion(toOpen: source.path)
    path = source.path
    folder = FileManager.default.temporaryDirectory.appendingPathComponent("keepsake-\(UUID())")
    let copy = try StoreFile(folder.appendingPathComponent("copy"))
    guard mkdir(folder.path, 0o700) == 0 else { throw copy.systemError() }

    let suffixes = ["", "-wal", "-journal"]
    let before = try suffixes.map { try source.status(suffix: $0) }
    guard before[0] != nil else { throw source.error(.missing) }
    for case (let suffix, let status?) in zip(suffixes, before) {
      try Self.copy(source, to: copy, suffix: suffix, size: status.size)
    }
    for (suffix, status) in zip(suffixes, before) {
      let now = try source.status(suffix: suffix)
      guard status?.hasSameContents(as: now) ?? (now == nil) else {
        throw source.error(.inUse, "it changed while it was being read")
      }
    }
    // Writing is allowed so that SQLite can recover the copy's log.
    try namingOriginal {
      let connection = try SQLiteConnection(path: copy.path, access: .write)
      connection.interruptOnCancellation()
      connection.setCheckpointsOnClose(false)
      self.connection = connection
      try connection.execute("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
    }
  }

  deinit {
    connection?.close()
    // What cannot be removed is left to the system, which clears its temporary folder.
    try? FileManager.default.removeItem(at: folder)
  }

  /// Reads any file whole. If it is a database, the locks that this process has on it are kept.
  package static func contents(ofFileAt url: URL) throws -> Data {
    let file = try StoreFile(url)
    guard let size = try file.databaseHeader()?.status.size else {
      return try Data(contentsOf: url)
    }
    var data = Data()
    try SQLiteFile(file).forEachPiece(upTo: size) { bytes, _ in data += bytes }
    return data
  }

  /// A table's or a column's name as SQL needs it.
  package static func quote(_ name: String) -> String { SQLSchema.quote(name) }

  /// Passes each row to `body`, with values as SQLite keeps them. Text that is not UTF-8 is a blob.
  package func forEachRow(_ sql: String, _ body: ([StoredValue]) throws -> Void) throws {
    guard let statement = try namingOriginal({ try connection?.lendStatement(.text(sql), sql) })
    else { return }
    defer { statement.finish() }
    while try namingOriginal(statement.step) {
      try body((0..<sqlite3_column_count(statement.handle)).map { Self.value(at: $0, statement) })
    }
  }

  /// All the rows of a small result.
  package func rows(_ sql: String) throws -> [[StoredValue]] {
    var rows: [[StoredValue]] = []
    try forEachRow(sql) { rows.append($0) }
    return rows
  }

  private static func value(at index: Int32, _ statement: SQLiteStatement) -> StoredValue {
    switch sqlite3_column_type(statement.handle, index) {
    case SQLITE_INTEGER: return .integer(statement.integer(at: index))
    case SQLITE_FLOAT: return statement.value(at: index, type: .double, isOptional: false)
    case SQLITE_TEXT:
      let start = sqlite3_column_text(statement.handle, index)
      let count = start == nil ? 0 : Int(sqlite3_column_bytes(statement.handle, index))
      // unsafe: SQLite keeps these bytes until the next step, and they are copied before it.
      let bytes = UnsafeBufferPointer(start: start, count: count)
      return String(validating: bytes, as: UTF8.self).map(StoredValue.text) ?? .blob(Data(bytes))
    default: return statement.value(at: index, type: .data, isOptional: true)
    }
  }

  private func namingOriginal<Result>(_ work: () throws -> Result) throws -> Result {
    do {
      return try work()
    } catch let error as StoreError {
      throw StoreError(error.reason, path: path, detail: error.detail)
    }
  }

  /// This process may have the source open, so it is read in a way that keeps the locks on it.
  private static func copy(_ source: StoreFile, to copy: StoreFile, suffix: String, size: Int)
    throws
  {
    let input = try SQLiteFile(source, suffix: suffix)
    let output = open(copy.path + suffix, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
    guard output >= 0 else { throw copy.systemError() }
    defer { close(output) }
    try input.forEachPiece(upTo: size) { bytes, offset in
      try Task.checkCancellation()
      try copy.write(bytes, to: output, at: offset)
    }
  }
}
