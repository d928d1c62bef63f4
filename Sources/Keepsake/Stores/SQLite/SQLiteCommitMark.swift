import KeepsakeSQLite3

/// Stands for one committed state of a database. Any commit, by any program, gives another.
///
/// It is the header of the log's index, as sqlite.org/walformat.html describes it. That is in shared
/// memory, so reading it takes no lock and no system call.
struct SQLiteCommitMark: Equatable, Sendable {
  /// Both copies of the header, which are 48 bytes each.
  private let bytes: (SIMD8<UInt64>, SIMD4<UInt64>)

  static func == (lhs: Self, rhs: Self) -> Bool { lhs.bytes == rhs.bytes }

  /// Where a connection's marks are read.
  // unsafe: SQLite keeps the memory mapped until the connection closes, and this keeps that open.
  struct Source {
    private let connection: SQLiteConnection
    private let header: UnsafeRawPointer

    /// Returns nil unless the connection has opened a log that it shares with writers.
    init?(_ connection: SQLiteConnection) throws {
      guard try connection.run("PRAGMA journal_mode", as: .string) == .text("wal") else {
        return nil
      }
      var file: UnsafeMutablePointer<sqlite3_file>?
      var region: UnsafeMutableRawPointer?
      guard
        sqlite3_file_control(connection.handle, "main", SQLITE_FCNTL_FILE_POINTER, &file)
          == SQLITE_OK,
        let methods = file?.pointee.pMethods, methods.pointee.iVersion >= 2,
        methods.pointee.xShmMap?(file, 0, 32 << 10, 0, &region) == SQLITE_OK, let region
      else { return nil }
      (self.connection, header) = (connection, UnsafeRawPointer(region))
    }

    /// It is never inlined, so that one reading cannot be made to serve for two.
    @inline(never)
    func read() -> SQLiteCommitMark {
      SQLiteCommitMark(
        bytes: (
          header.loadUnaligned(as: SIMD8<UInt64>.self),
          header.loadUnaligned(fromByteOffset: 64, as: SIMD4<UInt64>.self)
        ))
    }
  }
}
