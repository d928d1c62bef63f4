/// A value that one task waits for, and that the first to try supplies.
final class Promise<Value: Sendable>: Sendable {
  private enum State {
    case open
    case awaited(CheckedContinuation<Value, Never>)
    case fulfilled(Value)
  }

  private let state = Locked(State.open)

  /// Supplies the value, and returns false if there is one already.
  @discardableResult
  func fulfil(_ value: Value) -> Bool {
    let old = state.withLock { state in
      let old = state
      if case .fulfilled = old { return old }
      state = .fulfilled(value)
      return old
    }
    if case .fulfilled = old { return false }
    if case .awaited(let continuation) = old { continuation.resume(returning: value) }
    return true
  }

  /// Waits for the value. It ignores cancellation.
  nonisolated(nonsending) func value() async -> Value {
    if case .fulfilled(let value) = state.withLock({ $0 }) { return value }
    return await withCheckedContinuation { continuation in
      state.withLock { state in
        guard case .fulfilled(let value) = state else {
          state = .awaited(continuation)
          return
        }
        continuation.resume(returning: value)
      }
    }
  }
}
