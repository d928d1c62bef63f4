import KeepsakeSQLite3

/// One connection's use of a file of a ``MemoryVolume``, and the calls through which SQLite makes it.
// unsafe: SQLite sets aside `size` bytes for each open file, passes them to every call until `xClose`,
// and lends each buffer for the length of a call.
final class MemoryFileHandle {
  /// What is kept in SQLite's memory for the file.
  private struct Record {
    let base: sqlite3_file
    let handle: Unmanaged<MemoryFileHandle>
  }

  static let size = MemoryLayout<Record>.stride

  private let file: MemoryFile
  private let volume: MemoryVolume
  /// A bit for each lock of the log's index that this has.
  private var locks: UInt32 = 0

  init(_ file: MemoryFile, on volume: MemoryVolume) {
    self.file = file
    self.volume = volume
  }

  /// Hands this to SQLite, which keeps it until it closes the file.
  func install(at place: UnsafeMutablePointer<sqlite3_file>) {
    let record = Record(base: sqlite3_file(pMethods: Self.methods), handle: .passRetained(self))
    UnsafeMutableRawPointer(place).storeBytes(of: record, as: Record.self)
  }

  private static func reference(at place: UnsafeMutablePointer<sqlite3_file>?)
    -> Unmanaged<MemoryFileHandle>?
  {
    UnsafeRawPointer(place)?.load(as: Record.self).handle
  }

  private static func at(_ place: UnsafeMutablePointer<sqlite3_file>?) -> MemoryFileHandle? {
    reference(at: place)?.takeUnretainedValue()
  }

  private func changeLocks(_ range: Range<Int>, flags: Int32) -> Int32 {
    if flags & SQLITE_SHM_UNLOCK != 0 {
      volume.index.unlock(range, held: &locks)
      return SQLITE_OK
    }
    let isExclusive = flags & SQLITE_SHM_EXCLUSIVE != 0
    return volume.index.lock(range, isExclusive: isExclusive, held: &locks)
      ? SQLITE_OK : SQLITE_BUSY
  }

  // unsafe: it is written once, and never freed.
  private nonisolated(unsafe) static let methods: UnsafePointer<sqlite3_io_methods> = {
    var methods = sqlite3_io_methods()
    methods.iVersion = 2
    addFileCalls(to: &methods)
    addLockingCalls(to: &methods)
    let pointer = UnsafeMutablePointer<sqlite3_io_methods>.allocate(capacity: 1)
    pointer.initialize(to: methods)
    return UnsafePointer(pointer)
  }()

  private static func addFileCalls(to methods: inout sqlite3_io_methods) {
    methods.xClose = { place in
      MemoryFileHandle.reference(at: place)?.release()
      return SQLITE_OK
    }
    methods.xRead = { place, start, count, offset in
      let buffer = UnsafeMutableRawBufferPointer(start: start, count: Int(count))
      return MemoryFileHandle.at(place)?.file.read(into: buffer, at: Int(offset)) == true
        ? SQLITE_OK : KEEPSAKE_IOERR_SHORT_READ
    }
    methods.xWrite = { place, start, count, offset in
      let buffer = UnsafeRawBufferPointer(start: start, count: Int(count))
      MemoryFileHandle.at(place)?.file.write(buffer, at: Int(offset))
      return SQLITE_OK
    }
    methods.xTruncate = { place, size in
      MemoryFileHandle.at(place)?.file.truncate(to: Int(size))
      return SQLITE_OK
    }
    methods.xFileSize = { place, size in
      size?.pointee = Int64(MemoryFileHandle.at(place)?.file.size ?? 0)
      return SQLITE_OK
    }
    methods.xSync = { _, _ in SQLITE_OK }
    methods.xFileControl = { _, _, _ in SQLITE_NOTFOUND }
    methods.xSectorSize = { _ in 4_096 }
    methods.xDeviceCharacteristics = { _ in SQLITE_IOCAP_POWERSAFE_OVERWRITE }
  }

  private static func addLockingCalls(to methods: inout sqlite3_io_methods) {
    // With a log, a connection asks for more than a shared lock only in order to delete the log.
    methods.xLock = { _, level in level == SQLITE_LOCK_SHARED ? SQLITE_OK : SQLITE_BUSY }
    methods.xUnlock = { _, _ in SQLITE_OK }
    methods.xCheckReservedLock = { _, isReserved in
      isReserved?.pointee = 0
      return SQLITE_OK
    }
    methods.xShmMap = { place, number, size, creates, region in
      region?.pointee = MemoryFileHandle.at(place)?.volume.index.region(
        Int(number), size: Int(size), creates: creates != 0)
      return SQLITE_OK
    }
    methods.xShmLock = { place, first, count, flags in
      MemoryFileHandle.at(place)?.changeLocks(Int(first)..<Int(first + count), flags: flags)
        ?? SQLITE_IOERR
    }
    methods.xShmBarrier = { MemoryFileHandle.at($0)?.volume.index.barrier() }
    methods.xShmUnmap = { place, _ in
      MemoryFileHandle.at(place)?.changeLocks(0..<Int(SQLITE_SHM_NLOCK), flags: SQLITE_SHM_UNLOCK)
        ?? SQLITE_IOERR
    }
  }
}
