import KeepsakeSQLite3

/// Lengthens the file of the write-ahead log ahead of the commits.
///
/// Syncing a file that has grown takes twice as long as syncing one that was only written over, so it is
/// grown in a few steps and not at each commit. SQLite never takes zeros for part of the log.
extension SQLiteConnection {
  /// A page of the log, with its header.
  private static let frameSize: Int64 = 4_096 + 24
  private static let zeros = [UInt8](repeating: 0, count: 32 << 10)

  /// Makes room for the next few commits, once there has been one. The write lock must be held.
  func makeRoomInLog() {
    let needed = Int64(logSizes.last + 6) * Self.frameSize
    guard (1..<Self.usualLogSize).contains(logSizes.last), needed > logRoom else { return }
    var file: UnsafeMutablePointer<sqlite3_file>?
    // unsafe: SQLite keeps the file open while this connection is in a transaction.
    guard sqlite3_file_control(handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, &file) == SQLITE_OK,
      let methods = file?.pointee.pMethods?.pointee,
      methods.xFileSize?(file, &logRoom) == SQLITE_OK,
      logRoom > 0, needed > logRoom
    else { return }
    let end = min(needed * 2, Int64(Self.usualLogSize + 6) * Self.frameSize)
    // If this fails, the commit makes the room that it needs, or reports why it cannot.
    while logRoom < end,
      methods.xWrite?(file, Self.zeros, Int32(Self.zeros.count), logRoom) == SQLITE_OK
    {
      logRoom += Int64(Self.zeros.count)
    }
  }
}
