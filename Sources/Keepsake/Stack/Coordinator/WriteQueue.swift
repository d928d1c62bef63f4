/// Runs a stack's writes one at a time, in order of arrival, where the store may block.
///
/// Each write has a task of its own, which has its caller's task-local values. In its turn it adds to
/// the open group, and then hands the turn to the next that is waiting, or else has the group committed.
actor WriteQueue {
  private let stack: StackResources
  private let choice: ExecutorChoice
  private let probe: (any StackProbe)?
  private let lockTimeout: Duration
  private let turns = TurnQueue()
  private var group: WriteGroup?
  private var knownHistory: WriteGroup.HistoryEnd?

  /// Since when every attempt has found another stack writing.
  private var lockedSince: ContinuousClock.Instant?

  init(_ stack: StackResources, description: StoreDescription, choice: ExecutorChoice) {
    self.stack = stack
    self.choice = choice
    probe = description.probe
    lockTimeout = description.lockTimeout
  }

  nonisolated var unownedExecutor: UnownedSerialExecutor { choice.executor }

  /// Runs `prepare` under the write lock and commits what it returns. Cancellation counts only until
  /// `prepare` has returned; after that, the outcome is the commit's.
  nonisolated(nonsending) func write<Value: Sendable>(
    callingOff callOff: @escaping @Sendable () -> Void,
    _ prepare: @escaping @Sendable (BaseState) throws -> (Write, Value)
  ) async -> Result<Value, any Error> {
    if Task.isCancelled { return .failure(CancellationError()) }
    let outcome = Promise<Result<Value, any Error>>()
    let job = WriteJob(
      prepare: { base in
        let (write, value) = try prepare(base)
        return (write, { outcome.fulfil(.success(value)) })
      }, callOff: callOff, fail: { outcome.fulfil(.failure($0)) })
    let ticket = turns.join()
    let task = Task(executorPreference: choice.preference) { await self.run(job, after: ticket) }
    return await withTaskCancellationHandler {
      await outcome.value()
    } onCancel: {
      task.cancel()
      // The executor may be held up by another write, so a job that is still waiting is answered here.
      if ticket?.fulfil(false) == true { job.fail(CancellationError()) }
    }
  }

  private func run(_ job: WriteJob, after ticket: TurnQueue.Ticket?) async {
    guard await ticket?.value() != false else { return }
    do {
      if group == nil { group = try await beginGroup(for: job) }
    } catch {
      turns.leave()
      return job.fail(error)
    }
    do {
      try group?.add(job, in: stack)
    } catch {
      return abandonGroup(because: error)
    }
    guard group?.room == 0 || !turns.handOver() else { return }
    // This task may be cancelled, which must not reach the others' commit.
    Task.detached(executorPreference: choice.preference, priority: Task.currentPriority) {
      await self.commitGroup()
    }
  }

  /// Takes the write lock, waiting for another stack or process without holding a thread.
  private func beginGroup(for job: WriteJob) async throws -> WriteGroup {
    var hasWaited = false
    while true {
      try Task.checkCancellation()
      do {
        return try tryToBeginGroup()
      } catch let error as StoreError where error.reason == .locked {
        let since = lockedSince ?? .now
        lockedSince = since
        if hasWaited && max(since, job.arrival).duration(to: .now) >= lockTimeout { throw error }
      }
      await StoreWorker.pauseBeforeRetrying()
      hasWaited = true
    }
  }

  private func tryToBeginGroup() throws -> WriteGroup {
    let transaction = try stack.store.beginTransaction()
    lockedSince = nil
    do {
      let room = stack.store.allowsGroups ? 1 + turns.waitingCount : 1
      return try WriteGroup(transaction, model: stack.model, room: room, known: knownHistory)
    } catch {
      transaction.finish()
      throw error
    }
  }

  private func commitGroup() async {
    guard let group else { return }
    do {
      if group.hasSaves { try await probe?.reach(.beforeCommit) }
      if !group.writes.isEmpty { try commit(group) }
    } catch {
      return abandonGroup(because: error)
    }
    group.transaction.finish()
    for write in group.writes {
      guard let changes = write.changes else { continue }
      stack.hub.post(.committed(write.rows, changes, RowSketch(write.rows)))
    }
    self.group = nil
    turns.leave()
    for answer in group.answers { answer() }
  }

  private func commit(_ group: WriteGroup) throws {
    try group.transaction.commit(nextID: stack.ids.withLock { $0.lowerBound })
    let saves = group.writes.compactMap { write in
      write.changes.map { CommitLog.Save($0, rows: write.rows) }
    }
    stack.log.record(saves, after: group.version)
    knownHistory = (group.version + 1, group.historyEnd)
  }

  private func abandonGroup(because error: any Error) {
    guard let group = group.take() else { return }
    for job in group.jobs { job.callOff() }
    group.transaction.finish()
    if (error as? StoreError)?.reason == .outcomeUnknown { stack.noteUnknownChange() }
    turns.leave()
    for job in group.jobs { job.fail(error) }
  }
}
