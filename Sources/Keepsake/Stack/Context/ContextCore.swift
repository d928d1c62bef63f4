/// The part of a context that any thread may read: its settings and its published changes.
///
/// Children and live queries read a context through this, so they never wait for its actor.
final class ContextCore: GraphHost, ObservedContext {
  private struct State {
    var settings = ContextSettings()
    var layers: [PendingChanges] = []
    /// Rises when a save begins or ends, which is when changes move from one level to the next.
    var saveCount = 0
    /// The hub's change count when the context last began to read.
    var readAt: Int?
    var mergeCommits: (@MainActor @Sendable () -> Void)?
  }

  let coordinator: StoreCoordinator
  let number: Int

  // unsafe: it changes only when nothing else can reach the context.
  private nonisolated(unsafe) var parent: ContextCore?
  private let state = Locked(State())

  init(coordinator: StoreCoordinator, parent: ContextCore?) {
    self.coordinator = coordinator
    self.parent = parent
    number = coordinator.makeNumber()
  }

  deinit {
    if !layers.isEmpty { coordinator.editingContexts.set(nil, for: number) }
    releaseChain(&parent) { $0.parent.take() }
  }

  var model: ObjectModel { coordinator.model }
  var hub: ChangeHub { coordinator.hub }
  var layers: [PendingChanges] { state.withLock { $0.layers } }

  var settings: ContextSettings { state.withLock { $0.settings } }

  func changeSettings(_ change: (inout ContextSettings) -> Void) {
    state.withLock { change(&$0.settings) }
  }

  private var selfAndAncestors: some Sequence<ContextCore> { sequence(first: self, next: \.parent) }

  func descends(from ancestor: Int) -> Bool {
    parent?.selfAndAncestors.contains { $0.number == ancestor } ?? false
  }

  func layers(above origin: Int?) -> [PendingChanges] {
    var found: [PendingChanges] = []
    var next: ContextCore? = self
    while let context = next, context.number != origin {
      context.state.withLock { state in
        for layer in state.layers.reversed() where layer.hasEdits { found.append(layer) }
      }
      next = context.parent
    }
    found.reverse()
    return found
  }

  func makeID() throws -> Int64 { try coordinator.makeID() }
  var unusedIDs: Range<Int64> { coordinator.unusedIDs }
  func isUnsavedElsewhere(_ row: RowKey) -> Bool {
    coordinator.editingContexts.haveInserted(row, apartFrom: selfAndAncestors.map(\.number))
  }
  func makeRevision() -> Int { coordinator.makeNumber() }

  func beginReading() throws -> (store: BaseState, ancestors: [PendingChanges]) {
    let readAt = hub.changeCount
    state.withLock { $0.readAt = readAt }
    guard let ancestors = parent?.selfAndAncestors else {
      return (try coordinator.beginReading(), [])
    }
    // Changes only ever move outwards, so they are read from the inside out, and the store last. A
    // change may then be found at two levels, which its receipt tells, but never at none.
    while true {
      let states = ancestors.map { $0.state.withLock { ($0.layers, $0.saveCount) } }
      let base = try coordinator.beginReading()
      do {
        _ = try base.reader.version()
      } catch {
        endReading(base.reader)
        throw error
      }
      if ancestors.map({ $0.state.withLock { $0.saveCount } }) == states.map(\.1) {
        var layers: [PendingChanges] = []
        var outer: [PendingChanges] = []
        for (own, _) in states.reversed() {
          layers += own.filter { $0.receipt?.isPart(ofParent: outer) != true }
          outer = own
        }
        return (base, layers)
      }
      endReading(base.reader)
    }
  }

  func endReading(_ reader: any StoreReader) { coordinator.endReading(reader) }

  func publish(_ layers: [PendingChanges], edits: [RowChange], movesSave: Bool) {
    let replaced = state.withLock { state in
      defer { state.layers = layers }
      if movesSave { state.saveCount += 1 }
      return state.layers
    }
    if replaced.isEmpty {
      coordinator.editingContexts.set({ [state] in state.withLock { $0.layers } }, for: number)
    }
    if movesSave || layers.last?.isEmpty != false {
      hub.post(withdrawing: edits, in: number)
    } else {
      hub.post(edits, in: number, readAt: state.withLock { $0.readAt })
    }
    // Freeing a large layer takes a while, so it is not done under the lock.
    withExtendedLifetime(replaced) {}
  }

  func noteReplaced(_ rows: [RowChange]) { hub.post(.replaced(context: number, rows)) }

  func subscribe(_ subscriber: any Subscriber) -> ChangeHub.Subscription {
    coordinator.subscribe(subscriber)
  }

  var readsBlock: Bool { coordinator.storeDescription.readsBlock }

  func makeReadingGraph() -> ObjectGraph {
    ObjectGraph(host: ContextCore(coordinator: coordinator, parent: self))
  }

  /// Says how the main graph is to be brought up to date with commits.
  func onCommit(_ mergeCommits: @escaping @MainActor @Sendable () -> Void) {
    state.withLock { $0.mergeCommits = mergeCommits }
  }

  func watchForCommits() -> AnyObject? {
    guard let merge = state.withLock({ $0.mergeCommits }) else { return nil }
    let watcher = MainGraphWatcher(context: number, merge: merge)
    let subscription = subscribe(watcher)
    // A commit may have come between the read that made the objects and this subscription.
    watcher.schedule()
    return subscription
  }
}
