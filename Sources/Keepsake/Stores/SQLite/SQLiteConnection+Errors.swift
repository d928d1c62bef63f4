import Foundation
import KeepsakeSQLite3

extension SQLiteConnection {
  /// Returns the error for a call that has just failed with `code`.
  static func error(_ code: Int32, on handle: OpaquePointer?, path: String) -> any Error {
    // SQLite does not record the cause of every failure, such as that of a commit.
    let systemCode = errno
    errno = 0
    let reason: StoreError.Reason
    let detail = String(cString: sqlite3_errmsg(handle))
    switch code & 0xFF {
    case SQLITE_INTERRUPT: return CancellationError()
    case SQLITE_ERROR where detail == SQLiteFunctions.arithmeticFailure:
      return QueryError(.overflow, at: nil)
    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: reason = .locked
    // It reports a failed read as corruption, and takes a file that fails to open as read-only.
    case SQLITE_CORRUPT where systemCode == EIO, SQLITE_READONLY where systemCode == EIO:
      reason = .inputOutput
    case SQLITE_NOTADB: reason = .notAStore
    // Keepsake's own SQL can be wrong only if the tables are not as it made them.
    case SQLITE_CORRUPT, SQLITE_ERROR, SQLITE_CONSTRAINT: reason = .damaged
    case SQLITE_FULL: reason = .diskFull
    case SQLITE_READONLY, SQLITE_PERM: reason = .accessDenied
    // When a side file cannot be created, SQLite tries to read it, which hides the cause.
    case SQLITE_CANTOPEN where systemCode == ENOENT && Foundation.access(path, F_OK) == 0:
      let folder = URL(fileURLWithPath: path).deletingLastPathComponent().path
      reason = Foundation.access(folder, W_OK) == 0 ? .inputOutput : .accessDenied
    case SQLITE_CANTOPEN: reason = .init(systemCode: systemCode)
    case SQLITE_IOERR where StoreError.Reason(systemCode: systemCode) == .diskFull:
      reason = .diskFull
    default: reason = .inputOutput
    }
    return StoreError(reason, path: path, detail: detail)
  }
}
