import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// What Keepsake's own stores do when suspended, beyond what `StoreCheck` asks of every store.
@Suite struct StoreSuspensionTests {
  private enum Later {
    struct Sign: Entity {
      var text = ""
      var rank = 0
    }
  }

  enum Replacement: CaseIterable { case destroyed, recreated, restored, overwritten }

  let folder: TemporaryFolder
  private let model: ObjectModel

  init() throws {
    folder = try TemporaryFolder()
    model = try ObjectModel(Depot.Sign.self)
  }

  private func add(_ text: String, at place: Int64, to store: any StoreAPI.PersistentStore) throws {
    let transaction = try store.beginTransaction()
    defer { transaction.finish() }
    let row = StoreAPI.Row(id: store.reservedIDs.lowerBound + place, values: [.text(text)])
    try transaction.write([#require(StoreAPI.RowChange(table: model.tables[0], old: nil, new: row))]
    )
    try transaction.commit(nextID: row.id + 1)
  }

  private func state(of store: any StoreAPI.PersistentStore) throws -> (count: Int, version: Int) {
    let reader = try store.beginReading()
    defer { reader.finish() }
    return try (reader.count(StoreAPI.FetchRequest(model.tables[0])), reader.version())
  }

  private func suspended(_ description: StoreDescription) throws -> any StoreAPI.PersistentStore {
    let store = try description.openBareStore(for: model)
    try add("first", at: 0, to: store)
    store.suspend()
    return store
  }

  private func failureToResume(_ store: any StoreAPI.PersistentStore) -> StoreError.Reason? {
    #expect(throws: StoreError.self) { try store.resume() }?.reason
  }

  #if os(Linux)
    private func lockedFiles() throws -> [String] {
      try SystemLocks.held(among: folder.names.map { folder[$0] })
    }

    @Test(arguments: FileKind.allCases) func aSuspendedStoreHoldsNoLock(kind: FileKind) throws {
      let store = try kind.store(in: folder).openBareStore(for: model)
      let follower = try kind.store(in: folder).readOnly().openBareStore(for: model)
      let finished = try store.beginReading()
      finished.finish()
      #expect(try state(of: follower).count == 0)
      // A save this large leaves its checkpoint for later.
      try add(String(repeating: "x", count: 2 << 20), at: 0, to: store)
      #expect(try !lockedFiles().isEmpty)
      for each in [store, follower] { each.suspend() }
      #expect(try lockedFiles() == [])
      let error = #expect(throws: StoreError.self) { try add("", at: 1, to: store) }
      #expect(error?.reason == .suspended)
      for each in [store, follower] { try each.resume() }
      #expect(try state(of: follower).count == 1)
      #expect(try !lockedFiles().isEmpty)
      withExtendedLifetime([store, follower, finished] as [AnyObject]) {}
    }

    @Test func combinedStoresResumeTogetherOrNotAtAll() throws {
      let whole = StoreDescription.xml(folder["signs"])
      let store = try StoreDescription(combining: [
        .sqlite(folder["rest"]), whole.holding(Depot.Sign.self),
      ]).openBareStore(for: ObjectModel(Depot.Crate.self, Depot.Shelf.self, Depot.Sign.self))
      store.suspend()
      #expect(try lockedFiles() == [])
      let other = try whole.openBareStore(for: model)
      #expect(failureToResume(store) == .inUse)
      other.close()
      #expect(try lockedFiles() == [])
      try store.resume()
      #expect(try lockedFiles() == ["rest", "rest-shm", "signs-lock"])
      store.close()
    }
  #endif

  @Test(arguments: FileKind.whole) func resumingCanBeTriedAgain(kind: FileKind) throws {
    let store = try suspended(kind.store(in: folder))
    let other = try kind.store(in: folder).openBareStore(for: model)
    #expect(failureToResume(store) == .inUse)
    other.close()
    try store.resume()
    try add("second", at: 1, to: store)
    #expect(try state(of: store).count == 2)
  }

  @Test func sqliteResumesWhileAnotherStackIsWriting() throws {
    let store = try suspended(.sqlite(folder["store"]))
    let other = try StoreDescription.sqlite(folder["store"]).openBareStore(for: model)
    try add("second", at: 0, to: other)
    let transaction = try other.beginTransaction()
    defer { transaction.finish() }
    try store.resume()
    #expect(try state(of: store).count == 2)
  }

  @Test func anotherProgramsCommitMakesANewVersion() throws {
    let store = try StoreDescription.sqlite(folder["store"]).openBareStore(for: model)
    try add("first", at: 0, to: store)
    let before = try state(of: store)
    store.suspend()
    try OtherProgram(folder["store"], runs: "DELETE FROM Sign")
    try store.resume()
    let after = try state(of: store)
    #expect(after.count == 0 && after.version > before.version)
    #expect(try store.pollForOtherWriters() == true)
    try add("second", at: 1, to: store)
    #expect(try state(of: store).version == after.version + 1)
  }

  @Test(arguments: FileKind.allCases) func aMigratedStoreIsRefused(kind: FileKind) async throws {
    let description = kind.store(in: folder)
    let store = try suspended(description)
    try await PersistentContainer.open(model: ObjectModel(Later.Sign.self), store: description)
      .close()
    #expect(failureToResume(store) == (kind == .sqlite ? .migrated : .inUse))
  }

  @Test(arguments: FileKind.allCases, Replacement.allCases)
  func aReplacedStoreIsRefused(kind: FileKind, replacement: Replacement) async throws {
    let description = kind.store(in: folder)
    let backup = kind.store(in: folder, named: "backup")
    try backup.openBareStore(for: model).close()
    let store = try suspended(description)
    switch replacement {
    case .destroyed: try await PersistentContainer.destroy(description)
    case .recreated:
      // The new store has the same version and the same IDs, and might have had the same inode.
      try await PersistentContainer.destroy(description)
      try suspended(description).close()
    case .restored: try await PersistentContainer.restore(description, from: backup)
    case .overwritten: try Data(contentsOf: folder["backup"]).write(to: folder["store"])
    }
    let names = try folder.names
    let isMissing = kind == .sqlite || replacement == .destroyed
    for _ in 0..<2 { #expect(failureToResume(store) == (isMissing ? .missing : .inUse)) }
    store.close()
    #expect(try folder.names == names)
  }

  @Test func theSuiteFindsAStoreThatMissesACommit() async throws {
    let check = try #require(StoreCheck.all.first { $0.description.hasPrefix("a commit made") })
    let failure = await #expect(throws: StoreCheckFailure.self) {
      try await check.run(on: JSONFileStore.testStore(flaw: .admitsSecondStack))
    }
    #expect(failure?.problem == "the rows after resuming should be [1, 2], but is [1]")
  }
}
