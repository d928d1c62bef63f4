import Foundation

#if os(macOS) || os(Linux)
  extension Process {
    /// Runs the process, and returns its exit status.
    package func runToEnd() async throws -> Int32 {
      try await Self.waitForRoomToLaunch()
      return try await withCheckedThrowingContinuation { continuation in
        terminationHandler = { continuation.resume(returning: $0.terminationStatus) }
        do { try run() } catch { continuation.resume(throwing: error) }
      }
    }

    /// Waits until the tests that run alongside hold few enough files for `run()` to be safe.
    ///
    /// On Linux `run()` lists the open descriptors, and can read past the end of its buffer once some
    /// 1,300 of them fill it.
    private static func waitForRoomToLaunch() async throws {
      while try FileManager.default.contentsOfDirectory(atPath: "/dev/fd").count > 1_000 {
        try await Task.sleep(for: .seconds(1))
      }
    }
  }
#endif
