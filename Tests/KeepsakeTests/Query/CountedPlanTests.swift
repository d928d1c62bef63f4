import Keepsake
import KeepsakeTesting
import Testing

/// SQLite's plans follow the number of rows that have the values asked for.
@Suite struct CountedPlanTests {
  struct Room: Entity {
    var isLit = false
    var lamps = ToMany<Lamp>()

    static var rules: [Rule<Self>] { [.relationship(\.lamps, inverse: \.room)] }
  }

  struct Lamp: Entity {
    var watts = 0
    var isBroken = false
    var room: ObjectID<Room>?

    static var rules: [Rule<Self>] { [.index(\.watts), .index(\.isBroken)] }
  }

  private let log = Locked<[String]>([])

  /// Ten rooms of 400 lamps. Every 300th lamp is broken.
  private func stack() async throws -> PersistentContainer {
    let store = StoreDescription.sqliteInMemory.loggingSQL { [log] entry in
      log.withLock { $0.append(entry.sql) }
    }
    let container = try await PersistentContainer.open(
      model: ObjectModel(Room.self, Lamp.self), store: store)
    try await container.transaction { graph in
      let rooms = (0..<10).map { graph.insert(Room(isLit: $0 == 0)).objectID }
      for watts in 0..<4_000 {
        graph.insert(
          Lamp(watts: watts, isBroken: watts.isMultiple(of: 300), room: rooms[watts / 400]))
      }
    }
    return container
  }

  @Test func aRareValueIsFoundFirstAndACommonOneIsSoughtInOrder() async throws {
    let container = try await stack()
    for (isBroken, index, watts) in [(true, "(isBroken)", [0, 300]), (false, "(watts)", [1, 2])] {
      let query = Lamp.filter { $0.isBroken == isBroken }.sorted(by: \.watts).limit(2)
      #expect(try await container.queryPlan(for: query).contains(index))
      #expect(try await container.mainContext.fetch(query).map(\.watts) == watts)
    }
  }

  @Test func fewMembersAreAddedUpForAllOwnersAtOnce() async throws {
    let context = try await stack().newBackgroundContext()
    let query = Room.all.select { room in
      let broken = room.lamps.filter { $0.isBroken && $0.watts < 1_300 }
      return (broken.sum(of: \.watts), broken.maximum(of: \.watts), broken.count)
    }
    let rows = try await context.fetch(query)
    #expect(rows.map(\.0) == [300, 600, 900, 1_200, 0, 0, 0, 0, 0, 0])
    #expect(rows.map(\.1) == [300, 600, 900, 1_200, nil, nil, nil, nil, nil, nil])
    #expect(rows.map(\.2) == [2, 1, 1, 1, 0, 0, 0, 0, 0, 0])
    #expect(log.withLock { $0.last?.contains("GROUP BY") } == true)
  }

  @Test func anUnsavedEditOfALinkedObjectReadsNoneOfTheRowsThatLeadToIt() async throws {
    try await stack().newBackgroundContext().perform { [log] graph in
      let rooms = try graph.fetch(Room.all)
      rooms[0].isLit = false
      rooms[1].isLit = true
      rooms[2].isLit = true
      log.withLock { $0 = [] }
      #expect(try graph.count(Lamp.filter { $0.room.isLit }) == 800)
      #expect(
        try graph.fetch(Lamp.all.grouped(by: \.room.isLit).count) == [true: 800, false: 3_200])
      let statements = log.withLock { $0.filter { $0.contains("Lamp") } }
      #expect(statements.count == 2 && statements.allSatisfy { $0.contains("count(*)") })
    }
  }

  @Test(arguments: TestStore.all)
  func aCountOrAnExtremeThrowsWhereAFetchDoes(store: TestStore) async throws {
    try await store.inEveryState(Room.self, Lamp.self) { graph in
      for watts in [0, -5, 7] { graph.insert(Lamp(watts: watts)) }
    } check: { context, _ throws in
      let query = Lamp.filter { $0.watts > -9 && 10 / $0.watts != 3 }
      await #expect(throws: QueryError.self) { try await context.count(query.limit(1)) }
      await #expect(throws: QueryError.self) { try await context.fetch(query.minimum(of: \.watts)) }
      #expect(try await context.count(query.sorted(by: \.watts).limit(1)) == 1)
    }
  }
}
