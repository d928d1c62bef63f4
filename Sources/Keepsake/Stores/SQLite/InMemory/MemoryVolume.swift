import Foundation
import KeepsakeSQLite3

/// A file system for SQLite (a VFS) that holds one database and its log, in memory.
///
/// SQLite's own databases in memory have no log, so their readers and their writer block each other.
/// Temporary files would take descriptors, and outlast a crash unless they were unlinked while open,
/// which Apple's SQLite does not allow.
// @unchecked: only SQLite changes `vfs`, under a lock of its own.
// unsafe: every connection and open file keeps this alive, and so `vfs`, its name and its way back here.
final class MemoryVolume: @unchecked Sendable {
  /// The name by which a connection asks for this volume.
  let name = "keepsake-\(UUID())"
  let index = MemoryLogIndex()
  private let database: MemoryFile
  private let log = MemoryFile()
  private let vfs = UnsafeMutablePointer<sqlite3_vfs>.allocate(capacity: 1)

  /// - Parameter database: The bytes of a database that is in WAL mode.
  init(database: [UInt8]) throws {
    self.database = MemoryFile(database)
    vfs.initialize(to: Self.template())
    vfs.pointee.zName = UnsafePointer(strdup(name))
    vfs.pointee.pAppData = Unmanaged.passUnretained(self).toOpaque()
    guard vfs.pointee.zName != nil, sqlite3_vfs_register(vfs, 0) == SQLITE_OK else {
      throw StoreError(.inputOutput, detail: "out of memory")
    }
  }

  deinit {
    sqlite3_vfs_unregister(vfs)
    free(UnsafeMutablePointer(mutating: vfs.pointee.zName))
    vfs.deallocate()
  }

  private static func volume(of vfs: UnsafeMutablePointer<sqlite3_vfs>?) -> MemoryVolume? {
    vfs?.pointee.pAppData.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
  }

  /// Any other file is a temporary one, such as for a large sort, and has one user.
  private func file(openedWith flags: Int32) -> MemoryFile {
    if flags & SQLITE_OPEN_MAIN_DB != 0 { return database }
    return flags & SQLITE_OPEN_WAL != 0 ? log : MemoryFile()
  }

  private static func template() -> sqlite3_vfs {
    var vfs = sqlite3_vfs()
    vfs.iVersion = 1
    vfs.szOsFile = Int32(MemoryFileHandle.size)
    vfs.mxPathname = 64
    vfs.xOpen = { vfs, _, place, flags, outFlags in
      guard let volume = MemoryVolume.volume(of: vfs), let place else { return SQLITE_CANTOPEN }
      MemoryFileHandle(volume.file(openedWith: flags), on: volume).install(at: place)
      outFlags?.pointee = flags
      return SQLITE_OK
    }
    // There is never a journal, and the database's header already says that there is a log.
    vfs.xAccess = { _, _, _, exists in
      exists?.pointee = 0
      return SQLITE_OK
    }
    // Only a connection that has locked all others out deletes the log, and none is allowed to.
    vfs.xDelete = { _, _, _ in SQLITE_IOERR }
    vfs.xFullPathname = { _, name, size, output in
      guard let name, let output, strlen(name) < size else { return SQLITE_CANTOPEN }
      strcpy(output, name)
      return SQLITE_OK
    }
    vfs.xGetLastError = { _, _, _ in 0 }
    vfs.xRandomness = { _, count, output in
      sqlite3_vfs_find(nil).flatMap { $0.pointee.xRandomness?($0, count, output) } ?? 0
    }
    vfs.xSleep = { _, time in sqlite3_vfs_find(nil).flatMap { $0.pointee.xSleep?($0, time) } ?? 0 }
    vfs.xCurrentTime = { _, days in
      sqlite3_vfs_find(nil).flatMap { $0.pointee.xCurrentTime?($0, days) } ?? SQLITE_ERROR
    }
    return vfs
  }
}
