import Keepsake

/// Holds one save at a chosen stage, so that a test can force a race by ordering alone.
///
/// Releasing the last reference to a pause lets the save go, so a test that throws does not hang.
///
/// ```swift
/// let pause = spy.pauseNextSave()
/// let save = Task { try await context.save() }
/// try await pause.waitUntilReached()
/// try await container.delete(Note.all)  // Overtakes the save.
/// pause.release()
/// ```
public final class SavePause: Sendable {
  /// Where a save can be held.
  public enum Stage: Sendable, CaseIterable {
    /// Before it takes any lock, so that other saves can overtake it. A child context's save to its
    /// parent has only this stage.
    case beforeWriting
    /// Written but not committed. The write lock is held, so other saves queue up behind it.
    case beforeCommit
    /// Committed and announced to observers, but not yet returned.
    case afterCommit

    var point: SavePoint {
      switch self {
      case .beforeWriting: .beforeWriting
      case .beforeCommit: .beforeCommit
      case .afterCommit: .afterCommit
      }
    }
  }

  /// The side of the pause that the stack holds.
  final class Hold: Sendable {
    fileprivate let state = Locked((isReached: false, isReleased: false))
    fileprivate let gate = Gate()

    func wait(ignoringCancellation: Bool) async {
      state.withLock { $0.isReached = true }
      gate.signal()
      await gate.wait(ignoringCancellation: ignoringCancellation) {
        state.withLock { $0.isReleased }
      }
    }
  }

  let hold = Hold()

  deinit {
    release()
  }

  /// Returns once a save is being held, and throws if none arrives in time.
  public nonisolated(nonsending) func waitUntilReached(within timeout: Duration = .testTimeout)
    async throws
  {
    try await Deadline(timeout, for: "a save to reach the pause").run { [hold] in
      await hold.gate.wait { hold.state.withLock { $0.isReached } }
      try Task.checkCancellation()
    }
  }

  /// Lets the save go on.
  public func release() {
    hold.state.withLock { $0.isReleased = true }
    hold.gate.signal()
  }
}
