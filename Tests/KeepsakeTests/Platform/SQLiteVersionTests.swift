import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeSQLite3
import KeepsakeTesting
import Testing

/// What has differed between versions of SQLite. `.ci/checks/sqlite-versions` runs it on several.
@Suite struct SQLiteVersionTests {
  private static let loaded = String(cString: sqlite3_libversion())
  private static let wanted = ProcessInfo.processInfo.environment["KEEPSAKE_TEST_SQLITE_VERSION"]

  @Test(.enabled(if: wanted != nil, "no version was asked for"))
  func theVersionThatWasAskedForIsLoaded() {
    #expect(Self.loaded == Self.wanted)
  }

  @Test(.enabled(if: sqlite3_libversion_number() < 3_037_000, "needs an old SQLite"))
  func aLibraryThatIsTooOldIsRefusedOnEveryRoute() async throws {
    let folder = try TemporaryFolder()
    let sample = URL(filePath: #filePath).appending(path: "../../../Samples/Format1/Museum.sqlite")
    try FileManager.default.copyItem(at: sample.standardized, to: folder["store"])
    let store = try StoreDescription.existing(at: folder["store"])
    let new = StoreDescription.sqlite(folder["inner/new"])
    let backup = StoreDescription.xml(folder["backup"])
    let source = try await Depot.stocked(backup)
    let model = folder["App.xcdatamodel"]
    try FileManager.default.createDirectory(at: model, withIntermediateDirectories: false)
    try Data("<model/>".utf8).write(to: model.appending(component: "contents"))
    let names = try folder.names
    let bytes = try Data(contentsOf: folder["store"])

    let tooOld = StoreError.Reason.sqliteTooOld(found: Self.loaded, required: "3.37.0")
    for each in [store, store.readOnly(), new, .sqliteInMemory] {
      let error = await Depot.refusal(of: each)
      #expect(error?.reason == tooOld)
      #expect(error?.description.contains("3.37.0 or later, and this program's 3.") == true)
    }
    #expect(try await storeFailure { try await ObjectModel(storedIn: store) } == tooOld)
    #expect(try await storeFailure { try await source.backup(to: .sqlite(folder["b"])) } == tooOld)
    #expect(try await storeFailure { try await PersistentContainer.destroy(store) } == tooOld)
    let restoring = try await storeFailure {
      try await PersistentContainer.restore(store, from: backup)
    }
    let importing = try await storeFailure {
      try await CoreDataImport.run(store: folder["store"], model: model, to: .xml(folder["b"]))
    }
    #expect(restoring == tooOld && importing == tooOld)
    #expect(try folder.names == names)
    #expect(try Data(contentsOf: folder["store"]) == bytes)
  }

  private func shelves(_ store: TestStore) async throws -> ObjectContext {
    let container = try await Depot.open(store.makeDescription())
    try await container.transaction { graph in
      for number in 0..<6 {
        let shelf = graph.insert(Depot.Shelf(name: "\(number)")).objectID
        for weight in 1...3 {
          graph.insert(Depot.Crate(label: "\(number).\(weight)", weight: weight, shelf: shelf))
        }
      }
    }
    return container.newBackgroundContext()
  }

  @Test(arguments: TestStore.all) func pagesOfAToManyFilterCountOwners(store: TestStore)
    async throws
  {
    let context = try await shelves(store)
    let query = Depot.Shelf.filter { $0.crates.contains { $0.weight > 0 } }
    for page in 0..<3 {
      let window = query.offset(page * 2).limit(2)
      #expect(try await context.fetch(window).map(\.name) == ["\(page * 2)", "\(page * 2 + 1)"])
      #expect(try await context.count(window) == 2)
    }
    #expect(try await context.count(query) == 6)
  }

  @Test(.timeLimit(.minutes(1)), arguments: TestStore.all)
  func manyToManyFiltersTogetherAreAnswered(store: TestStore) async throws {
    let filters = (0..<20).map { number in
      QueryFilter<Depot.Shelf> { $0.crates.contains { $0.weight >= -number } }
    }
    let query = Depot.Shelf.filter(.all(filters)).sorted(by: \.name).limit(2)
    #expect(try await shelves(store).fetch(query).map(\.name) == ["0", "1"])
  }
}
