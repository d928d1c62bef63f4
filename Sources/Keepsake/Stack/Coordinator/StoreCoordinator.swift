import Synchronization

/// The one way to a stack's store. It runs writes one at a time, and hands each read a snapshot that
/// is ordered against them.
///
/// Writes that queue up share one transaction and one sync. Reads never wait for it.
public actor StoreCoordinator {
  private enum Phase { case open, suspended, closed }

  /// The description from which the store was opened.
  public nonisolated let storeDescription: StoreDescription

  nonisolated let stack: StackResources
  nonisolated let probe: (any StackProbe)?
  nonisolated let editingContexts = EditingContexts()
  private nonisolated let admission: StoreAdmission
  private nonisolated let writes: WriteQueue
  private nonisolated let choice: ExecutorChoice
  private nonisolated let counter = Atomic(0)

  /// Keeps suspending, resuming and closing in the order in which they were asked for.
  private nonisolated let phaseChanges = TurnQueue()
  private var phase = Phase.open

  init(_ stack: StackResources, description: StoreDescription, choice: ExecutorChoice) {
    self.stack = stack
    self.choice = choice
    storeDescription = description
    probe = description.probe
    admission = StoreAdmission(path: description.url?.path)
    writes = WriteQueue(stack, description: description, choice: choice)
  }

  deinit {
    if phase != .closed { stack.store.close() }
    stack.hub.post(.closed)
  }

  /// The stack's model.
  public nonisolated var model: ObjectModel { stack.model }

  /// A thread of its own for a store that blocks, and otherwise the default executor.
  public nonisolated var unownedExecutor: UnownedSerialExecutor { choice.executor }

  nonisolated var hub: ChangeHub { stack.hub }

  /// Returns a number that this stack has not used before.
  nonisolated func makeNumber() -> Int { counter.add(1, ordering: .relaxed).newValue }

  nonisolated func checkIsOpen() throws {
    if admission.isClosed { throw StoreError(.closed, path: storeDescription.url?.path) }
  }

  /// Returns the committed state. `endReading` must follow.
  nonisolated func beginReading() throws -> BaseState {
    try admission.enter()
    do {
      let era = stack.log.era
      let base = BaseState(try stack.store.beginReading(), log: stack.log, era: era)
      guard let probe else { return base }
      return base.reading(through: ProbedRows(source: base.store, probe: probe))
    } catch {
      admission.leave()
      throw error
    }
  }

  nonisolated func endReading(_ reader: any StoreReader) {
    reader.finish()
    admission.leave()
  }

  /// Runs `prepare` under the write lock and commits what it returns. Every write comes here.
  ///
  /// - Parameter callOff: Is called if the write fails after `prepare` may have run.
  nonisolated(nonsending) func write<Value: Sendable>(
    callingOff callOff: @escaping @Sendable () -> Void = {},
    _ prepare: @escaping @Sendable (BaseState) throws -> (Write, Value)
  ) async throws -> Value {
    try admission.enter()
    defer { admission.leave() }
    return try await writes.write(callingOff: callOff, prepare).get()
  }

  /// Refuses new work, lets the reads and writes that have been accepted finish, and closes the store.
  nonisolated(nonsending) func close() async {
    admission.refuse(because: .closed)
    await phaseChanges.enterIgnoringCancellation()
    await leaveOpenPhase(for: .closed)
  }

  /// Does the same, but has the store only let go of its locks.
  nonisolated(nonsending) func suspend() async {
    await phaseChanges.enterIgnoringCancellation()
    admission.refuse(because: .suspended)
    await leaveOpenPhase(for: .suspended)
  }

  nonisolated(nonsending) func resume() async throws {
    await phaseChanges.enterIgnoringCancellation()
    try await reopen().get()
  }

  private func leaveOpenPhase(for next: Phase) async {
    defer { phaseChanges.leave() }
    await admission.waitUntilIdle()
    guard phase != .closed, phase != next else { return }
    phase = next
    guard next == .closed else { return stack.store.suspend() }
    stack.store.close()
    hub.post(.closed)
  }

  private func reopen() async -> Result<Void, any Error> {
    defer { phaseChanges.leave() }
    return await Result {
      try checkIsOpen()
      guard phase == .suspended else { return }
      try await StoreWorker(blocks: storeDescription.blocks).run(
        retryingFor: storeDescription.lockTimeout, stack.store.resume)
      phase = .open
      stack.log.beginEra()
      admission.refuse(because: nil)
      hub.post(.resumed)
    }
  }

  nonisolated func subscribe(_ subscriber: any Subscriber) -> ChangeHub.Subscription {
    let (subscription, startsPolling) = hub.subscribe(subscriber)
    guard startsPolling, storeDescription.blocks else { return subscription }
    // The task must not keep a stack alive that its program has dropped.
    Task.detached { [weak self] in
      repeat { try await Task.sleep(for: .milliseconds(200)) } while await self?.poll() == true
    }
    return subscription
  }

  /// Tells observers if another stack has written, and returns whether to go on asking.
  private func poll() -> Bool {
    guard phase != .closed, hub.continuesPolling() else { return false }
    guard phase == .open else { return true }
    do {
      guard let hasChanged = try stack.store.pollForOtherWriters() else { return false }
      if hasChanged { stack.noteUnknownChange() }
    } catch {
      // Observers will read again, and meet the error themselves if it lasts.
      stack.noteUnknownChange()
    }
    return true
  }
}

extension StoreCoordinator: IDAuthority {
  nonisolated func makeID() throws -> Int64 {
    guard let id = stack.ids.withLock({ $0.popFirst() }) else {
      throw StoreError(.outOfIDs, path: storeDescription.url?.path)
    }
    return id
  }

  nonisolated var unusedIDs: Range<Int64> { stack.ids.withLock { $0 } }

  nonisolated func isUnsavedElsewhere(_ row: RowKey) -> Bool { editingContexts.haveInserted(row) }
}
