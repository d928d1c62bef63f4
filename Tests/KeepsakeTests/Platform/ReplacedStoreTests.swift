import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A restore closes the old file before it replaces it, so SQLite's own lock keeps nobody out.
@Suite struct ReplacedStoreTests {
  @Test(arguments: [true, false])
  func noStackOpensAStoreWhileItIsBeingRestored(isReadOnly: Bool) async throws {
    let folder = try TemporaryFolder()
    let store = StoreDescription.sqlite(folder["store"])
    let backup = StoreDescription.xml(folder["backup"])
    try await Depot.make(backup)
    try await Depot.open(store).close()
    let model = try await ObjectModel(storedIn: store)
    let latecomer = isReadOnly ? store.readOnly() : store
    let refusals = Locked<[StoreError.Reason?]>([])
    let watched = store.loggingSQL { entry in
      guard entry.sql == "COMMIT" else { return }
      let result = Result { try latecomer.openBareStore(for: model).close() }
      guard case .failure(let error) = result else { return refusals.withLock { $0.append(nil) } }
      refusals.withLock { $0.append((error as? StoreError)?.reason) }
    }
    try await PersistentContainer.restore(watched, from: backup)
    #expect(refusals.withLock { $0 } == [.locked])
    #expect(try await Depot.open(latecomer).crateLabels() == ["a", "b", "c"])
  }
}
