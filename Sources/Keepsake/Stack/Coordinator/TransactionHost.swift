/// Hosts the graph of a transaction.
final class TransactionHost: PrivateGraphHost {
  private let coordinator: StoreCoordinator
  private let base: BaseState

  init(coordinator: StoreCoordinator, base: BaseState) {
    self.coordinator = coordinator
    self.base = base
  }

  var model: ObjectModel { coordinator.model }

  func makeID() throws -> Int64 { try coordinator.makeID() }
  var unusedIDs: Range<Int64> { coordinator.unusedIDs }
  func isUnsavedElsewhere(_ row: RowKey) -> Bool { coordinator.isUnsavedElsewhere(row) }
  func makeRevision() -> Int { coordinator.makeNumber() }
  func beginReading() -> (store: BaseState, ancestors: [PendingChanges]) { (base, []) }
}
