import Synchronization

/// A context, as a live query needs it.
protocol ObservedContext: AnyObject, Sendable {
  var number: Int { get }
  var model: ObjectModel { get }
  var settings: ContextSettings { get }
  var hub: ChangeHub { get }
  var readsBlock: Bool { get }

  func descends(from ancestor: Int) -> Bool
  /// The layers with edits that lie between this context and one of its line, or the store for nil,
  /// outermost first.
  func layers(above origin: Int?) -> [PendingChanges]
  func subscribe(_ subscriber: any Subscriber) -> ChangeHub.Subscription
  /// Returns a graph that shows what the context does, without taking a turn in its queue.
  func makeReadingGraph() -> ObjectGraph
}

/// Knows what one live query last read, and so whether it must run again.
final class Observer: Subscriber {
  private struct State {
    var isStale = true
    var isFinished = false
    /// Nil while the query runs, when what it reads is not yet known.
    var reads: ReadSet?
    /// The changes that have arrived during the run, to be judged after it.
    var unjudged: [RowChange] = []
    /// The task that last asked for a value, unless it is still waiting for one.
    var busyConsumer: TaskIdentity?
    var isWaiting = false
    /// Whether the last run found the stack suspended.
    var awaitsResuming = false
    /// Whether the context or an ancestor has been edited since the run began.
    var hasHeardOfEdits = false
    var hasFailed = false
  }

  private let context: any ObservedContext
  private let state = Locked(State())
  private let gate = Gate()
  /// The sketch of the reads, by which most commits are passed over with no lock. It is all ones during
  /// a run, and while unsaved edits may show a committed row with other values.
  private let interest = Atomic(UInt64.max)

  init(_ context: any ObservedContext) {
    self.context = context
  }

  var watchesStore: Bool { true }

  /// Ends a run that found the stack suspended. Resuming runs the query again.
  func didMeetSuspension() {
    state.withLock { $0.awaitsResuming = true }
    didRun(reading: ReadSet())
  }

  /// Ends a run that has failed at an unknown point, so that any change runs the query again.
  func didFail() {
    state.withLock { state in
      state.isStale = state.isStale || !state.unjudged.isEmpty
      state.hasFailed = true
    }
  }

  func receive(_ notice: Notice) {
    var follows: Bool { context.settings.mergesAutomatically }
    func sees(_ origin: Int) -> Bool {
      origin == context.number || (context.descends(from: origin) && follows)
    }
    switch notice {
    case .committed(let rows, _, let sketch):
      if sketch.bits & interest.load(ordering: .sequentiallyConsistent) != 0, follows {
        judge(rows, madeIn: nil)
      }
    case .edited(let origin, let rows), .replaced(let origin, let rows):
      if sees(origin) { judge(rows, madeIn: origin) }
    case .uncertain(let origin, let rows):
      guard !rows.isEmpty, sees(origin) else { return }
      update { $0.isStale = $0.isStale || $0.reads?.mayBeAffected(byAnyOf: rows) != false }
    case .storeChanged where follows, .refreshed(context.number): update { $0.isStale = true }
    case .resumed:
      update { [follows] in
        $0.isStale = $0.isStale || follows || $0.reads == nil || $0.awaitsResuming
        $0.awaitsResuming = false
      }
    case .closed: finish()
    default: break
    }
  }

  /// - Parameter origin: The context in which the changes were made, or nil for the store.
  private func judge(_ rows: [RowChange], madeIn origin: Int?) {
    let above = context.layers(above: origin)
    let isStale = state.withLock { state in
      if origin != nil {
        state.hasHeardOfEdits = true
        interest.store(.max, ordering: .sequentiallyConsistent)
      }
      guard !state.isStale else { return false }
      let changes = above.isEmpty ? rows : rows.flatMap { $0.asSeen(through: above) }
      if let reads = state.reads {
        state.isStale = reads.isAffected(byAnyOf: changes)
      } else if !state.hasFailed, state.unjudged.count + rows.count <= 4_096 {
        state.unjudged += changes
      } else {
        state.isStale = true
      }
      return state.isStale
    }
    if isStale { gate.signal() }
  }

  /// Whether the query must run, or the sequence has ended.
  var isDue: Bool { state.withLock { $0.isStale || $0.isFinished } }

  /// Waits until ``isDue`` or the task is cancelled.
  nonisolated(nonsending) func wait() async {
    state.withLock { ($0.isWaiting, $0.busyConsumer) = (true, nil) }
    context.hub.noteProgress()
    await gate.wait { isDue }
  }

  /// Notes that the query is about to run, and returns false if the sequence has ended instead.
  func beginRun() -> Bool {
    state.withLock { state in
      interest.store(.max, ordering: .sequentiallyConsistent)
      state = State(isStale: false, isFinished: state.isFinished)
      return !state.isFinished
    }
  }

  func didRun(reading reads: ReadSet) {
    let hasEdits = !context.layers(above: nil).isEmpty
    state.withLock { state in
      if !hasEdits && !state.hasHeardOfEdits {
        interest.store(reads.sketch.bits, ordering: .sequentiallyConsistent)
      }
      state.isStale = state.isStale || reads.isAffected(byAnyOf: state.unjudged)
      state.reads = reads
      state.unjudged = []
    }
  }

  /// Notes that the running task has stopped asking for a value, for now.
  func didReturn() {
    let task = TaskIdentity.current
    state.withLock { ($0.isWaiting, $0.busyConsumer) = (false, task) }
    context.hub.noteProgress()
  }

  func finish() {
    update { $0 = State(isFinished: true) }
    context.hub.remove(self)
  }

  func isSettled(for task: TaskIdentity?) -> Bool {
    state.withLock { state in
      // A task that drives an iterator by hand cannot take a value while it waits for this.
      state.isFinished || (state.isWaiting && !state.isStale)
        || (state.busyConsumer != nil && state.busyConsumer == task)
    }
  }

  private func update(_ change: (inout State) -> Void) {
    state.withLock(change)
    gate.signal()
  }
}

extension RowChange {
  /// The change itself and, if the layers edit its row, the change as it shows through them.
  fileprivate func asSeen(through layers: [PendingChanges]) -> [RowChange] {
    let edits = layers.compactMap { $0[table.number]?.edits[id] }
    guard !edits.isEmpty else { return [self] }
    func seen(_ row: Row?) -> Row? {
      edits.reduce(row) { row, edit in row.map { edit.applied(to: $0) } }
    }
    return [self, RowChange(table: table, old: seen(old), new: seen(new))].compactMap { $0 }
  }
}
