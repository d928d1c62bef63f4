import Foundation
import KeepsakeSQLite3

/// Keeps the write-ahead log short, for a connection that holds the writers' lock when it commits.
///
/// SQLite starts the log afresh only at a moment when no reader is using it. With overlapping readers
/// that moment never comes by itself, so a writer that finds the log long waits briefly for it. The
/// checkpoint after a large commit is put off, so that the commit is answered first.
// @unchecked: the writer calls `waitUntilIdle()` before it uses this or its connection again.
final class SQLiteCheckpointer: @unchecked Sendable {
  /// Sizes of the log, in pages.
  private struct LogSizes {
    var atCommit: Int32 = 0
    var atCheckpoint: Int32 = 0
    /// When the writer last waited for readers in vain.
    var atWait: Int32 = 0
  }

  /// The pages between checkpoints. Writing over a log is twice as quick to sync as adding to one,
  /// so it is started afresh sooner than SQLite's own 1,000.
  private static let usualLogSize: Int32 = 256
  /// The pages from which a writer waits for readers.
  private static let longLogSize: Int32 = 2_000

  private let connection: SQLiteConnection
  private let queue = DispatchQueue(label: "Keepsake.SQLiteCheckpointer")
  private var sizes = LogSizes()
  private var owesCheckpoint = false

  /// Takes over the connection's checkpoints. It must be closed before this is released.
  init(_ connection: SQLiteConnection) {
    self.connection = connection
    sqlite3_wal_hook(
      connection.handle,
      { context, _, _, pages in
        // unsafe: the hook runs only while the connection is open, and so while this is alive.
        if let context {
          Unmanaged<SQLiteCheckpointer>.fromOpaque(context).takeUnretainedValue().didCommit(pages)
        }
        return SQLITE_OK
      }, Unmanaged.passUnretained(self).toOpaque())
  }

  /// Releases the writers' lock: at once, or after making on another thread a checkpoint that is owed.
  func release(_ lock: FileLock?) {
    guard owesCheckpoint else {
      lock?.release()
      return
    }
    owesCheckpoint = false
    sizes.atCheckpoint = sizes.atCommit
    // unsafe: the lock is the queue's until this is done.
    nonisolated(unsafe) let lock = lock
    queue.async {
      self.checkpoint(SQLITE_CHECKPOINT_PASSIVE)
      lock?.release()
    }
  }

  /// Returns once no checkpoint is under way.
  func waitUntilIdle() { queue.sync {} }

  private func didCommit(_ pages: Int32) {
    if pages <= sizes.atCommit { sizes = LogSizes() }
    let before = sizes.atCommit
    sizes.atCommit = pages
    guard pages - sizes.atCheckpoint >= Self.usualLogSize else { return }
    // A large commit need not wait for its checkpoint, unless readers have kept the log long before.
    owesCheckpoint = pages - before >= Self.usualLogSize && before < Self.longLogSize
    if owesCheckpoint { return }
    sizes.atCheckpoint = pages
    // A long read, such as a backup, must not hold up every save.
    let growth = max(Self.longLogSize / 2, sizes.atWait / 4)
    if pages >= Self.longLogSize, pages - sizes.atWait >= growth {
      restartLog()
    } else {
      checkpoint(SQLITE_CHECKPOINT_PASSIVE)
    }
  }

  private func restartLog() {
    // A busy handler would wait for one slot of readers, which newer readers can keep taken.
    let end = ContinuousClock.now + .milliseconds(250)
    while checkpoint(SQLITE_CHECKPOINT_RESTART) == SQLITE_BUSY {
      guard .now < end else {
        sizes.atWait = sizes.atCommit
        return
      }
      usleep(500)
    }
    sizes = LogSizes()
  }

  /// Folds the log into the file. All in it is durable, so a failure only leaves the work for later.
  @discardableResult
  private func checkpoint(_ mode: Int32) -> Int32 {
    sqlite3_wal_checkpoint_v2(connection.handle, nil, mode, nil, nil)
  }
}
