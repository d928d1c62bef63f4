import KeepsakeSQLite3

/// The bytes of a file that may be a database in use. It holds no lock, and makes no side file.
///
/// Closing any descriptor of a file drops all of the process's locks on it. SQLite puts off closing
/// its own until no connection has a lock, so the file is opened through a connection that runs no SQL.
// unsafe: SQLite keeps `file` and its methods until `handle` is closed.
final class SQLiteFile {
  private let place: StoreFile
  private let handle: OpaquePointer?
  private let file: UnsafeMutablePointer<sqlite3_file>
  private let methods: sqlite3_io_methods

  /// Opens a regular file.
  init(_ place: StoreFile, suffix: String = "", forWriting: Bool = false) throws {
    var handle: OpaquePointer?
    var file: UnsafeMutablePointer<sqlite3_file>?
    let flags = forWriting ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY
    var code = sqlite3_open_v2(place.path + suffix, &handle, flags, nil)
    if code == SQLITE_OK {
      code = sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
    }
    guard code == SQLITE_OK, let file, let methods = file.pointee.pMethods else {
      defer { sqlite3_close(handle) }
      throw SQLiteConnection.error(code, on: handle, path: place.path)
    }
    self.place = place
    self.handle = handle
    self.file = file
    self.methods = methods.pointee
  }

  deinit {
    sqlite3_close(handle)
  }

  /// Passes the first `size` bytes to `body` in pieces, each with its offset.
  func forEachPiece(upTo size: Int, _ body: ([UInt8], Int) throws -> Void) throws {
    // This is the most that SQLite itself ever reads at once.
    let length = 1 << 16
    for start in stride(from: 0, to: size, by: length) {
      try body(bytes(in: start..<min(start + length, size)), start)
    }
  }

  private func bytes(in range: Range<Int>) throws -> [UInt8] {
    var bytes = [UInt8](repeating: 0, count: range.count)
    switch methods.xRead?(file, &bytes, Int32(range.count), Int64(range.lowerBound)) {
    case SQLITE_OK: return bytes
    case KEEPSAKE_IOERR_SHORT_READ: throw place.error(.inUse, "it changed while it was being read")
    default: throw place.error(.inputOutput)
    }
  }

  /// Returns the 100 bytes that would be a database's header, or as many of them as there are.
  func header() throws -> [UInt8] {
    var size: Int64 = 0
    guard methods.xFileSize?(file, &size) == SQLITE_OK else { throw place.error(.inputOutput) }
    return size == 0 ? [] : try bytes(in: 0..<Int(min(size, 100)))
  }

  /// Whether a connection of any process has a lock on the file, as each does that has a log open.
  static func isInUse(_ place: StoreFile) throws -> Bool {
    let probe = try SQLiteFile(place, forWriting: true)
    defer { _ = probe.methods.xUnlock?(probe.file, SQLITE_LOCK_NONE) }
    for level in [SQLITE_LOCK_SHARED, SQLITE_LOCK_EXCLUSIVE] {
      let code = probe.methods.xLock?(probe.file, level)
      if code != SQLITE_OK { return code == SQLITE_BUSY }
    }
    return false
  }
}
