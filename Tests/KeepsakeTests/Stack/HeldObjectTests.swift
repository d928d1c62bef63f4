import Keepsake
import KeepsakeTesting
import Testing

/// However a save of the main context ends, the objects that are held show what is then true.
@MainActor @Suite struct HeldObjectTests {
  typealias Cell = Office.Cell

  /// How another writer gets its commit in ahead of the main context's.
  enum Race: CaseIterable {
    case overtakes, overtakesAndIsMerged, holdsTheLock
  }

  private let spy = StackSpy()

  private func run(
    _ race: Race, in container: PersistentContainer,
    mine: @escaping @Sendable (ObjectGraph) throws -> Void,
    theirs: @escaping @Sendable (ObjectGraph) throws -> Void
  ) async throws {
    let other = container.newBackgroundContext()
    let save: HeldSave
    if race == .holdsTheLock {
      let rival = try await HeldSave(in: other, at: .beforeCommit, by: spy, theirs)
      save = try await HeldSave(in: container.mainContext, by: spy, mine)
      async let outcome: Void = save.finish()
      try await rival.finish()
      return try await outcome
    }
    save = try await HeldSave(in: container.mainContext, by: spy, mine)
    try await other.performAndSave(theirs)
    if race == .overtakesAndIsMerged { _ = try container.mainGraph.fetch(Cell.all) }
    try await save.finish()
  }

  @Test(arguments: TestStore.all, Race.allCases)
  func afterAConflictAnObjectShowsTheOthersEdit(store: TestStore, race: Race) async throws {
    let container = try await Office.open(store, spy: spy)
    let id = try await container.saveCell()
    let held = try container.mainGraph.existingObject(with: id)
    await #expect(throws: MergeConflictError.self) {
      try await run(race, in: container) {
        try $0.existingObject(with: id).wrappedValue = Cell(a: 1, c: 1)
      } theirs: {
        try $0.existingObject(with: id).wrappedValue = Cell(a: 2, b: 2)
      }
    }
    try await container.waitForDelivery()
    #expect(held.wrappedValue == Cell(a: 2, b: 2))
    held.a += 1
    try await container.mainContext.save()
    #expect(try await container.savedCells() == [3])
  }

  @Test(arguments: TestStore.all, Race.allCases)
  func afterAConflictAnObjectShowsTheOthersDeletion(store: TestStore, race: Race) async throws {
    let container = try await Office.open(store, spy: spy)
    let id = try await container.saveCell()
    let held = try container.mainGraph.existingObject(with: id)
    await #expect(throws: MergeConflictError.self) {
      try await run(race, in: container) {
        try $0.existingObject(with: id).a = 1
      } theirs: {
        try $0.delete(id)
      }
    }
    try await container.waitForDelivery()
    #expect(container.mainGraph.isDeleted(held))
    #expect(!container.mainContext.hasChanges)
  }

  @Test(arguments: TestStore.all, Race.allCases)
  func afterAFailedDeletionAnObjectShowsTheOthersEdit(store: TestStore, race: Race) async throws {
    let container = try await Office.open(store, spy: spy)
    let feed = try await container.transaction { $0.insert(Feed()).objectID }
    let held = try container.mainGraph.existingObject(with: feed)
    #expect(try held.articles.isEmpty)
    await #expect(throws: MergeConflictError.self) {
      try await run(race, in: container) {
        try $0.delete(feed)
      } theirs: {
        try $0.existingObject(with: feed).title = "theirs"
        $0.insert(Article(guid: "new", feed: feed))
      }
    }
    try await container.waitForDelivery()
    #expect(!container.mainGraph.isDeleted(held))
    #expect(held.title == "theirs")
    #expect(try held.articles.map(\.guid) == ["new"])
  }

  @Test(arguments: TestStore.all, Race.allCases)
  func afterAMergeAnObjectShowsWhatWasSaved(store: TestStore, race: Race) async throws {
    let container = try await Office.open(store, spy: spy)
    let outcomes: [(MergePolicy, Cell)] = [
      (.objectTrump, Cell(a: 1, b: 2, c: 1)), (.storeTrump, Cell(a: 2, b: 2, c: 1)),
      (.overwrite, Cell(a: 1, c: 1)), (.rollback, Cell(a: 2, b: 2)),
    ]
    for (policy, outcome) in outcomes {
      container.mainContext.mergePolicy = policy
      let id = try await container.saveCell()
      let held = try container.mainGraph.existingObject(with: id)
      try await run(race, in: container) {
        try $0.existingObject(with: id).wrappedValue = Cell(a: 1, c: 1)
      } theirs: {
        try $0.existingObject(with: id).wrappedValue = Cell(a: 2, b: 2)
      }
      try await container.waitForDelivery()
      #expect(held.wrappedValue == outcome, "\(policy)")
    }
  }

  @Test(arguments: TestStore.all, [false, true])
  func afterAChildsSaveFailsAnObjectShowsTheOthersEdit(store: TestStore, deletes: Bool)
    async throws
  {
    let container = try await Office.open(store, spy: spy)
    let id = try await container.saveCell()
    let held = try container.mainGraph.existingObject(with: id)
    let save = try await HeldSave(in: container.mainContext.newChildContext(), by: spy) {
      try $0.existingObject(with: id).a = 1
      if deletes { try $0.delete(id) }
    }
    try await container.update(Cell.all, .set(\.a, to: 2))
    await #expect(throws: MergeConflictError.self) { try await save.finish() }
    try await container.waitForDelivery()
    #expect(held.a == 2)
    #expect(!container.mainGraph.isDeleted(held))
  }

  @Test(arguments: TestStore.all, [false, true])
  func afterARollbackAnObjectShowsTheOthersEdit(store: TestStore, deletes: Bool) async throws {
    let container = try await Office.open(store)
    let held = try await container.mainGraph.existingObject(with: container.saveCell())
    held.a = 1
    if deletes { try container.mainGraph.delete(held) }
    try await container.update(Cell.all, .set(\.a, to: 2), .set(\.b, to: 2))
    await #expect(throws: MergeConflictError.self) { try await container.mainContext.save() }
    await container.mainContext.rollback()
    try await container.waitForDelivery()
    #expect(held.wrappedValue == Cell(a: 2, b: 2))
    #expect(!container.mainGraph.isDeleted(held))
  }
}
