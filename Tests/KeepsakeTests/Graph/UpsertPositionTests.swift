import Keepsake
import KeepsakeTesting
import Testing

@Suite struct UpsertPositionTests {
  /// A raw value that can be stored although it does not read back.
  struct Grade: RawRepresentable, AttributeValue {
    var rawValue = 0

    init(unchecked: Int) { rawValue = unchecked }

    init?(rawValue: Int) {
      guard rawValue >= 0 else { return nil }
      self.rawValue = rawValue
    }
  }

  struct Part: Entity {
    var key = ""
    var serial: Int?
    var size = 1
    var weight = 0.0
    var grade = Grade(unchecked: 0)
    var crate: ObjectID<Crate>?

    static var rules: [Rule<Self>] {
      [
        .unique(\.key), .unique(\.serial), .range(\.size, 1...),
        .check("is unlucky") { $0.size != 13 },
      ]
    }
  }

  struct Crate: Entity {
    var parts = ToMany<Part>()

    static var rules: [Rule<Self>] {
      [.relationship(\.parts, inverse: \.crate), .count(\.parts, 0...1)]
    }
  }

  private func open(_ store: TestStore) async throws -> PersistentContainer {
    try await .forTesting(Part.self, Crate.self, store: store)
  }

  private func upsert(_ parts: [Part], in context: ObjectContext) async throws {
    _ = try await context.perform { try $0.upsert(contentsOf: parts, by: \.key, updating: .all) }
  }

  private func positions(savingIn context: ObjectContext) async throws -> [Int?] {
    try await #require(throws: ObjectValidationError.self) { try await context.save() }
      .failures.map(\.upsertPosition)
  }

  @Test(arguments: TestStore.all)
  func eachKindOfFailureNamesItsValue(store: TestStore) async throws {
    let container = try await open(store)
    try await container.upsert(Part(key: "stored"), by: \.key, updating: [])
    let parts = [
      Part(key: "a", serial: 1), Part(key: "b", weight: .nan), Part(key: "c", serial: 1),
      Part(key: "d", size: 13), Part(key: "e", crate: ObjectID(number: 1 << 50)),
      Part(key: "stored", size: 0),
    ]
    let error = try await #require(throws: ObjectValidationError.self) {
      try await container.upsert(contentsOf: parts, by: \.key, updating: .all)
    }
    #expect(error.failures.map(\.upsertPosition) == [5, 1, 2, 3, 4])
    #expect(error.failures.map(\.otherUpsertPosition) == [nil, nil, 0, nil, nil])
    #expect(error.description.contains("At position 2 of the upsert, Part "))
    #expect(error.description.contains(", from position 0"))
  }

  @Test(arguments: SaveTarget.all)
  func aRepeatedKeyNamesTheValueThatSetThePropertyAtEverySave(target: SaveTarget) async throws {
    let context = try await target.open([Part.self, Crate.self]).context()
    try await upsert(
      [Part(key: "a"), Part(key: "a", size: 0), Part(key: "a", size: 0, weight: 1)], in: context)
    for _ in 0..<2 { #expect(try await positions(savingIn: context) == [1]) }
  }

  @Test(arguments: SaveTarget.all)
  func otherEditsHaveNoPosition(target: SaveTarget) async throws {
    let context = try await target.open([Part.self, Crate.self]).context()
    try await context.perform { graph in
      let ids = try graph.upsert(contentsOf: [Part(key: "a")], by: \.key, updating: .all)
      try graph.existingObject(with: ids[0]).size = 0
      try graph.upsert(Part(key: "b", size: 0), by: \.key, updating: .all)
      graph.insert(Part(key: "c", size: 0))
    }
    #expect(try await positions(savingIn: context) == [nil, nil, nil])
  }

  @Test(arguments: SaveTarget.all)
  func aFullRelationshipNamesTheLastValueToJoinIt(target: SaveTarget) async throws {
    let stack = try await target.open([Part.self, Crate.self])
    let crate = try await stack.save { $0.insert(Crate()).objectID }
    let context = stack.context()
    try await upsert(
      [Part(key: "a", crate: crate), Part(key: "b", crate: crate), Part(key: "c")], in: context)
    #expect(try await positions(savingIn: context) == [1])
  }

  @Test(arguments: TestStore.all, [false, true])
  func aPositionReachesTheStoreThroughAParent(store: TestStore, isDirect: Bool) async throws {
    let container = try await open(store)
    let parent = container.newBackgroundContext()
    let child = parent.newChildContext()
    try await upsert([Part(key: "a"), Part(key: "b")], in: child)
    if !isDirect { try await child.save() }
    try await container.upsert(Part(key: "b"), by: \.key, updating: [])
    let error = try await #require(throws: ObjectValidationError.self) {
      try await (isDirect ? child : parent).saveToStore()
    }
    #expect(error.failures.map(\.upsertPosition) == [1])
  }

  @Test(arguments: SaveTarget.all)
  func aConflictNamesItsValue(target: SaveTarget) async throws {
    let stack = try await target.open([Part.self, Crate.self])
    let id = try await stack.save { $0.insert(Part(key: "b")).objectID }
    let context = stack.context()
    try await upsert([Part(key: "a"), Part(key: "b", size: 2)], in: context)
    try await stack.save { try $0.existingObject(with: id).size = 3 }
    let error = try await #require(throws: MergeConflictError.self) { try await context.save() }
    #expect(error.conflicts.map(\.upsertPosition) == [1])
  }

  @Test(arguments: TestStore.all)
  func anUnreadableValueIsNamedInTheCallAndAtTheSave(store: TestStore) async throws {
    let container = try await open(store)
    let parts = [Part(key: "a"), Part(key: "b", grade: Grade(unchecked: -1))]
    let atSave = try await #require(throws: ObjectError.self) {
      try await container.upsert(contentsOf: parts, by: \.key, updating: .all)
    }
    let inCall = try await #require(throws: ObjectError.self) {
      try await container.newBackgroundContext().perform { graph in
        let held = graph.insert(Part(key: "b"))
        try graph.upsert(contentsOf: parts, by: \.key, updating: .all)
        return held.objectID
      }
    }
    for error in [atSave, inCall] {
      #expect(error.upsertPosition == 1 && error.reason == .unreadable(property: "grade"))
      #expect(error.description.hasPrefix("At position 1 of the upsert"))
    }
  }

  @Test func aDamagedMatchNamesTheValueThatLookedItUp() async throws {
    let store = try TestStore.sqlite.makeDescription()
    let container = try await PersistentContainer.open(
      model: ObjectModel(Part.self, Crate.self), store: store)
    try await container.upsert(Part(key: "b"), by: \.key, updating: [])
    try OtherProgram(#require(store.url), runs: "UPDATE Part SET _spelling = 'damaged'")
    let error = try await #require(throws: ObjectError.self) {
      try await container.upsert(
        contentsOf: [Part(key: "a"), Part(key: "b")], by: \.key, updating: .all)
    }
    #expect(error.upsertPosition == 1)
  }
}
