#if os(Linux)
  import Foundation
  import Keepsake
  import KeepsakeSQLite3
  import Testing

  /// Makes this process's SQLite behave as Apple's is documented to.
  ///
  /// - Every connection starts with `SQLITE_FCNTL_PERSIST_WAL` on.
  /// - A file that is unlinked or renamed while it is open can no longer be read or written.
  ///
  /// Setting `KEEPSAKE_TEST_APPLE_RULES` does this for a whole run of the tests.
  // unsafe: each function that is given to SQLite has the type of the one that it replaces.
  enum AppleRules {
    /// The name under which each descriptor was opened.
    private static let names = Locked<[Int32: String]>([:])
    private static let lost = Locked<[String]>([])

    /// Whether the rules apply to this whole run.
    static var areAskedFor: Bool { getenv("KEEPSAKE_TEST_APPLE_RULES") != nil }

    /// The names of the files that SQLite still had open when they were unlinked or renamed.
    static var filesLostWhileOpen: [String] {
      lost.withLock { $0 } + names.withLock { $0 }.keys.compactMap(lostName)
    }

    /// It lasts as long as the process, and must come before any database is opened.
    static func imitate() {
      let keepLog: @convention(c) (OpaquePointer?) -> Int32 = { connection in
        var isOn: Int32 = 1
        sqlite3_file_control(connection, "main", SQLITE_FCNTL_PERSIST_WAL, &isOn)
        return SQLITE_OK
      }
      sqlite3_auto_extension(unsafeBitCast(keepLog, to: (@convention(c) () -> Void).self))

      let opens: @convention(c) (UnsafePointer<CChar>, Int32, Int32) -> Int32 = {
        AppleRules.openWatching($0, flags: $1, mode: mode_t($2))
      }
      let closes: @convention(c) (Int32) -> Int32 = { AppleRules.closeWatched($0) }
      typealias Transfer = @convention(c) (Int32, UnsafeMutableRawPointer?, Int, off_t) -> Int
      let reads: Transfer = { AppleRules.refuses($0) ? -1 : pread($0, $1, $2, $3) }
      let writes: Transfer = { AppleRules.refuses($0) ? -1 : pwrite($0, $1, $2, $3) }
      replace(["open"], with: opens)
      replace(["close"], with: closes)
      replace(["pread", "pread64"], with: reads)
      replace(["pwrite", "pwrite64"], with: writes)
    }

    private static func replace<Function>(_ calls: [String], with function: Function) {
      let vfs = sqlite3_vfs_find(nil)
      for call in calls {
        _ = vfs?.pointee.xSetSystemCall(
          vfs, call, unsafeBitCast(function, to: sqlite3_syscall_ptr.self))
      }
    }

    private static func openWatching(_ path: UnsafePointer<CChar>, flags: Int32, mode: mode_t)
      -> Int32
    {
      let name = lastPart(of: String(cString: path))
      let descriptor = open(path, flags, mode)
      // SQLite itself unlinks its temporary files and its shared memory while they are open.
      if descriptor >= 0, !name.hasPrefix("etilqs_"), !name.hasSuffix("-shm") {
        names.withLock { $0[descriptor] = name }
      }
      return descriptor
    }

    private static func closeWatched(_ descriptor: Int32) -> Int32 {
      if let name = lostName(of: descriptor) { lost.withLock { $0.append(name) } }
      names.withLock { $0[descriptor] = nil }
      return close(descriptor)
    }

    private static func refuses(_ descriptor: Int32) -> Bool {
      guard lostName(of: descriptor) != nil else { return false }
      errno = EBADF
      return true
    }

    private static func lostName(of descriptor: Int32) -> String? {
      guard let name = names.withLock({ $0[descriptor] }) else { return nil }
      var path = [UInt8](repeating: 0, count: 1_024)
      let count = readlink("/proc/self/fd/\(descriptor)", &path, path.count)
      let now = lastPart(of: String(decoding: path.prefix(max(count, 0)), as: UTF8.self))
      return now == name ? nil : name
    }

    private static func lastPart(of path: String) -> String {
      path.utf8.lastIndex(of: UInt8(ascii: "/")).map { String(path[$0...].dropFirst()) } ?? path
    }
  }

  /// Swift Testing has no hook that runs before every test, so the loader calls this.
  @section(".init_array") @used
  let imitateAppleRulesIfAsked: @convention(c) () -> Void = {
    if AppleRules.areAskedFor { AppleRules.imitate() }
  }
#endif
