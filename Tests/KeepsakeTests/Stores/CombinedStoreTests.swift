import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct CombinedStoreTests {
  typealias Sign = Depot.Sign
  typealias Crate = Depot.Crate

  struct Hint: Entity { var text = "" }
  enum Later {
    struct Hint: Entity { var text = "", rank = 3 }
  }

  let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
  }

  private func open(_ stores: StoreDescription..., hint: any Entity.Type = Hint.self) async throws
    -> PersistentContainer
  {
    try await PersistentContainer.open(
      model: ObjectModel([Crate.self, Depot.Shelf.self, Sign.self, hint]), stores: stores)
  }

  /// A read-only store whose one sign has the first ID.
  private func catalogue(_ kind: FileKind) async throws -> StoreDescription {
    let store = kind.store(in: folder, named: "catalogue")
    try await PersistentContainer.open(model: ObjectModel(Sign.self), store: store).closing {
      try await $0.transaction { $0.insert(Sign(text: "exit")) }
    }
    return store.readOnly().holding(Sign.self)
  }

  private let cache = StoreDescription.inMemory.holding(Hint.self)

  @Test(arguments: FileKind.allCases, FileKind.allCases) @MainActor
  func objectsWithOneNumberInTwoStoresStayApart(first: FileKind, second: FileKind) async throws {
    let container = try await open(catalogue(first), second.store(in: folder), cache)
    let graph = container.mainGraph
    let (crate, sign) = (graph.insert(Crate(label: "a")), try #require(try graph.first(Sign.all)))
    try #require(crate.objectID.number == sign.objectID.number)
    graph.insert(Hint(text: "soon"))
    try await container.mainContext.save()
    #expect(sign.text == "exit" && crate.label == "a")

    let expected = try await container.dump()
    let copy = try await container.copy(to: second.store(in: folder, named: "copy"))
    #expect(try await copy.dump() == expected)
    #expect(try await copy.checkIntegrity().isClean)
    try await copy.delete(Crate.all)
    #expect(try await copy.mainContext.count(Sign.all) == 1)

    let reopened = try await container.reopened()
    #expect(try await reopened.crateLabels() == ["a"])
    #expect(try await reopened.mainContext.count(Hint.all) == 0)
    #expect(try await reopened.checkIntegrity().isClean)
  }

  @Test(arguments: FileKind.allCases) func aSaveThatTouchesTheCatalogueFailsWhole(kind: FileKind)
    async throws
  {
    let container = try await open(catalogue(kind), kind.store(in: folder), cache)
    let reason = try await storeFailure {
      try await container.transaction { graph in
        graph.insert(Crate(label: "a"))
        try graph.first(Sign.all)?.text = "entrance"
      }
    }
    #expect(reason == .readOnly)
    #expect(try await container.dump() == "Sign#1 text=\"exit\"")
    try await container.destroy()
    #expect(try folder.names == ["catalogue", "catalogue-lock"])
  }

  @Test(arguments: FileKind.allCases, FileKind.allCases)
  func twoFilesAreSavedInTurnAndNeverTogether(first: FileKind, second: FileKind) async throws {
    let user = first.store(in: folder)
    // Each opening of a SQLite store moves its IDs on, so that the two counters are far apart.
    for _ in 0..<2 { try await open(user, cache).close() }
    var container = try await open(user, second.store(in: folder, named: "2").holding(Hint.self))
    let reason = try await storeFailure { [container] in
      try await container.transaction { graph in
        graph.insert(Crate(label: "a"))
        graph.insert(Hint())
      }
    }
    #expect(reason == .spansStores)
    #expect(try await container.dump().isEmpty)

    var numbers: Set<Int64> = []
    for round in 0..<2 {
      numbers.formUnion(
        try await concurrently(4) { [container] number in
          try await container.transaction { graph in
            number % 2 == 0
              ? graph.insert(Hint()).objectID.number
              : graph.insert(Crate(label: "\(round) \(number)")).objectID.number
          }
        })
      container = try await container.reopened()
    }
    #expect(numbers.count == 8)
    #expect(try await container.mainContext.count(Hint.all) == 4)
    #expect(try await container.crateLabels().count == 4)
  }

  @Test(arguments: FileKind.whole) func theCacheIsUnchangedIfTheFileCannotBeWritten(kind: FileKind)
    async throws
  {
    let container = try await open(cache, kind.store(in: folder))
    mkdir(folder["store-new"].path, 0o700)
    await #expect(throws: StoreError.self) {
      try await container.transaction { graph in
        graph.insert(Hint())
        graph.insert(Crate())
      }
    }
    #expect(try await container.dump().isEmpty)
  }

  @Test(arguments: FileKind.allCases) func historyAndLiveQueriesCoverEveryStore(kind: FileKind)
    async throws
  {
    let container = try await open(catalogue(kind), cache, kind.store(in: folder).keepingHistory())
    var counts = try await container.newBackgroundContext().observe { graph in
      try [graph.count(Sign.all), graph.count(Crate.all), graph.count(Hint.all)]
    }.afterFirst()
    try await container.transaction { graph in
      graph.insert(Crate(label: "a"))
      graph.insert(Hint())
    }
    #expect(try await counts.nextValue() == [1, 1, 1])
    try await container.transaction { $0.insert(Hint()) }
    #expect(try await counts.nextValue() == [1, 1, 2])
    #expect(try await container.reopened().history().map(\.changes.inserted.count) == [2, 1])
  }

  @Test func aLiveQueryFollowsAnotherStackThatSharesOneStore() async throws {
    let container = try await open(.sqlite(folder["store"]), cache)
    var live = try await container.newBackgroundContext().observe(Crate.all).afterFirst()
    try await Depot.open(.sqlite(folder["store"])).addCrate("a")
    #expect(try await live.nextValue().snapshots.map(\.label) == ["a"])
  }

  @Test(arguments: FileKind.allCases)
  func aCommitToTheCatalogueIsNotTakenForASaveThatIsUnderWay(kind: FileKind) async throws {
    let spy = StackSpy()
    let stores = try await [catalogue(kind), .sqlite(folder["store"]), cache]
    let container = try await PersistentContainer.open(
      model: ObjectModel(Crate.self, Depot.Shelf.self, Sign.self, Hint.self),
      store: StoreDescription(combining: stores).watched(by: spy))
    let publisher = try await PersistentContainer.open(
      model: ObjectModel(Sign.self), store: kind.store(in: folder, named: "catalogue"))
    let parent = container.newBackgroundContext()
    let child = parent.newChildContext()
    func counts() async throws -> [Int] {
      try await child.perform { try [$0.count(Crate.all), $0.count(Sign.all)] }
    }
    let save = try await HeldSave(in: parent, at: .beforeCommit, by: spy) {
      $0.insert(Crate(label: "a"))
    }
    try await publisher.transaction { $0.insert(Sign(text: "entrance")) }
    #expect(try await counts() == [1, 2])
    try await save.finish()
    #expect(try await counts() == [1, 2])
  }

  @Test(arguments: FileKind.allCases) func eachStoreIsMigratedByItself(kind: FileKind) async throws
  {
    let (user, hints) = (kind.store(in: folder), kind.store(in: folder, named: "hints"))
    try await open(user, hints.holding(Hint.self)).closing {
      try await $0.addCrate("a")
      try await $0.transaction { $0.insert(Hint(text: "kept")) }
    }
    let later = try await open(user, hints.holding(Later.Hint.self), hint: Later.Hint.self)
    #expect(try await later.dump().hasSuffix("Hint#1 text=\"kept\" rank=3"))
    #expect(try await later.crateLabels() == ["a"])
  }

  @Test(arguments: FileKind.allCases) func oneStoreCanBeCopiedIntoSeveral(kind: FileKind)
    async throws
  {
    let source = try await Depot.stocked(.sqliteInMemory)
    let last = try await source.transaction { $0.insert(Sign(text: "exit")).objectID }
    let parts = [kind.store(in: folder), .sqlite(folder["signs"]).holding(Sign.self)]
    let copy = try await source.copy(to: StoreDescription(combining: parts))
    #expect(try await copy.dump() == source.dump())
    let added = try await copy.addCrate("d")
    #expect(added.number > last.number)
    #expect(try await copy.reopened().addCrate("e") > added)
  }

  @Test func aWrongAssignmentIsRefusedBeforeAnyFileIsMade() async throws {
    let (one, two) = (StoreDescription.sqlite(folder["1"]), StoreDescription.xml(folder["2"]))
    let error = await #expect(throws: ModelError.self) {
      try await open(one, two.holding(Crate.self))
    }
    #expect(error?.description.contains("another store") == true)
    await #expect(throws: ModelError.self) { try await open(one, two) }
    await #expect(throws: ModelError.self) { try await open(one.holding(Hint.self)) }
    #expect(try await storeFailure { try await open(one, one.holding(Hint.self)) } == .inUse)
    #expect(try folder.names.isEmpty)
  }

  @Test func optionsOnTheWholeReachEachStore() async throws {
    let whole = StoreDescription(combining: [.xml(folder["store"]), .inMemory.holding(Sign.self)])
    #expect(await Depot.refusal(of: whole.readOnly())?.reason == .missing)
    #expect(await Depot.refusal(of: whole.mustExist())?.reason == .missing)
    let staged = whole.migrating(through: [MigrationStage("tidy")])
    #expect(await Depot.refusal(of: staged)?.reason == .unsupported)
    #expect(try folder.names.isEmpty)

    let writer = try await Depot.stocked(whole.creatingFiles(withPermissions: 0o644))
    #expect(try folder["store"].permissions == 0o644)
    #expect(try await Depot.dump(whole.readOnly()) == writer.dump())
  }
}
