/// The part of a combined store's version that comes from the members that it only reads.
///
/// A save takes the version after its transaction's to mean that it has been committed. No lock keeps
/// others from committing to these members, so their part stands still while a transaction is open.
final class ReadOnlyVersions: Sendable {
  /// Names a stretch of time in which no transaction was open.
  typealias Interval = Int

  private struct State {
    /// The latest sum of the members' versions that has been given out.
    var sum = 0
    var isWriting = false
    var transactionCount = 0

    var idleInterval: Interval? { isWriting ? nil : transactionCount }
  }

  private let state = Locked(State())

  /// Nil while a transaction is open.
  var idleInterval: Interval? { state.withLock { $0.idleInterval } }

  /// Returns the part for a reader that has found `sum`. Readers begin one at a time.
  ///
  /// - Parameter interval: `idleInterval` as it was before the reader began.
  func forReader(finding sum: Int, since interval: Interval?) -> Int {
    state.withLock { state in
      if interval != nil, interval == state.idleInterval { state.sum = sum }
      return min(state.sum, sum)
    }
  }

  /// Returns the part for a transaction that has found `sum`. `endTransaction` must follow.
  func beginTransaction(finding sum: Int) -> Int {
    state.withLock { state in
      state.isWriting = true
      state.transactionCount += 1
      state.sum = max(state.sum, sum)
      return state.sum
    }
  }

  func endTransaction() {
    state.withLock { $0.isWriting = false }
  }
}
