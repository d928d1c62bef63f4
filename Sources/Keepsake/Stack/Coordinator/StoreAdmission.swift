/// Lets reads and writes at a store, and counts them, so that closing or suspending can wait for them.
final class StoreAdmission: Sendable {
  private struct State {
    /// Why new work is refused, if it is.
    var refusal: StoreError.Reason?
    var userCount = 0
  }

  private let state = Locked(State())
  private let idleGate = Gate()
  private let path: String?

  init(path: String?) {
    self.path = path
  }

  var isClosed: Bool { state.withLock { $0.refusal == .closed } }

  /// Throws if the store is closed or suspended. Otherwise `leave()` must follow.
  func enter() throws {
    try state.withLock { state in
      if let reason = state.refusal { throw StoreError(reason, path: path) }
      state.userCount += 1
    }
  }

  func leave() {
    let isAwaited = state.withLock { state in
      state.userCount -= 1
      return state.refusal != nil && state.userCount == 0
    }
    if isAwaited { idleGate.signal() }
  }

  /// Refuses new work for a reason or, with nil, admits it again. A closed store stays closed.
  func refuse(because reason: StoreError.Reason?) {
    state.withLock { if $0.refusal != .closed { $0.refusal = reason } }
  }

  nonisolated(nonsending) func waitUntilIdle() async {
    await idleGate.wait(ignoringCancellation: true) { state.withLock { $0.userCount == 0 } }
  }
}
