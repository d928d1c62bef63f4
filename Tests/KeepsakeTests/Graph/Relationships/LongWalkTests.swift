import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// Following a relationship from many objects reads ahead, which must not show in what is found.
@Suite struct LongWalkTests {
  private struct Road: Entity {
    var number = 0
    var houses = ToMany<House>()

    static var rules: [Rule<Self>] {
      [.relationship(\.houses, inverse: \.road, onDelete: .cascade)]
    }
  }

  private struct House: Entity {
    var number = 0
    var isLit = false
    var road: ObjectID<Road>?
    var rooms = ToMany<Room>()

    static var rules: [Rule<Self>] {
      [.relationship(\.rooms, inverse: \.house, onDelete: .cascade)]
    }
  }

  private struct Room: Entity { var house: ObjectID<House>? }

  private static let count = 200

  /// Some roads have no houses, and the houses of one road are far apart.
  private func stack(_ store: StoreDescription) async throws -> PersistentContainer {
    let container = try await PersistentContainer.open(
      model: ObjectModel(Road.self, House.self, Room.self), store: store)
    try await container.transaction { graph in
      let roads = (0..<Self.count).map { graph.insert(Road(number: $0 * 37 % Self.count)).objectID }
      for number in 0..<2 * Self.count {
        let house = graph.insert(House(number: number, road: roads[number * number % Self.count]))
        if number.isMultiple(of: 2) { graph.insert(Room(house: house.objectID)) }
      }
    }
    return container
  }

  private static func check(_ road: Managed<Road>, in graph: ObjectGraph) throws {
    #expect(try Array(road.houses) == graph.fetch(House.filter { $0.road == road.objectID }))
  }

  @Test(arguments: TestStore.all)
  func eachOwnerGetsItsOwnMembers(store: TestStore) async throws {
    let container = try await stack(store.makeDescription())
    for query in [Road.all, Road.all.sorted(by: \.number), Road.filter { $0.number < 120 }] {
      for query in [query, query.prefetching(\.houses)] {
        for context in [container.newBackgroundContext(), container.mainContext] {
          try await context.perform { graph in
            for road in try graph.fetch(query) { try Self.check(road, in: graph) }
          }
        }
      }
    }
  }

  @Test(arguments: TestStore.all, [false, true])
  func changesToOwnersThatAreStillToComeAreSeen(store: TestStore, prefetches: Bool) async throws {
    try await stack(store.makeDescription()).newBackgroundContext().perform { graph in
      let roads = try graph.fetch(prefetches ? Road.all.prefetching(\.houses) : Road.all)
      let houses = try graph.fetch(House.all)
      for (place, road) in roads.enumerated() {
        switch place {
        case 40: houses[1].road = roads[41].objectID
        case 80: graph.insert(House(road: roads[81].objectID))
        case 120: try graph.delete(houses[11])
        default: break
        }
        try Self.check(road, in: graph)
      }
    }
  }

  @Test(arguments: [false, true])
  func aLongWalkTakesFewQueries(prefetches: Bool) async throws {
    let statements = Mutex(0)
    let container = try await stack(
      .sqliteInMemory.loggingSQL { _ in statements.withLock { $0 += 1 } })
    statements.withLock { $0 = 0 }
    let rooms = try await container.newBackgroundContext().perform { graph in
      try graph.fetch(prefetches ? Road.all.prefetching(\.houses) : Road.all)
        .flatMap { try $0.houses }.flatMap { try $0.rooms }.count
    }
    #expect(rooms == Self.count)
    #expect(statements.withLock { $0 } < (prefetches ? 70 : 100))
  }

  @Test func aWalkThatSkipsOwnersReadsOnlyTheirMembers() async throws {
    let statements = Mutex(0)
    let container = try await stack(
      .sqliteInMemory.loggingSQL { entry in
        statements.withLock { $0 += entry.sql.contains("House") ? 1 : 0 }
      })
    statements.withLock { $0 = 0 }
    try await container.newBackgroundContext().perform { graph in
      for road in try graph.fetch(Road.all) where road.number.isMultiple(of: 2) {
        _ = try road.houses.map(\.objectID).count
      }
    }
    #expect(statements.withLock { $0 } == Self.count / 2)
  }

