import Foundation

/// The place of a store's file, and what every kind of file store does there.
struct StoreFile: Sendable {
  /// Tells a file from another that later takes its path.
  struct Identity: Equatable {
    let device: UInt64
    let inode: UInt64
  }

  /// What the file system says of a file.
  struct Status {
    let identity: Identity
    let size: Int
    let permissions: mode_t
    let owner: (user: uid_t, group: gid_t)
    fileprivate let modified: (seconds: Int, nanoseconds: Int)

    init(_ status: stat) {
      identity = Identity(
        device: UInt64(truncatingIfNeeded: status.st_dev), inode: UInt64(status.st_ino))
      size = Int(status.st_size)
      permissions = status.st_mode & 0o7777
      owner = (status.st_uid, status.st_gid)
      #if canImport(Darwin)
        let time = status.st_mtimespec
      #else
        let time = status.st_mtim
      #endif
      modified = (time.tv_sec, time.tv_nsec)
    }

    func hasSameContents(as other: Status?) -> Bool {
      other.map { identity == $0.identity && size == $0.size && modified == $0.modified } ?? false
    }

    /// Gives another file this one's owner or, if only that is allowed, its group.
    func passOwner(to descriptor: Int32) {
      if fchown(descriptor, owner.user, owner.group) != 0 {
        _ = fchown(descriptor, .max, owner.group)
      }
    }
  }

  /// The endings of every file that a store may have beside its own.
  static let sideSuffixes = logSuffixes + ["-new", "-lock"]
  /// Those that belong to one file, and would damage another that took its place.
  static let logSuffixes = ["-wal", "-shm", "-journal"]

  /// The absolute path with symbolic links followed, so that all stacks find the same side files.
  let path: String

  init(_ url: URL) throws {
    guard url.isFileURL else {
      throw StoreError(.accessDenied, path: url.absoluteString, detail: "not a file URL")
    }
    var path = url.absoluteURL.path
    // A link is followed even if its target does not exist yet.
    for _ in 0..<40 {
      let place = URL(fileURLWithPath: path, isDirectory: false)
      let folder = place.deletingLastPathComponent().resolvingSymlinksInPath()
      path = folder.appendingPathComponent(place.lastPathComponent, isDirectory: false).path
      // It fails for anything that is not a link.
      guard let target = try? FileManager.default.destinationOfSymbolicLink(atPath: path) else {
        break
      }
      path = target.hasPrefix("/") ? target : folder.path + "/" + target
    }
    self.path = path
  }

  var folder: String {
    URL(fileURLWithPath: path, isDirectory: false).deletingLastPathComponent().path
  }
  var lockPath: String { path + "-lock" }

  /// The file's status, or nil if there is none. It is never opened for this: closing a
  /// database outside SQLite would drop the process's locks on it.
  func status(suffix: String = "") throws -> Status? {
    var status = stat()
    guard stat(path + suffix, &status) == 0 else {
      if errno == ENOENT || errno == ENOTDIR { return nil }
      throw systemError()
    }
    guard status.st_mode & S_IFMT == S_IFREG else { throw error(.notAStore, "not a regular file") }
    return Status(status)
  }

  func status(of descriptor: Int32) throws -> Status {
    var status = stat()
    guard fstat(descriptor, &status) == 0 else { throw systemError() }
    return Status(status)
  }

  func checkIsStill(_ identity: Identity) throws {
    guard try status()?.identity == identity else { throw error(.missing) }
  }

  func createFolder() throws {
    do {
      try FileManager.default.createDirectory(atPath: folder, withIntermediateDirectories: true)
    } catch let failure {
      let code = ((failure as? CocoaError)?.underlying as? POSIXError)?.code.rawValue ?? EACCES
      let isInTheWay = code == EEXIST || code == ENOENT
      throw error(
        isInTheWay ? .accessDenied : .init(systemCode: code), "its folder cannot be created")
    }
  }

  func remove(suffixes: [String]) throws {
    for suffix in suffixes where unlink(path + suffix) != 0 && errno != ENOENT {
      throw systemError()
    }
  }

  /// Removes a temporary store, as far as that is possible.
  func discard() {
    for suffix in [""] + Self.sideSuffixes { unlink(path + suffix) }
  }

  func error(_ reason: StoreError.Reason, _ detail: String? = nil) -> StoreError {
    StoreError(reason, path: path, detail: detail)
  }

  /// The error for the system call that has just failed.
  func systemError(_ code: Int32 = errno) -> StoreError {
    error(StoreError.Reason(systemCode: code), String(cString: strerror(code)))
  }
}

extension StoreError.Reason {
  init(systemCode code: Int32) {
    self =
      switch code {
      case EACCES, EPERM, EROFS, ENOTDIR, EISDIR, ENAMETOOLONG, ELOOP: .accessDenied
      case ENOENT: .missing
      case ENOSPC, EDQUOT, EFBIG: .diskFull
      default: .inputOutput
      }
  }
}
