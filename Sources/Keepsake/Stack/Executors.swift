/// Lends its executor to an actor that chooses one at run time: the default, or a blocking one.
enum ExecutorChoice: Sendable {
  actor DefaultActor {}

  case main
  case cooperative(DefaultActor = DefaultActor())
  case blocking(BlockingExecutor = BlockingExecutor())

  /// Where a task should start that will at once enter the actor, to spare a change of thread.
  var preference: (any TaskExecutor)? {
    if case .blocking(let executor) = self { executor } else { nil }
  }

  var executor: UnownedSerialExecutor {
    switch self {
    case .main: MainActor.sharedUnownedExecutor
    case .cooperative(let actor): actor.unownedExecutor
    case .blocking(let executor): executor.asUnownedSerialExecutor()
    }
  }
}

/// Runs work on a store that has no coordinator yet, such as opening or destroying it.
actor StoreWorker {
  let choice: ExecutorChoice

  init(blocks: Bool) {
    choice = blocks ? .blocking() : .cooperative()
  }

  nonisolated var unownedExecutor: UnownedSerialExecutor { choice.executor }

  /// Runs `work`, again and again while it finds the store locked, for up to `timeout`.
  func run<Result: Sendable>(
    retryingFor timeout: Duration = .zero, _ work: @Sendable () throws -> Result
  ) async throws -> Result {
    let start = ContinuousClock.now
    while true {
      try Task.checkCancellation()
      do {
        return try work()
      } catch let error as StoreError
        where error.reason == .locked && start.duration(to: .now) < timeout
      {
        await Self.pauseBeforeRetrying()
      }
    }
  }

  /// The pause varies, so that two waiters do not keep colliding.
  static func pauseBeforeRetrying() async {
    // It throws only on cancellation, which is the caller's to notice.
    try? await Task.sleep(for: .microseconds(Int.random(in: 300...1_500)))
  }
}
