import Synchronization

/// Lets one operation run at a time, first come, first served.
///
/// An actor alone would not do: it runs its jobs by priority, and lets others in at each `await`.
final class TurnQueue: Sendable {
  /// A place in the queue. It becomes true when the turn comes; make it false to give the place up.
  typealias Ticket = Promise<Bool>

  /// Nil while nobody has the turn.
  private let tickets = Locked<ArraySlice<Ticket>?>(nil)
  private let freeTurns = Atomic(0)

  var waitingCount: Int { tickets.withLock { $0?.count ?? 0 } }

  /// Takes the turn if it is free, and otherwise returns a place in the queue.
  func join() -> Ticket? {
    tickets.withLock { tickets in
      guard tickets != nil else {
        tickets = []
        return nil
      }
      let ticket = Ticket()
      tickets?.append(ticket)
      return ticket
    }
  }

  /// Waits for the turn, and returns false if the task is cancelled first. Otherwise `leave()` must
  /// follow.
  nonisolated(nonsending) func enter() async -> Bool {
    if Task.isCancelled { return false }
    guard let ticket = join() else {
      // A free turn suspends nothing, so a loop of operations would keep its thread from other tasks.
      if freeTurns.wrappingAdd(1, ordering: .relaxed).newValue.isMultiple(of: 256) {
        await Task.yield()
      }
      return true
    }
    return await withTaskCancellationHandler {
      await ticket.value()
    } onCancel: {
      ticket.fulfil(false)
    }
  }

  nonisolated(nonsending) func enterIgnoringCancellation() async {
    _ = await join()?.value()
  }

  /// Gives the turn to the next in the queue or, if there is none, keeps it and returns false.
  func handOver() -> Bool { passOn(orFree: false) }

  func leave() {
    _ = passOn(orFree: true)
  }

  private func passOn(orFree frees: Bool) -> Bool {
    while true {
      let next = tickets.withLock { tickets in
        let next = tickets?.popFirst()
        if next == nil && frees { tickets = nil }
        return next
      }
      guard let next else { return false }
      if next.fulfil(true) { return true }
    }
  }
}
