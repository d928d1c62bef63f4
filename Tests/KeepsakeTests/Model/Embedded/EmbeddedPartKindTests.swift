import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct EmbeddedPartKindTests {
  enum Tier: String, AttributeValue { case plain, gold }
  struct Mark: EmbeddedValue, Equatable {}
  struct Count: EmbeddedValue, Equatable { var value = 0 }

  struct Pass: EmbeddedValue, Equatable {
    var uses = Count()
    let issue: Int
    var tier = Tier.plain
    var zones: [Int] = []
    var card: ObjectID<Card>?

    init() { issue = 1 }

    init(issue: Int) { self.issue = issue }
  }

  struct Card: Entity { var holder: ObjectID<Rider>? }

  struct Rider: Entity, Equatable {
    var rides = Count()
    var always = Mark()
    var mark: Mark?
    var pass: Pass?

    static var rules: [Rule<Self>] {
      [.relationship(\.pass?.card, inverse: \.holder, onDelete: .cascade)]
    }
  }

  private static func fill(_ graph: ObjectGraph) -> [Rider] {
    var pass = Pass(issue: 2)
    pass.uses.value = 3
    pass.tier = .gold
    pass.zones = [4]
    pass.card = graph.insert(Card()).objectID
    let riders = [Rider(rides: Count(value: 3)), Rider(mark: Mark(), pass: pass)]
    for rider in riders { graph.insert(rider) }
    return riders
  }

  @Test(arguments: TestStore.all)
  func partsOfEveryKindCanBeQueried(store: TestStore) async throws {
    try await store.inEveryState(Rider.self, Card.self) {
      Self.fill($0)
    } check: { context, riders throws in
      let second = [
        Rider.filter { $0.rides.value == 0 }, Rider.filter { $0.pass.uses.value == 3 },
        Rider.filter { $0.pass.issue == 2 }, Rider.filter { $0.pass.tier == .gold },
        Rider.filter { $0.pass.zones.contains(4) }, Rider.filter { $0.mark != nil },
        Rider.filter { $0.mark == Mark() }, Rider.filter { $0.pass == riders[1].pass },
        Rider.filter { $0.pass.card.holder.pass.issue == 2 },
      ]
      for (place, query) in second.enumerated() {
        #expect(try await context.fetch(query).map(\.wrappedValue) == [riders[1]], "\(place)")
      }
    }
  }

  @Test(arguments: TestStore.all)
  func aOneToOneLinkInAValueKeepsItsOtherSide(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Rider.self, Card.self, store: store)
    try await container.transaction { _ = Self.fill($0) }
    try await container.transaction { graph in
      let riders = try graph.fetch(Rider.all)
      let card = try #require(try graph.first(Card.all))
      card.wrappedValue.holder = riders[0].objectID
      #expect(riders[0].pass?.card == card.objectID && riders[1].pass?.card == nil)
      let pass = riders[0].pass
      riders[0].pass = nil
      #expect(card.wrappedValue.holder == nil)
      riders[1].pass = pass
      #expect(card.wrappedValue.holder == riders[1].objectID)
      try graph.delete(riders[1])
      #expect(graph.isDeleted(card))
    }
    #expect(try await container.checkIntegrity().isClean)
  }

  @Test(arguments: TestStore.persistent)
  func valuesAreCopiedBetweenFormats(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Rider.self, Card.self, store: store)
    let riders = try await container.transaction { Self.fill($0) }
    let dump = try await container.dump()
    #expect(dump.contains("pass.uses.value=3"))
    for format in TestStore.persistent {
      let copy = try await container.copy(to: format.makeDescription())
      #expect(try await copy.mainContext.fetch(Rider.all).map(\.wrappedValue) == riders)
      #expect(try await copy.dump() == dump)
    }
  }

  @Test(arguments: TestStore.all)
  func aLiveQueryFollowsAPart(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Rider.self, Card.self, store: store)
    try await container.transaction { _ = Self.fill($0) }
    var gold = container.mainContext.observe(Rider.filter { $0.pass.tier == .gold }.count)
      .makeAsyncIterator()
    #expect(try await gold.next() == 1)
    try await container.transaction { _ = try $0.update(Rider.all, .set(\.pass, to: nil)) }
    #expect(try await gold.next() == 0)
  }
}
