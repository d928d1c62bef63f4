import Keepsake
import KeepsakeTesting
import Testing

/// Many changes in one operation are kept otherwise than a few, and must behave alike.
@Suite struct BulkChangeTests {
  private struct Crate: Entity {
    var parts = ToMany<Part>()

    static var rules: [Rule<Self>] {
      [.relationship(\.parts, inverse: \.crate, onDelete: .cascade)]
    }
  }

  private struct Part: Entity {
    var serial = 0
    var weight = 0
    var crate: ObjectID<Crate>?

    static var rules: [Rule<Self>] { [.unique(\.serial), .range(\.weight, 0...)] }
  }

  private static let count = 200

  private func stack(_ store: TestStore) async throws -> PersistentContainer {
    let container = try await PersistentContainer.forTesting(Crate.self, Part.self, store: store)
    try await container.transaction { graph in
      let crate = graph.insert(Crate()).objectID
      for serial in 0..<Self.count { graph.insert(Part(serial: serial, crate: crate)) }
    }
    return container
  }

  /// Edits the parts in falling order, leaves each tenth as it was, and adds one.
  private static func edit(_ graph: ObjectGraph) throws {
    for part in try graph.fetch(Part.all.sorted(by: \.serial, .descending)) {
      part.weight = part.serial % 10
    }
    graph.insert(Part(serial: count, weight: 1))
  }

  private static let heavy = Part.filter { $0.weight > 0 }

  @Test(arguments: TestStore.all)
  func theyAreSeenEditedFurtherAndSaved(store: TestStore) async throws {
    let container = try await stack(store)
    let context = container.newBackgroundContext()
    try await context.perform(Self.edit)
    #expect(context.pendingChanges.description == "1 Part inserted, 180 Part updated")
    #expect(try await context.newChildContext().count(Self.heavy) == 181)
    try await context.delete(Part.filter { $0.weight == 9 })
    try await context.save()
    #expect(try await container.mainContext.count(Self.heavy) == 161)
    #expect(try await container.mainContext.count(Part.all) == 181)
  }

  @Test(arguments: TestStore.all)
  func theyCanBeUndoneAndRolledBack(store: TestStore) async throws {
    let context = try await stack(store).newBackgroundContext()
    context.isUndoEnabled = true
    try await context.perform(Self.edit)
    try await context.undo()
    #expect(!context.hasChanges)
    try await context.delete(Crate.all)
    #expect(try await context.count(Part.all) == 0)
    await context.rollback()
    try await context.update(Part.all, .set(\.weight, to: 3))
    await context.rollback()
    #expect(
      try await context.fetch(Part.all).map(\.weight) == Array(repeating: 0, count: Self.count))
  }

  @Test(arguments: TestStore.all)
  func theyConflictAndMerge(store: TestStore) async throws {
    let container = try await stack(store)
    let context = container.newBackgroundContext()
    try await context.perform(Self.edit)
    try await container.update(Part.filter { $0.serial == 7 }, .set(\.serial, to: -7))
    let error = await #expect(throws: MergeConflictError.self) { try await context.save() }
    #expect(error?.conflicts.count == 1)
    context.mergePolicy = .objectTrump
    try await context.save()
    #expect(try await container.mainContext.first(Part.filter { $0.serial == -7 })?.weight == 7)
  }

  @Test(arguments: TestStore.all)
  func theyAreValidated(store: TestStore) async throws {
    let context = try await stack(store).newBackgroundContext()
    let error = await #expect(throws: ObjectValidationError.self) {
      try await context.performAndSave { graph in
        for part in try graph.fetch(Part.all) { part.weight = part.serial - 1 }
        graph.insert(Part(serial: 5))
      }
    }
    #expect(error?.failures.map(\.property) == ["weight", "serial"])
    #expect(!context.hasChanges)
  }

  @Test func editsOfAttributesLeaveWhatWasPrefetched() async throws {
    let spy = StackSpy()
    let container = try await PersistentContainer.forTesting(Crate.self, Part.self, spy: spy)
    try await container.transaction { graph in
      let crates = (0..<2).map { _ in graph.insert(Crate()).objectID }
      for serial in 0..<Self.count { graph.insert(Part(serial: serial, crate: crates[serial % 2])) }
    }
    try await container.newBackgroundContext().perform { graph in
      let crates = try graph.fetch(Crate.all.prefetching(\.parts))
      let reads = spy.fetchCount
      for crate in crates { for part in try crate.parts { part.weight += 1 } }
      #expect(spy.fetchCount == reads)
    }
  }

  @Test(arguments: TestStore.all)
  func aLoadedRelationshipFollowsThem(store: TestStore) async throws {
    let counts = try await stack(store).newBackgroundContext().perform { graph in
      let crate = try #require(try graph.first(Crate.all))
      let parts = try Array(crate.parts)
      for part in parts.dropFirst(50) { part.crate = nil }
      return [parts.count, try crate.parts.count]
    }
    #expect(counts == [Self.count, 50])
  }
}
