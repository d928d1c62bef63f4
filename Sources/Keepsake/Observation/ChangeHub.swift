/// Something that has happened to a stack's data. Contexts are known by number.
enum Notice: Sendable {
  /// A save or a transaction has reached the store.
  case committed([RowChange], ChangeSet, RowSketch)
  /// The store may have changed in ways that are not known, as through another process.
  case storeChanged
  /// A context's unsaved changes have been added to or discarded.
  case edited(context: Int, [RowChange])
  /// A context may now show these rows otherwise, though nothing was edited.
  case replaced(context: Int, [RowChange])
  /// Changes just announced for a context were made to rows that others may since have changed, so
  /// their values do not tell which queries they affect.
  case uncertain(context: Int, [RowChange])
  /// A context has saved.
  case saved(context: Int, ChangeSet)
  /// A context has been asked to show the current state.
  case refreshed(context: Int)
  /// The container has been resumed, and the store may have changed meanwhile.
  case resumed
  /// The container has closed. Nothing follows.
  case closed
}

/// Receives notices, on the thread that makes the change. It must not block.
protocol Subscriber: AnyObject, Sendable {
  func receive(_ notice: Notice)
  /// Whether the subscriber wants to hear of other stacks' commits, which takes polling.
  var watchesStore: Bool { get }
  /// Whether it has dealt with all that it has received, as far as `task` could wait for that.
  func isSettled(for task: TaskIdentity?) -> Bool
}

extension Subscriber {
  func isSettled(for task: TaskIdentity?) -> Bool { true }
}

/// Passes a stack's notices to its subscribers.
final class ChangeHub: Sendable {
  /// Keeps a subscriber subscribed for as long as it is kept itself.
  final class Subscription: Sendable {
    let hub: ChangeHub
    fileprivate let subscriber: any Subscriber

    fileprivate init(hub: ChangeHub, subscriber: any Subscriber) {
      self.hub = hub
      self.subscriber = subscriber
    }

    deinit {
      hub.remove(subscriber)
    }
  }

  private struct State {
    var subscribers: [ObjectIdentifier: any Subscriber] = [:]
    var isClosed = false
    var isPolling = false
    /// Rises with each step that a subscriber takes.
    var progress = 0
    var changeCount = 0
  }

  private let state = Locked(State())
  private let progressGate = Gate()

  /// - Returns: The subscription, and whether the caller must now start polling.
  func subscribe(_ subscriber: any Subscriber) -> (Subscription, startsPolling: Bool) {
    let (isClosed, startsPolling) = state.withLock { state in
      guard !state.isClosed else { return (true, false) }
      state.subscribers[ObjectIdentifier(subscriber)] = subscriber
      let starts = subscriber.watchesStore && !state.isPolling
      state.isPolling = state.isPolling || starts
      return (false, starts)
    }
    if isClosed { subscriber.receive(.closed) }
    return (Subscription(hub: self, subscriber: subscriber), startsPolling)
  }

  func remove(_ subscriber: any Subscriber) {
    state.withLock { $0.subscribers[ObjectIdentifier(subscriber)] = nil }
    noteProgress()
  }

  /// Whether anyone still watches the store. If not, the caller must stop polling.
  func continuesPolling() -> Bool {
    state.withLock { state in
      state.isPolling = state.subscribers.values.contains(where: \.watchesStore)
      return state.isPolling
    }
  }

  /// Rises with each notice of a change, before any subscriber hears of it.
  var changeCount: Int { state.withLock { $0.changeCount } }

  func post(_ notice: Notice) {
    let subscribers = state.withLock { state in
      let subscribers = state.subscribers
      switch notice {
      case .committed, .storeChanged, .resumed, .edited, .replaced: state.changeCount += 1
      case .closed:
        state.subscribers = [:]
        state.isClosed = true
      case .uncertain, .saved, .refreshed: break
      }
      return subscribers
    }
    for subscriber in subscribers.values { subscriber.receive(notice) }
    if case .replaced(let context, let rows) = notice, !subscribers.isEmpty {
      post(.uncertain(context: context, rows.withDisputedOldValues))
    }
  }

  /// Announces edits that a context has published.
  ///
  /// - Parameter readAt: The ``changeCount`` just before the context read the rows that it edited,
  ///   or nil if that is not known. A change beneath the context since then was judged without the
  ///   edits, and they were made without it, yet the two together may alter a query's result.
  func post(_ edits: [RowChange], in context: Int, readAt: Int?) {
    guard !edits.isEmpty else { return }
    post(.edited(context: context, edits))
    // It is asked afterwards, since an observer heeds the edits only once it has heard of them.
    if readAt != changeCount - 1 { post(.uncertain(context: context, edits)) }
  }

  /// Announces the taking back of changes, which are as old as the operations that made them.
  func post(withdrawing edits: [RowChange], in context: Int) {
    guard !edits.isEmpty else { return }
    post(.edited(context: context, edits))
    // Unlike a new row, one that comes back may have been changed beneath while it was deleted.
    post(.uncertain(context: context, edits.compactMap { $0.isInsertion ? $0.inverted : $0 }))
  }

  func noteProgress() {
    state.withLock { $0.progress += 1 }
    progressGate.signal()
  }

  /// Returns once every subscriber is settled.
  nonisolated(nonsending) func waitUntilSettled(for task: TaskIdentity?) async throws {
    while true {
      let (subscribers, progress) = state.withLock { ($0.subscribers, $0.progress) }
      if subscribers.values.allSatisfy({ $0.isSettled(for: task) }) { return }
      await progressGate.wait { [state] in state.withLock { $0.progress != progress } }
      try Task.checkCancellation()
    }
  }
}

extension [RowChange] {
  /// Of what a context sent followed by what was saved, the changes on whose starting point the two
  /// do not agree.
  fileprivate var withDisputedOldValues: [RowChange] {
    let byRow: [RowKey: [RowChange]] = Dictionary(grouping: filter { !$0.isInsertion }, by: \.key)
    return byRow.values.flatMap { (changes: [RowChange]) -> [RowChange] in
      changes.count == 2 && changes[0].old == changes[1].old ? [] : changes
    }
  }
}
