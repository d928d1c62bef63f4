import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Observation
import Testing

@Suite struct EmbeddedValueTests {
  typealias Resident = Postal.Resident
  typealias Address = Postal.Address

  private func inEveryState(
    _ store: TestStore, _ check: (ObjectContext, [Resident]) async throws -> Void
  ) async throws {
    try await store.inEveryState(
      Postal.Country.self, Resident.self, make: { Postal.fill($0) }, check: check)
  }

  @Test(arguments: TestStore.all)
  func valuesReadBackAndTheirPartsCanBeQueried(store: TestStore) async throws {
    try await inEveryState(store) { context, residents throws in
      func names(_ query: Query<Resident>) async throws -> String {
        try await context.fetch(query).map(\.name).joined()
      }
      let all = Resident.all
      #expect(try await context.fetch(all).map(\.wrappedValue) == residents)
      #expect(try await names(all.filter { $0.home.city == "Oslo" }) == "a")
      #expect(try await names(all.filter { $0.holiday == nil }) == "a")
      #expect(try await names(all.filter { $0.holiday.note == nil }) == "ab")
      #expect(try await names(all.filter { $0.holiday.place.east > 1 }) == "c")
      #expect(try await names(all.filter { $0.holiday.country.name == "Norway" }) == "b")
      #expect(try await names(all.filter { $0.holiday == residents[2].holiday }) == "c")
      #expect(try await names(all.filter { $0.home != residents[1].home }) == "ac")
      #expect(try await names(all.filter { ($0.holiday ?? $0.home).city == "Oslo" }) == "ab")
      #expect(try await names(all.sorted(by: \.home.city).prefetching(\.home.country)) == "bca")
      #expect(try await names(all.sorted(by: \.holiday?.city)) == "acb")
      #expect(try await names(Resident.filter(format: "holiday.country.name == 'Norway'")) == "b")
      #expect(try await context.fetch(all.select(\.home.city)) == ["Oslo", "Bergen", "Lund"])
      let byCity = try await context.fetch(all.grouped { $0.holiday.city }.count)
      #expect(byCity == [nil: 1, "Oslo": 1, "": 1])
      let dynamic = DynamicQuery("Resident").filter { $0["home"]["city"] == "Lund" }
      #expect(try await context.fetch(dynamic).map { try $0.value("holiday.place.east") } == [2.0])
      await #expect(throws: QueryError.self) { try await context.fetch(all.select(\.home)) }
      await #expect(throws: QueryError.self) { try await context.fetch(all.sorted(by: \.home)) }
    }
  }

