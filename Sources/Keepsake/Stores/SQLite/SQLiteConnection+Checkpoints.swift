import Foundation
import KeepsakeSQLite3

/// Keeps the write-ahead log short.
///
/// SQLite starts the log afresh only at a moment when no reader is using it. With overlapping readers
/// that moment never comes by itself, so a writer that finds the log long waits briefly for it.
extension SQLiteConnection {
  /// The pages between checkpoints. Writing over a log is twice as quick to sync as adding to one,
  /// so it is started afresh sooner than SQLite's own 1,000.
  static let usualLogSize: Int32 = 256
  /// The pages from which a writer waits for readers.
  private static let longLogSize: Int32 = 2_000

  /// Whether a small commit could make the log so long that it then waits for readers.
  var hasLongLog: Bool { logSizes.last >= Self.longLogSize - Self.usualLogSize }

  /// Makes this connection, which must hold the writers' lock when it commits, do the checkpoints.
  func takeOverCheckpoints() {
    sqlite3_wal_hook(
      handle,
      { context, _, _, pages in
        // unsafe: the hook runs only inside a call on this connection, which is therefore alive.
        if let context {
          Unmanaged<SQLiteConnection>.fromOpaque(context).takeUnretainedValue().didCommit(pages)
        }
        return SQLITE_OK
      }, Unmanaged.passUnretained(self).toOpaque())
  }

  private func didCommit(_ pages: Int32) {
    if pages <= logSizes.last { logSizes = (0, 0, 0) }
    let added = pages - logSizes.last
    logSizes.last = pages
    guard pages - logSizes.atCheckpoint >= Self.usualLogSize else { return }
    // A large commit need not wait for its checkpoint, unless readers have kept the log long before.
    owesCheckpoint = added >= Self.usualLogSize && pages - added < Self.longLogSize
    if !owesCheckpoint { checkpoint(mayWait: true) }
  }

  /// Folds the log into the file. All in it is durable, so a failure only leaves the work for later.
  func checkpoint(mayWait: Bool) {
    let pages = logSizes.last
    (logSizes.atCheckpoint, owesCheckpoint) = (pages, false)
    willCheckpoint()
    // A long read, such as a backup, must not hold up every save.
    let growth = max(Self.longLogSize / 2, logSizes.atWait / 4)
    guard mayWait, pages >= Self.longLogSize, pages - logSizes.atWait >= growth else {
      sqlite3_wal_checkpoint_v2(handle, nil, SQLITE_CHECKPOINT_PASSIVE, nil, nil)
      return
    }

    // A busy handler would wait for one slot of readers, which newer readers can keep taken.
    let end = ContinuousClock.now + .milliseconds(250)
    while sqlite3_wal_checkpoint_v2(handle, nil, SQLITE_CHECKPOINT_RESTART, nil, nil) == SQLITE_BUSY
    {
      guard .now < end else {
        logSizes.atWait = pages
        return
      }
      usleep(500)
      willCheckpoint()
    }
    logSizes = (0, 0, 0)
  }
}
