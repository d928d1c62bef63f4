#if os(Linux)
  import Foundation
  import Keepsake

  /// What the kernel says of the locks on files, whether they are `flock`'s or SQLite's.
  enum SystemLocks {
    /// The files, among these, on which this process has a lock.
    static func held(among urls: [URL]) throws -> [String] {
      let locked = try lockedInodes()
      return urls.filter { url in
        var status = stat()
        return stat(url.path, &status) == 0 && locked.contains("\(status.st_ino)")
      }.map(\.lastPathComponent)
    }

    /// Each descriptor lists its own locks. The system's whole list can skip some while it changes.
    private static func lockedInodes() throws -> Set<String> {
      var inodes: Set<String> = []
      for descriptor in try FileManager.default.contentsOfDirectory(atPath: "/proc/self/fdinfo") {
        // Other tests open and close files meanwhile.
        let file = FileHandle(forReadingAtPath: "/proc/self/fdinfo/\(descriptor)")
        guard let data = try? file?.readToEnd() else { continue }
        for line in String(decoding: data, as: UTF8.self).split(separator: "\n")
        where line.hasPrefix("lock:") {
          // The line ends with device:inode, and the first and last byte.
          let place = line.split(separator: " ").dropLast(2).last
          if let inode = place?.split(separator: ":").last { inodes.insert(String(inode)) }
        }
      }
      return inodes
    }
  }
#endif
