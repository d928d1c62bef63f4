/// What a coordinator shares with its write queue.
///
/// The queue's tasks may end a moment after their callers have been answered. They hold this and not
/// the coordinator, so that a stack that is dropped closes its store at once.
final class StackResources: Sendable {
  let model: ObjectModel
  let store: any PersistentStore
  let ids: Locked<Range<Int64>>
  let hub = ChangeHub()
  let log = CommitLog()

  init(model: ObjectModel, store: any PersistentStore, ids: Range<Int64>) {
    self.model = model
    self.store = store
    self.ids = Locked(ids)
  }

  /// Tells everyone that the store may have changed in ways that are not known.
  func noteUnknownChange() {
    log.beginEra()
    hub.post(.storeChanged)
  }
}