  @Test(arguments: TestStore.all)
  func everyWayToEditKeepsAValueWhole(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Postal.model, store: store)
    try await container.transaction { _ = Postal.fill($0) }
    let context = container.newBackgroundContext()
    let expected = try await context.performAndSave { graph in
      let all = try graph.fetch(Resident.all)
      let norway = try #require(try graph.first(Postal.Country.all))
      let dynamic = try graph.fetch(DynamicQuery("Resident"))
      try norway.guests.add(all[0])
      #expect(all[0].holiday == Address(country: norway.objectID))
      try dynamic[1].set("holiday", to: nil)
      #expect(try all[1].holiday == nil && norway.guests.count == 1)
      try dynamic[1].set("holiday.place.north", to: 5)
      #expect(all[1].holiday == Address(place: Postal.Point(north: 5)))
      all[1].holiday = nil
      try graph.update(Resident.filter { $0.name == "b" }, .set(\.holiday, to: Address(note: nil)))
      #expect(all[1].holiday == Address(note: nil))
      try graph.update(Resident.all, .set(\.home.city) { $0.home.city + "!" })
      try graph.upsert(
        Resident(name: "c", home: Address(street: "Lane")), by: \.name, updating: [\.holiday])
      #expect(all[2].wrappedValue == Resident(name: "c", home: Address(city: "Lund!")))
      try graph.delete(norway)
      #expect(all[0].holiday == Address() && all[0].home.country == nil)
      return all.map(\.wrappedValue)
    }
    #expect(try await container.mainContext.fetch(Resident.all).map(\.wrappedValue) == expected)
    #expect(try await context.count(Resident.filter { $0.holiday.street != nil }) == 2)
    #expect(try await container.checkIntegrity().isClean)
  }

  @Test(arguments: TestStore.all)
  func rulesHoldOfParts(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Postal.model, store: store)
    try await container.transaction { _ = Postal.fill($0) }
    let error = await #expect(throws: ObjectValidationError.self) {
      try await container.transaction {
        _ = $0.insert(
          Resident(holiday: Address(city: "Llanfairpwll", place: Postal.Point(east: 2))))
      }
    }
    #expect(
      error?.failures.map(\.properties) == [
        ["holiday.city"], ["holiday.place.north", "holiday.place.east"],
      ])
    #expect(
      try await container.queryPlan(for: Resident.filter { $0.home.city == "x" }).contains(
        "home.city"))
  }

  enum Change: CaseIterable {
    case street, city, clear

    func apply(to resident: inout Resident) {
      switch self {
      case .street: resident.holiday?.street = "Lane"
      case .city: resident.holiday?.city = "Rome"
      case .clear: resident.holiday = nil
      }
    }
  }

  @Test(arguments: TestStore.all, [MergePolicy.objectTrump, .storeTrump])
  func partsMergeUnlessOneSideClearsTheValue(store: TestStore, policy: MergePolicy) async throws {
    for (mine, theirs) in [(Change.street, Change.city), (.street, .clear), (.clear, .city)] {
      let container = try await PersistentContainer.forTesting(Postal.model, store: store)
      let start = Resident(holiday: Address(city: "Oslo", note: nil))
      let id = try await container.transaction { $0.insert(start).objectID }
      let context = container.newBackgroundContext(mergePolicy: policy)
      try await context.update(id) { mine.apply(to: &$0) }
      try await container.transaction {
        theirs.apply(to: &(try $0.existingObject(with: id)).wrappedValue)
      }
      try await context.save()
      var expected = start
      let winner = policy == .objectTrump ? mine : theirs
      for change in [mine, theirs].contains(.clear) ? [winner] : [mine, theirs] {
        change.apply(to: &expected)
      }
      #expect(try await context.existingObject(with: id).wrappedValue == expected)
      #expect(
        try await context.count(Resident.filter { $0.holiday.city == expected.holiday?.city }) == 1)
    }
  }

  @Test(arguments: TestStore.all)
  func overwritingKeepsAPartOfAValueThatTheOtherSideMade(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Postal.model, store: store)
    let id = try await container.transaction { $0.insert(Resident()).objectID }
    let context = container.newBackgroundContext(mergePolicy: .overwrite)
    try await context.update(id) { $0.name = "a" }
    try await container.transaction { try $0.existingObject(with: id).holiday = Address() }
    try await context.update(id) { $0.holiday?.city = "Rome" }
    try await context.save()
    #expect(try await context.existingObject(with: id).holiday == Address(city: "Rome"))
  }

  @Test @MainActor func aChangeToAPartIsOneToItsValue() async throws {
    let container = try await PersistentContainer.forTesting(Postal.model)
    let resident = container.mainGraph.insert(Resident())
    try await container.mainContext.save()
    let hasChanged = Locked(false)
    withObservationTracking {
      _ = resident.home.city
    } onChange: {
      hasChanged.withLock { $0 = true }
    }
    resident.home.city = "Oslo"
    #expect(hasChanged.withLock { $0 })
    let changes = try await container.mainContext.save().changes
    #expect(changes.changedProperties(of: resident.objectID) == ["home.city"])
    #expect(changes.didChange(\.home, of: resident.objectID))
    #expect(!changes.didChange(\.holiday, of: resident.objectID))
  }

  @Test func whatCannotBeAPartIsRefused() {
    struct Bag: EmbeddedValue { var residents = ToMany<Resident>() }
    struct Owner: Entity { var bag = Bag() }
    #expect(
      #expect(throws: ModelError.self) { try ObjectModel(Owner.self) }?.property == "bag.residents")
  }

  @Test func aQueryOnPartOfACodableValueNamesTheFix() async throws {
    struct Options: AttributeValue { var volume = 0 }
    struct Alarm: Entity { var options = Options() }
    let context = try await PersistentContainer.forTesting(Alarm.self).mainContext
    let errors = await [
      #expect(throws: QueryError.self) {
        try await context.fetch(Alarm.all.sorted(by: \.options.volume))
      },
      #expect(throws: QueryError.self) {
        try await context.fetch(DynamicQuery("Alarm").sorted(by: "options.volume"))
      },
    ]
    #expect(errors.allSatisfy { $0?.description.contains("EmbeddedValue") == true })
  }
}
