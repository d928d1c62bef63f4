import Foundation

#if os(macOS) || os(Linux)
  extension Process {
    /// Waits until the tests that run alongside hold few enough files for `run()` to be safe.
    ///
    /// On Linux `run()` lists the open descriptors, and can read past the end of its buffer once some
    /// 1,300 of them fill it.
    package static func waitForRoomToLaunch() async throws {
      while try FileManager.default.contentsOfDirectory(atPath: "/dev/fd").count > 1_000 {
        try await Task.sleep(for: .seconds(1))
      }
    }
  }
#endif
