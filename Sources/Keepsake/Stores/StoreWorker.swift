/// Runs work on a store outside any context, such as opening, copying or a live query's read.
actor StoreWorker {
  let choice: ExecutorChoice

  /// - Parameter blocks: Whether the work may wait for a disk or a network.
  init(blocks: Bool) {
    choice = ExecutorChoice(blocks: blocks)
  }

  nonisolated var unownedExecutor: UnownedSerialExecutor { choice.executor }

  /// Runs `work`, again and again while it finds the store locked, for up to `timeout`.
  nonisolated(nonsending) func run<Value: Sendable>(
    retryingFor timeout: Duration = .zero, _ work: @Sendable () throws -> Value
  ) async throws -> Value {
    try await outcome(retryingFor: timeout, of: work).get()
  }

  private func outcome<Value: Sendable>(
    retryingFor timeout: Duration, of work: @Sendable () throws -> Value
  ) async -> Result<Value, any Error> {
    let start = ContinuousClock.now
    while !Task.isCancelled {
      let result = Result(catching: work)
      guard case .failure(let error as StoreError) = result, error.reason == .locked,
        start.duration(to: .now) < timeout
      else { return result }
      await Self.pauseBeforeRetrying()
    }
    return .failure(CancellationError())
  }

  /// The pause varies, so that two waiters do not keep colliding.
  static nonisolated(nonsending) func pauseBeforeRetrying() async {
    // It throws only on cancellation, which is the caller's to notice.
    try? await Task.sleep(for: .microseconds(Int.random(in: 300...1_500)))
  }
}
