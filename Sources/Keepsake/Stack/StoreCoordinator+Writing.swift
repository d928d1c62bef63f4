/// What one save or transaction writes.
struct Write: Sendable {
  let rows: [RowChange]
  /// Nil for housekeeping, such as a change to history itself, of which nobody is told.
  var changes: ChangeSet?
  var author: String?
  /// For rows that come from another store, the least ID that it has not used.
  var nextID: Int64?
}

/// A write that waits for its turn.
final class WriteJob: Sendable {
  /// Works out the write under the write lock, and returns a way to hand its caller the result.
  let prepare: @Sendable (Underlay) throws -> (Write, succeed: @Sendable () -> Void)
  let fail: @Sendable (any Error) -> Void
  /// When the job first found another process writing.
  let blockedSince = Locked<ContinuousClock.Instant?>(nil)

  init(
    prepare: @escaping @Sendable (Underlay) throws -> (Write, succeed: @Sendable () -> Void),
    fail: @escaping @Sendable (any Error) -> Void
  ) {
    (self.prepare, self.fail) = (prepare, fail)
  }
}

extension StoreCoordinator {
  /// Runs `prepare` under the write lock and commits what it returns. Cancellation counts only until
  /// `prepare` has returned; after that, the outcome is the commit's.
  ///
  /// - Parameter isSmall: Whether `prepare` is known to be brief, and the caller is off any actor.
  nonisolated(nonsending) func write<Result: Sendable>(
    isSmall: @autoclosure () -> Bool = false,
    _ prepare: @escaping @Sendable (Underlay) throws -> (Write, Result)
  ) async throws -> Result {
    let call = Locked<(outcome: Swift.Result<Result, any Error>?, isCancelled: Bool)>((nil, false))
    let gate = Gate()
    @Sendable func checkIsWanted() throws {
      if call.withLock({ $0.isCancelled }) { throw CancellationError() }
    }
    @Sendable func answer(_ outcome: Swift.Result<Result, any Error>) {
      call.withLock { $0.outcome = outcome }
      gate.signal()
    }
    let job = WriteJob { underlay in
      try checkIsWanted()
      let (write, result) = try prepare(underlay)
      try checkIsWanted()
      return (write, { answer(.success(result)) })
    } fail: {
      answer(.failure($0))
    }
    let isFirst = try submit(job)
    return try await withTaskCancellationHandler {
      if isFirst && !writeInPlace(job, if: isSmall) { await writeAlone(job) }
      while true {
        if let outcome = call.withLock({ $0.outcome }) { return try outcome.get() }
        await gate.wait(ignoringCancellation: true) { call.withLock { $0.outcome != nil } }
      }
    } onCancel: {
      call.withLock { $0.isCancelled = true }
      for job in takeJobs(where: { $0 === job }) { job.fail(CancellationError()) }
    }
  }

  /// Queues a job, and returns whether nobody is writing, so that the caller must start to.
  private nonisolated func submit(_ job: WriteJob) throws -> Bool {
    try state.withLock { state in
      guard !state.isClosed else { throw error(.closed) }
      state.inbox.append(job)
      defer { state.isWriting = true }
      return !state.isWriting
    }
  }

  /// Runs a lone write in its caller's task, which spares starting another. That task may be
  /// cancelled, so the jobs of others, and any waiting for a lock, are left to one that cannot.
  private func writeAlone(_ job: WriteJob) async {
    await attemptGroup { $0 === job }
    leaveTheRest()
  }

  /// Runs a lone write on its caller's thread, and returns true, if the last commit was so quick that
  /// handing this one to another thread and back would add much to it.
  private nonisolated func writeInPlace(_ job: WriteJob, if isSmall: () -> Bool) -> Bool {
    // With one core, no other save could queue up meanwhile to form a group.
    guard case .blocking(let executor) = choice, probe == nil, hasSeveralCores,
      state.withLock({ $0.commitsQuickly }), isSmall()
    else { return false }
    executor.runInPlace {
      assumeIsolated { coordinator in
        if case .staged(let group) = coordinator.stageGroup(of: { $0 === job }) {
          coordinator.commit(group)
        }
        coordinator.leaveTheRest()
      }
    }
    return true
  }

  private func leaveTheRest() {
    guard hasWork() else { return idleGate.signal() }
    Task.detached(executorPreference: choice.preference, operation: drain)
  }

  nonisolated func takeJobs(where shouldTake: (WriteJob) -> Bool) -> [WriteJob] {
    state.withLock { state in
      var taken: [WriteJob] = []
      state.inbox.removeAll { job in
        guard shouldTake(job) else { return false }
        taken.append(job)
        return true
      }
      return taken
    }
  }

  @Sendable private func drain() async {
    while hasWork() {
      if await !attemptGroup(of: { _ in true }) { await StoreWorker.pauseBeforeRetrying() }
    }
    idleGate.signal()
  }

  private func hasWork() -> Bool {
    state.withLock { state in
      state.isWriting = !state.inbox.isEmpty
      return state.isWriting
    }
  }

  /// Returns false if another stack has the write lock.
  @discardableResult
  private func attemptGroup(of isMember: (WriteJob) -> Bool) async -> Bool {
    switch stageGroup(of: isMember) {
    case .locked: return false
    case .failed: return true
    case .staged(let group):
      do {
        if group.hasSaves { try await probe?.reach(.beforeCommit) }
        commit(group)
      } catch {
        abandon(group, because: error)
      }
      return true
    }
  }
}