  @Test(arguments: [false, true])
  func aWalkThatChangesEachOwnerDoesNotReadTheOthersAgain(goesBack: Bool) async throws {
    let statements = Mutex<[String]>([])
    let container = try await stack(
      .sqliteInMemory.loggingSQL { entry in
        if entry.sql.contains("House") { statements.withLock { $0.append(entry.sql) } }
      })
    statements.withLock { $0 = [] }
    try await container.newBackgroundContext().perform { graph in
      let roads = try graph.fetch(Road.all)
      for road in goesBack ? roads + roads.reversed() : roads {
        let count = try road.houses.map(\.objectID).count
        graph.insert(House(road: road.objectID))
        #expect(try road.houses.map(\.objectID).count == count + 1)
      }
    }
    // The first statement is for one owner, so any that differs from it is for many.
    let run = statements.withLock { $0 }
    #expect((1...3).contains(run.count { $0 != run[0] }))
  }

  @Test(arguments: [TestStore.inMemory, .sqliteInMemory])
  func aLongWalkFreesTheMembersThatItHasPassedUnlessTheyAreHeld(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(
      Road.self, House.self, Room.self, store: store)
    try await container.transaction { graph in
      for number in 0..<500 {
        graph.insert(House(number: number, road: graph.insert(Road()).objectID))
      }
    }
    for context in [container.newBackgroundContext(), container.mainContext] {
      try await context.perform { graph in
        let roads = try graph.fetch(Road.all)
        weak var passed: Managed<House>?
        var held: Managed<House>?
        for (place, road) in roads.enumerated() {
          let house = try #require(try road.houses.map { $0 }.first)
          switch place {
          case 50: passed = house
          case 51: held = house
          case 52: house.isLit = true
          default: break
          }
        }
        #expect(passed == nil)
        let houses = try roads.flatMap { try $0.houses.map { $0 } }
        #expect(houses.map(\.number) == Array(0..<500))
        #expect(houses[51] === held)
        #expect(houses.filter(\.isLit) == [houses[52]])
        #expect(try graph.fetch(House.all) == houses)
      }
    }
  }

  @Test func aWalkThatIsRepeatedIsThenKept() async throws {
    let spy = StackSpy()
    let context = try await stack(.inMemory.watched(by: spy)).newBackgroundContext()
    try await context.perform { graph in
      let roads = try graph.fetch(Road.all)
      let reads = try (0..<3).map { _ in
        spy.reset()
        for road in roads { _ = try road.houses.map(\.number) }
        return spy.fetchCount
      }
      #expect(reads[1] < reads[0] && reads[2] == 0)
    }
  }

  /// Links are sorted by their place, so those of many owners come mingled.
  @Test(arguments: [TestStore.inMemory, .sqliteInMemory])
  func ownersThatShareMembersEachKeepTheirOrder(store: TestStore) async throws {
    struct Stop: Entity { var number = 0 }
    struct Route: Entity {
      var stops = ToMany<Stop>()

      static var rules: [Rule<Self>] { [.relationship(\.stops, ordered: true)] }
    }
    let expected = (0..<60).map { route in (0..<route % 7).map { (route + $0 * 3) % 10 } }
    let container = try await PersistentContainer.forTesting(Route.self, Stop.self, store: store)
    try await container.transaction { graph in
      let stops = (0..<10).map { graph.insert(Stop(number: $0)) }
      for numbers in expected {
        try graph.insert(Route()).stops.add(contentsOf: numbers.map { stops[$0] })
      }
    }
    let found = try await container.newBackgroundContext().perform { graph in
      try graph.fetch(Route.all).map { try $0.stops.map(\.number) }
    }
    #expect(found == expected)
  }

  @Test(arguments: [TestStore.inMemory, .sqliteInMemory])
  func cancellingEndsALongPrefetch(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(
      Road.self, House.self, Room.self, store: store)
    try await container.transaction { graph in
      let roads = (0..<3).map { _ in graph.insert(Road()).objectID }
      for number in 0..<1_500 { graph.insert(House(road: roads[number % 3])) }
    }
    let task = Task {
      try await container.newBackgroundContext().perform { graph in
        // unsafe: the task is not kept beyond the closure.
        withUnsafeCurrentTask { $0?.cancel() }
        return try graph.fetch(Road.all.prefetching(\.houses)).map { try $0.houses.count }
      }
    }
    await #expect(throws: CancellationError.self) { try await task.value }
  }

  @Test func anUnreadableMemberTroublesOnlyItsOwner() async throws {
    let store = try TestStore.sqlite.makeDescription()
    let context = try await stack(store).newBackgroundContext()
    // This house is on the road in place 64.
    try OtherProgram(#require(store.url), runs: "UPDATE House SET isLit = 2 WHERE number = 8")
    func walk(_ count: Int) async throws -> Int {
      try await context.perform {
        try $0.fetch(Road.all).prefix(count).flatMap { try $0.houses }.count
      }
    }
    #expect(try await walk(64) == (0..<2 * Self.count).count { $0 * $0 % Self.count < 64 })
    await #expect(throws: ObjectError.self) { try await walk(65) }
  }
}
