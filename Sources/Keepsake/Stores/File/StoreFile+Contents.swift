import Foundation

/// Reading and replacing a whole file.
extension StoreFile {
  /// The bytes with which every SQLite database starts.
  static let databaseMagic = Array("SQLite format 3\0".utf8)

  /// Returns the file's bytes, or the first `limit` of them, and its status when they were read.
  ///
  /// Of a SQLite database it returns only the header.
  func read(limit: Int = .max) throws -> (bytes: [UInt8], status: Status) {
    if let header = try databaseHeader() { return header }
    let descriptor = open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { throw systemError() }
    defer { close(descriptor) }
    let status = try status(of: descriptor)
    let size = min(status.size, limit)
    // unsafe: no read goes past `size`, and `count` covers only what has been read.
    let bytes = try [UInt8](unsafeUninitializedCapacity: size) { buffer, count in
      while count < size, let start = buffer.baseAddress {
        let length = pread(descriptor, start + count, size - count, off_t(count))
        if length == 0 { return }
        if length > 0 { count += length } else if errno != EINTR { throw systemError() }
      }
    }
    return (bytes, status)
  }

  /// Returns the header if the file is a database, or is empty and so may be about to become one.
  /// Opening and closing such a file outside SQLite would drop this process's locks on it.
  func databaseHeader() throws -> (bytes: [UInt8], status: Status)? {
    guard let status = try status() else { throw systemError(ENOENT) }
    guard status.size > 0 else { return ([], status) }
    // SQLite cannot have the file open if the name of its journal would be over 512 bytes long.
    guard (path + "-journal").utf8.count <= 512 else { return nil }
    let bytes = try SQLiteFile(self).header()
    return bytes.starts(with: Self.databaseMagic) ? (bytes, status) : nil
  }

  /// Writes all of some bytes to an open file.
  func write(_ bytes: [UInt8], to descriptor: Int32, at offset: Int = 0) throws {
    // unsafe: each write stays within the buffer, which is lent for the whole loop.
    try bytes.withUnsafeBytes { buffer in
      var count = 0
      while count < buffer.count, let start = buffer.baseAddress {
        let length = pwrite(
          descriptor, start + count, min(buffer.count - count, 1 << 30), off_t(offset + count))
        if length >= 0 { count += length } else if errno != EINTR { throw systemError() }
      }
    }
  }

  /// Writes a new file beside this one, with the suffix `-new`.
  ///
  /// - Parameters:
  ///   - old: The file that it is to replace, whose owner and permissions it takes.
  ///   - permissions: Those for a file that replaces none.
  func writeNew(_ bytes: [UInt8], like old: Status?, permissions: mode_t) throws -> Status {
    try remove(suffixes: ["-new"])
    let descriptor = open(path + "-new", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
    guard descriptor >= 0 else { throw systemError() }
    defer { close(descriptor) }
    do {
      try write(bytes, to: descriptor)
      // The system's own stamp moves only every few milliseconds, and inodes are reused at once,
      // so a reader could take two versions of one size for the same.
      var now = timespec()
      clock_gettime(CLOCK_REALTIME, &now)
      futimens(descriptor, [now, now])
      old?.passOwner(to: descriptor)
      guard fchmod(descriptor, old?.permissions ?? permissions) == 0, Self.sync(descriptor) else {
        throw systemError()
      }
      return try status(of: descriptor)
    } catch {
      unlink(path + "-new")
      throw error
    }
  }

  /// Moves a finished file into this one's place. `syncFolder()` makes that durable.
  func replace(withFileAt source: String) throws {
    guard rename(source, path) != 0 else { return }
    let failure = systemError()
    unlink(source)
    throw failure
  }

  func syncFolder() throws {
    let descriptor = open(folder, O_RDONLY | O_CLOEXEC)
    defer { if descriptor >= 0 { close(descriptor) } }
    guard descriptor >= 0, Self.sync(descriptor) else {
      throw error(.outcomeUnknown, systemError().detail)
    }
  }

  /// Puts what has been written on the disk itself, and returns false, with `errno` set, if it cannot.
  static func sync(_ descriptor: Int32) -> Bool {
    #if canImport(Darwin)
      // There, fsync leaves the data in the drive's cache.
      if fcntl(descriptor, F_FULLFSYNC) == 0 { return true }
      // Not every file system can do better, but any other error is a failure of the disk.
      guard [ENOTSUP, ENOTTY, EINVAL].contains(errno) else { return false }
    #endif
    return fsync(descriptor) == 0
  }

  /// Gives a finished file this name, and returns false, having removed it, if the name is taken.
  func create(fromFileAt source: String) throws -> Bool {
    // Unlike renaming, linking cannot replace a store that has just appeared.
    let isLinked = link(source, path) == 0
    guard isLinked || errno == EEXIST else {
      // Some file systems have no hard links.
      try replace(withFileAt: source)
      return true
    }
    unlink(source)
    return isLinked
  }

  /// The logs that an earlier store has left here, which would be taken for those of a new one.
  func orphanedLogs() throws -> [String] {
    // Looking for them first means that they cannot be those of a store that has just appeared.
    let found = try Self.logSuffixes.filter { try status(suffix: $0) != nil }
    return try status() == nil ? found : []
  }

  /// Returns the kind of store that starts with these bytes, if any does.
  static func kind(startingWith bytes: [UInt8]) -> StoreKind? {
    if bytes.starts(with: BinaryCodec.magic) { return .binary }
    if bytes.starts(with: databaseMagic) {
      return bytes.dropFirst(68).starts(with: "Keep".utf8) ? .sqlite : nil
    }
    return XMLProlog(bytes).rootName == XMLCodec.rootName ? .xml : nil
  }
}
