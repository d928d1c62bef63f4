import Keepsake
import KeepsakeTesting
import Observation
import Synchronization
import Testing

/// Within one operation the main graph takes the shortcuts of a background graph, though its objects
/// outlive the operation and may be observed.
@MainActor @Suite struct MainGraphBulkTests {
  private struct Tile: Entity {
    var a = 0
    var b = 0
  }

  private final class Count: Sendable {
    let value = Atomic(0)
  }

  private func stack(_ store: TestStore) async throws -> PersistentContainer {
    let container = try await PersistentContainer.forTesting(Tile.self, store: store)
    try await container.transaction { graph in
      for a in 0..<200 { graph.insert(Tile(a: a)) }
    }
    return container
  }

  private nonisolated static func editAll(_ graph: ObjectGraph) throws {
    for tile in try graph.fetch(Tile.all) { tile.b = tile.a % 2 }
  }

  @Test(arguments: TestStore.all)
  func heldObjectsAreEditedAndTellTheirObservers(store: TestStore) async throws {
    let container = try await stack(store)
    let held = try container.mainGraph.fetch(Tile.filter { $0.a >= 150 })
    // A read that nobody tracks must not keep a later one from being tracked.
    #expect(held.allSatisfy { $0.b == 0 })
    let (ofA, ofB) = (Count(), Count())
    for tile in held {
      withObservationTracking {
        _ = tile.a
      } onChange: {
        ofA.value.add(1, ordering: .relaxed)
      }
      withObservationTracking {
        _ = tile.b
      } onChange: {
        ofB.value.add(1, ordering: .relaxed)
      }
    }
    try await container.mainContext.performAndSave(Self.editAll)
    #expect(held.map { $0.b } == held.map { $0.a % 2 })
    #expect([ofA.value.load(ordering: .relaxed), ofB.value.load(ordering: .relaxed)] == [0, 25])
    #expect(try container.mainGraph.fetch(Tile.filter { $0.a >= 150 }) == held)
  }

  @Test(arguments: TestStore.all, [false, true])
  func aFailurePutsHeldObjectsBack(store: TestStore, flushes: Bool) async throws {
    struct Failure: Error {}
    let container = try await stack(store)
    let held = try container.mainGraph.fetch(Tile.all)
    withObservationTracking {
      _ = (held[1].b, held[199].b)
    } onChange: {
    }
    await #expect(throws: Failure.self) {
      try await container.mainContext.perform { graph in
        try Self.editAll(graph)
        if flushes { #expect(graph.hasChanges) }
        throw Failure()
      }
    }
    #expect(held.allSatisfy { $0.b == 0 })
    held[199].b = 5
    #expect(try await container.mainContext.save().changes.description == "1 Tile updated")
  }

  @Test(arguments: TestStore.all, [false, true])
  func aStaleObjectStillConflicts(store: TestStore, deletes: Bool) async throws {
    let container = try await stack(store)
    container.mainContext.automaticallyMergesChangesFromParent = false
    let graph = container.mainGraph
    let held = try graph.fetch(Tile.all)
    try await container.update(Tile.filter { $0.a == 199 }, .set(\.b, to: 9))
    try graph.withUndoGroup {
      for tile in try graph.fetch(Tile.filter { $0.a < 199 }) + [held[199]] {
        if deletes { try graph.delete(tile) } else { tile.b = 1 }
      }
    }
    let error = await #expect(throws: MergeConflictError.self) {
      try await container.mainContext.save()
    }
    #expect(error?.conflicts.map(\.object) == [AnyObjectID(held[199].objectID)])
  }

  @Test(arguments: TestStore.all)
  func membersThatWereLoadedEarlierAreDeletedAsTheyAreNow(store: TestStore) async throws {
    struct Shop: Entity {
      var sales = ToMany<Sale>()

      static var rules: [Rule<Self>] { [.relationship(\.sales, inverse: \.shop)] }
    }
    struct Sale: Entity {
      var shop: ObjectID<Shop>?
      var tile: ObjectID<Tile>?

      static var rules: [Rule<Self>] { [.relationship(\.tile, onDelete: .cascade)] }
    }
    let container = try await PersistentContainer.forTesting(
      Shop.self, Sale.self, Tile.self, store: store)
    container.mainContext.automaticallyMergesChangesFromParent = false
    try await container.transaction {
      $0.insert(Sale(shop: $0.insert(Shop()).objectID, tile: $0.insert(Tile()).objectID))
    }
    let shop = try #require(try container.mainGraph.first(Shop.all))
    #expect(try shop.sales.count == 1)
    try await container.update(Sale.all, .set(\.tile, to: nil))
    try await container.delete(Sale.all)
    try container.mainGraph.delete(shop.sales)
    try await container.mainContext.save()
    #expect(try await container.mainContext.count(Tile.all) == 1)
  }

  @Test func anObjectThatWasDroppedDuringALargeOperationIsReadAgain() async throws {
    let container = try await PersistentContainer.forTesting(Tile.self)
    try await container.transaction { graph in for _ in 0..<10_000 { graph.insert(Tile()) } }
    container.mainContext.automaticallyMergesChangesFromParent = false
    let graph = container.mainGraph
    var held = try graph.fetch(Tile.all.limit(1))
    let id = held[0].objectID
    try graph.withUndoGroup {
      _ = try graph.fetch(Tile.all)
      held = []
    }
    let tile = try graph.existingObject(with: id)
    try await container.transaction { try $0.existingObject(with: id).a = 100 }
    #expect(try graph.first(Tile.all) === tile)
    #expect(tile.a == 100)
  }

  @Test func objectsAreFreedOnceDropped() async throws {
    let graph = try await stack(.inMemory).mainGraph
    weak var unused: Managed<Tile>?
    weak var dropped: Managed<Tile>?
    var kept = try graph.withUndoGroup {
      let tiles = try graph.fetch(Tile.all)
      (unused, dropped) = (tiles[0], tiles[1])
      return [tiles[1]]
    }
    #expect(unused == nil && dropped === kept[0])
    kept = []
    #expect(dropped == nil)
  }

  @Test func heldObjectsKeepTheirIdentityAmongManyThatAreDropped() async throws {
    let graph = try await stack(.inMemory).mainGraph
    let held = try graph.fetch(Tile.all.sorted(by: \.a, .descending).limit(7))
    for _ in 0..<1_500 { try graph.delete(graph.insert(Tile())) }
    #expect(try graph.fetch(Tile.all).suffix(7).reversed() == held)
  }
}
