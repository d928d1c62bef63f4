import Keepsake
import KeepsakeTesting
import Testing

@Suite struct CountedMembersTests {
  struct Crate: Entity {
    var bottles = ToMany<Bottle>()
    var favourites = ToMany<Bottle>()

    static var rules: [Rule<Self>] {
      [.relationship(\.bottles, inverse: \.crate), .relationship(\.favourites, ordered: true)]
    }
  }

  struct Bottle: Entity {
    var year = 0
    var crate: ObjectID<Crate>?
  }

  private static func fill(_ graph: ObjectGraph) throws -> ObjectID<Crate> {
    let crate = graph.insert(Crate())
    for year in 0..<5 {
      let bottle = graph.insert(Bottle(year: year, crate: year < 4 ? crate.objectID : nil))
      if year > 2 { try crate.favourites.add(bottle) }
    }
    return crate.objectID
  }

  @Test(arguments: TestStore.all)
  func countsAndTestsSeeEveryChange(store: TestStore) async throws {
    try await store.inEveryState(Crate.self, Bottle.self, make: Self.fill) { context, id throws in
      try await context.newChildContext().perform { graph in
        let crate = try graph.existingObject(with: id)
        let all = try graph.fetch(Bottle.all)
        #expect(try [crate.bottles.count, crate.favourites.count] == [4, 2])
        #expect(try all.map { try crate.bottles.contains($0) } == [true, true, true, true, false])
        #expect(
          try all.filter { try crate.favourites.contains($0.objectID) }.map(\.year) == [3, 4])
        all[0].crate = nil
        try graph.delete(all[3])
        #expect(try [crate.bottles.count, crate.favourites.count] == [2, 1])
        #expect(try !crate.bottles.contains(all[0]) && !crate.favourites.contains(all[3]))
        #expect(try !crate.favourites.isEmpty)
        try graph.delete(all[4])
        #expect(try crate.favourites.isEmpty)
      }
    }
  }

  @Test(arguments: TestStore.all)
  func aCollectionThatWasCountedStaysAsItWas(store: TestStore) async throws {
    try await store.inEveryState(Crate.self, Bottle.self, make: Self.fill) { context, id throws in
      try await context.newChildContext().perform { graph in
        let crate = try graph.existingObject(with: id)
        let all = try graph.fetch(Bottle.all)
        let bottles = try crate.bottles
        #expect(bottles.count == 4)
        all[0].crate = nil
        #expect(try crate.bottles.count == 3)
        #expect(Array(bottles) == Array(all[..<4]))

        let favourites = try crate.favourites
        #expect(!favourites.isEmpty)
        try graph.delete(all[3...])
        #expect(favourites.first === all[3])
      }
    }
  }

  @Test(arguments: TestStore.all) @MainActor
  func aCountedCollectionOfTheMainGraphOutlastsItsOperation(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Crate.self, Bottle.self, store: store)
    let id = try await container.transaction(Self.fill)
    let kept = Kept()
    try await container.mainContext.perform { _ in
      try MainActor.assumeIsolated {
        kept.bottles = try container.mainGraph.existingObject(with: id).bottles
        #expect(kept.bottles?.count == 4)
      }
    }
    try await container.delete(Bottle.all)
    #expect(kept.bottles?.map(\.year) == [0, 1, 2, 3])
  }

  @MainActor private final class Kept { var bottles: RelatedObjects<Bottle>? }

  @Test func noMemberIsRead() async throws {
    let log = Locked<[String]>([])
    let store = StoreDescription.sqliteInMemory.loggingSQL { entry in
      log.withLock { $0.append(entry.sql) }
    }
    let container = try await PersistentContainer.open(
      model: ObjectModel(Crate.self, Bottle.self), store: store)
    let id = try await container.transaction(Self.fill)
    try await container.newBackgroundContext().perform { graph in
      let crate = try graph.existingObject(with: id)
      let added = graph.insert(Bottle(crate: id))
      log.withLock { $0 = [] }
      #expect(try [crate.bottles.count, crate.favourites.count] == [5, 2])
      #expect(try !crate.bottles.isEmpty && !crate.favourites.contains(added))
      let statements = log.withLock { $0 }
      #expect(!statements.isEmpty && !statements.contains { $0.contains("year") })
    }
  }
}
