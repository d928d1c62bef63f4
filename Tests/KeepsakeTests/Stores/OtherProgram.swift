import Foundation
import KeepsakeSQLite3
import Testing

/// A connection to a database that does not go through Keepsake.
final class OtherProgram {
  private var handle: OpaquePointer?

  @discardableResult
  init(_ url: URL, runs sql: String) throws {
    try #require(sqlite3_open(url.path, &handle) == SQLITE_OK)
    try run(sql)
  }

  deinit {
    sqlite3_close(handle)
  }

  func run(_ sql: String) throws {
    let code = sqlite3_exec(handle, sql, nil, nil, nil)
    try #require(code == SQLITE_OK, "\(String(cString: sqlite3_errmsg(handle)))")
  }
}
