import Dispatch

/// The connections that read a store.
///
/// Opening and ending a transaction is half the cost of a small read, so one that is read again and
/// again is left open. That holds up checkpoints, so all are ended when a round ends: before this
/// stack writes, and otherwise within a few milliseconds.
// @unchecked: a snapshot is either in `idle`, under its lock, or lent to one reader.
final class SQLiteReaderPool: @unchecked Sendable {
  private struct State {
    /// Nil once closed.
    var idle: [SQLiteSnapshot]?
    var round = 0
    var hasTimer = false
  }

  private let state: Locked<State>
  private let open: (() throws -> SQLiteSnapshot)?
  /// Counts the idle connections of a pool that cannot grow.
  private let vacancies: DispatchSemaphore?
  /// A queue of its own gets a thread even when all of the cooperative pool is busy.
  private let timerQueue = DispatchQueue(label: "Keepsake.SQLiteReaderPool")

  /// Creates a pool that opens another connection whenever it has none idle.
  init(open: @escaping () throws -> SQLiteSnapshot) {
    (state, self.open, vacancies) = (Locked(State(idle: [])), open, nil)
  }

  /// Creates a pool of just these connections, for which readers may have to wait.
  init(_ snapshots: [SQLiteSnapshot]) {
    (state, open, vacancies) = (Locked(State(idle: snapshots)), nil, DispatchSemaphore(value: 0))
    for _ in snapshots { vacancies?.signal() }
  }

  /// Returns nil if the pool is closed, or if the caller would have to wait and may not.
  func take(mayWait: Bool = true) throws -> SQLiteSnapshot? {
    guard vacancies?.wait(timeout: mayWait ? .distantFuture : .now()) != .timedOut else {
      return nil
    }
    let (isOpen, snapshot) = state.withLock { state in
      let snapshot = state.idle?.popLast()
      snapshot?.round = state.round
      return (state.idle != nil, snapshot)
    }
    if !isOpen { vacancies?.signal() }
    return isOpen ? try snapshot ?? open?() : nil
  }

  func giveBack(_ snapshot: SQLiteSnapshot) {
    let staysOpen = snapshot.repeats >= 8 && snapshot.mark != nil
    if !staysOpen { snapshot.end() }
    let needsTimer = state.withLock { state in
      guard state.idle?.count ?? .max < 8 else { return false }
      state.idle?.append(snapshot)
      guard staysOpen else { return false }
      if snapshot.round != state.round { snapshot.end() }
      defer { state.hasTimer = true }
      return !state.hasTimer
    }
    vacancies?.signal()
    guard needsTimer else { return }
    timerQueue.asyncAfter(deadline: .now() + .milliseconds(4)) { [weak self] in
      self?.endRound(byTimer: true)
    }
  }

  /// Ends the transactions that have been left open, and has those in use ended when given back.
  func endRound(byTimer: Bool = false) {
    state.withLock { state in
      state.round += 1
      if byTimer { state.hasTimer = false }
      for snapshot in state.idle ?? [] {
        snapshot.end()
        // Reads that come far apart then seldom start a timer.
        snapshot.repeats = 0
      }
    }
  }

  func close() { state.withLock { $0.idle = nil } }
}
