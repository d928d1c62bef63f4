import Keepsake

/// Something that a test waited for did not happen.
public struct WaitError: KeepsakeError, Equatable {
  /// What was awaited, and what happened instead.
  public let description: String
}

extension Duration {
  /// How long the testing library waits before it gives up. A passing test never waits this out.
  public static var testTimeout: Duration { .seconds(30) }
}

/// The time that a call may spend waiting.
struct Deadline {
  private let start = ContinuousClock.now
  private let timeout: Duration
  private let event: String

  init(_ timeout: Duration, for event: String) {
    self.timeout = timeout
    self.event = event
  }

  var error: WaitError { WaitError(description: "Waited \(timeout) for \(event).") }
  var hasPassed: Bool { start.duration(to: .now) > timeout }

  /// Runs `work`, which must end when cancelled, and throws if the time runs out.
  nonisolated(nonsending) func run<Result: Sendable>(
    _ work: @escaping @Sendable () async throws -> Result
  ) async throws
    -> Result
  {
    try await offActor { try await race(work) }
  }

  private func race<Result: Sendable>(_ work: @escaping @Sendable () async throws -> Result)
    async throws -> Result
  {
    try await withThrowingTaskGroup { group in
      group.addTask(operation: work)
      group.addTask {
        // In a busy test run, every task waits long for its turn. Sleeping in steps makes the timer
        // wait just as often, so that the time that work was kept waiting does not count against it.
        var remaining = timeout
        while remaining > .zero {
          let step = min(remaining, .milliseconds(100))
          try await Task.sleep(for: step)
          remaining -= step
        }
        throw error
      }
      defer { group.cancelAll() }
      guard let result = try await group.next(), !Task.isCancelled else {
        throw CancellationError()
      }
      return result
    }
  }
}

extension LiveQuery.Iterator {
  /// Returns the next result, and throws a ``WaitError`` rather than hang if none comes.
  ///
  /// The iterator can still be used after the time has run out.
  public nonisolated(nonsending) mutating func nextValue(within timeout: Duration = .testTimeout)
    async throws -> Element
  {
    try await nextValue(by: Deadline(timeout, for: "a live query's result to change"))
  }

  /// Returns the first of the coming results that passes a test, skipping those before it.
  public nonisolated(nonsending) mutating func nextValue(
    within timeout: Duration = .testTimeout, where isWanted: (Element) throws -> Bool
  ) async throws -> Element {
    let deadline = Deadline(timeout, for: "a live query's result to pass the test")
    while true {
      let element = try await nextValue(by: deadline)
      if try isWanted(element) { return element }
      if deadline.hasPassed { throw deadline.error }
    }
  }

  /// Returns the next result if this stack's changes so far have made one, and otherwise nil at once.
  ///
  /// Use it to show that a change delivers nothing.
  public nonisolated(nonsending) mutating func availableValue() async throws -> Element? {
    try await next { _ in false }
  }

  private nonisolated(nonsending) mutating func nextValue(by deadline: Deadline) async throws
    -> Element
  {
    let element = try await next { wait in try await deadline.run { await wait.run() } }
    return try unwrap(element, of: "live query")
  }
}

extension ChangeStream.Iterator {
  /// Returns the next change set, and throws a ``WaitError`` rather than hang if none comes.
  ///
  /// The iterator can still be used after the time has run out.
  public nonisolated(nonsending) mutating func nextValue(within timeout: Duration = .testTimeout)
    async throws -> ChangeSet
  {
    let deadline = Deadline(timeout, for: "a change")
    let changes = try await next { wait in try await deadline.run { await wait.run() } }
    return try unwrap(changes, of: "stream of changes")
  }

  /// Returns the next change set if one has arrived, and otherwise nil at once.
  public nonisolated(nonsending) mutating func availableValue() async -> ChangeSet? {
    await next { _ in false }
  }
}

private func unwrap<Element>(_ element: Element?, of sequence: String) throws -> Element {
  if let element { return element }
  try Task.checkCancellation()
  throw WaitError(description: "The \(sequence) has ended.")
}

extension ChangeStream {
  fileprivate nonisolated(nonsending) func collect(
    during action: nonisolated(nonsending) () async throws -> Void
  ) async rethrows -> [ChangeSet] {
    do {
      try await action()
    } catch {
      // The compiler may have left the action's own error on another executor, and any `await` comes back.
      await Task.yield()
      throw error
    }
    return takeBuffered()
  }
}

extension ObjectContext {
  /// Runs an action, and returns the changes of each save that this context made meanwhile.
  public nonisolated(nonsending) func saves(
    during action: nonisolated(nonsending) () async throws -> Void
  ) async rethrows -> [ChangeSet] {
    try await saves().collect(during: action)
  }
}

extension PersistentContainer {
  /// Runs an action, and returns the changes of each save that reached the store meanwhile.
  public nonisolated(nonsending) func saves(
    during action: nonisolated(nonsending) () async throws -> Void
  ) async rethrows -> [ChangeSet] {
    try await saves().collect(during: action)
  }

  /// Returns once every change that this stack has made so far has been delivered.
  ///
  /// The main graph and each `LiveResults` are then current, and each loop that another task has
  /// begun over a live query or a stream of changes has dealt with all there is, and waits for more.
  public nonisolated(nonsending) func waitForDelivery(within timeout: Duration = .testTimeout)
    async throws
  {
    let caller = TaskIdentity.current
    try await Deadline(timeout, for: "every observing loop to ask for its next value").run {
      try await self.waitUntilChangesAreDelivered(apartFrom: caller)
    }
  }
}
