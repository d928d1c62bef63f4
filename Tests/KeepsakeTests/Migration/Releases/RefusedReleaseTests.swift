import Keepsake
import KeepsakeTesting
import Testing

/// An earlier release that would lose something, on a store that may never have seen it.
@Suite struct RefusedReleaseTests {
  private static let optional = AttributeDescription(name: "a", type: .int64, isOptional: true)

  private static func list(isOrdered: Bool, _ attributes: AttributeDescription...)
    -> EntityDescription
  {
    EntityDescription(
      name: "Item", attributes: attributes,
      relationships: [.init(name: "b", destination: "Item", isToMany: true, isOrdered: isOrdered)])
  }

  @Test(arguments: TestStore.persistent)
  func nilAndOrderAreGivenUpOnlyInAStage(store: TestStore) async throws {
    let old = try await OldStore(
      store, ObjectModel(entities: [Self.list(isOrdered: true, Self.optional)])
    ) {
      let (first, second) = try ($0.insert(entity: "Item"), $0.insert(entity: "Item", ["a": 4]))
      for member in [second, first] { try first.add(member, to: "b") }
    }
    let strict = Self.list(isOrdered: false, .number("a"))
    let error = try await old.refusal(strict)
    #expect(error.obstacles == [.wouldConvert("Item.b"), .wouldConvert("Item.a")])
    #expect(error.description.contains("Item.b would lose its order"))
    #expect(error.description.contains("Where Item.a is nil, it would take its default"))
    let stage = MigrationStage("strict", converting: ["Item.b", "Item.a"])
    #expect(try await old.open(strict, through: [stage]).values("Item.a") == [0, 4])
  }

  @Test(arguments: TestStore.persistent)
  func withNoNilAndNoMembersNothingIsLost(store: TestStore) async throws {
    let old = try await OldStore(store, Self.list(isOrdered: true, Self.optional), rows: [["a": 4]])
    #expect(try await old.open(Self.list(isOrdered: false, .number("a"))).values("Item.a") == [4])
  }

  @Test(arguments: TestStore.persistent)
  func aModelThatTheStoreHasLeftIsNeverTakenForALaterOne(store: TestStore) async throws {
    let unused = AttributeDescription(name: "x", type: .date, isOptional: true)
    let first = EntityDescription.item(.number("a"), unused)
    let old = try await OldStore(store, first, rows: [])
    var later = unused
    later.name = "y"
    try await old.open(.item(Self.optional, later)).closing { container in
      try await container.transaction { _ = try $0.insert(entity: "Item") }
    }
    #expect(try await old.refusal(first).obstacles == [.wouldConvert("Item.a")])
  }

  @Test(arguments: TestStore.persistent)
  func aNameThatHasChangedHandsIsNotAnAddition(store: TestStore) async throws {
    let first = EntityDescription.item(.text("a"))
    let old = try await OldStore(store, first, rows: [["a": "x"]])
    try await old.open(.item(.text("a"), .text("b", was: "a"))).close()
    #expect(try await old.refusal(first).obstacles == [.wouldDrop("Item.b")])
  }

  @Test(arguments: TestStore.persistent)
  func aStageOrALossEndsTheWayBack(store: TestStore) async throws {
    let first = EntityDescription.item(.text("a"))
    let second = EntityDescription.item(.text("a"), .number("b"))
    let old = try await OldStore(store, first, rows: [["a": "x"]])
    try await old.open(second).close()
    try await old.open(second, through: [MigrationStage("fill") { _ in }]).close()
    #expect(try await old.refusal(first).obstacles == [.unknownStage("fill")])
  }

  @Test func aLaterFieldWithNoDefaultEndsTheWayBack() async throws {
    struct Short: AttributeValue { var size = 1 }
    struct Long: AttributeValue { var size: Int, name: String }
    let old = try await OldStore(.binary, holding: [[Short]()])
    try await old.edit([Long].self) { $0.append(Long(size: 1, name: "a")) }
    #expect(try await old.refusal(as: [Short].self).obstacles == [.wouldDrop("Item.value[].name")])
  }

  @Test(arguments: TestStore.persistent)
  func aRuleMayBeAddedAndDroppedAgain(store: TestStore) async throws {
    let first = EntityDescription.item(.text("a"))
    var unique = first
    unique.uniqueKeys = [["a"]]
    let old = try await OldStore(store, first, rows: [["a": "x"]])
    try await old.open(unique).close()
    let container = try await old.open(first)
    try await container.transaction { _ = try $0.insert(entity: "Item", ["a": "x"]) }
    #expect(try await container.values("Item.a") == ["x", "x"])
  }

  @Test(arguments: TestStore.persistent)
  func aFieldKeepsItsNilAndItsValue(store: TestStore) async throws {
    struct Strict: DefaultedValue { var rating = 3 }
    struct Loose: AttributeValue { var rating: Int? }
    struct Wider: AttributeValue { var rating = 1, stars = 2 }
    let nils = try await OldStore(store, holding: [Loose()])
    #expect(try await nils.refusal(as: Strict.self).description.contains("became non-optional"))
    let stage = MigrationStage("rate", converting: ["Item.value"])
    #expect(try await nils.read(as: Strict.self, through: [stage]) == [Strict()])
    let wide = try await OldStore(store, holding: [Wider()])
    #expect(try await wide.refusal(as: Strict.self).obstacles == [.wouldDrop("Item.value.stars")])
  }

  @Test(arguments: TestStore.persistent)
  func aNilThatItHasDroppedComesBack(store: TestStore) async throws {
    struct Short: AttributeValue { var size = 1 }
    struct Long: AttributeValue { var size = 1, alert: Int? = 10 }
    enum Early { struct Item: Entity { var value = Short() } }
    struct Item: Entity { var value = Long(), alert: Int? = 10 }
    let old = try await OldStore(store, ObjectModel(Item.self)) {
      $0.insert(Item(value: Long(alert: nil), alert: nil))
    }
    try await old.open(ObjectModel(Early.Item.self)).close()
    let items = try await old.open(ObjectModel(Item.self)).mainContext.fetch(Item.all)
    #expect(items.map { [$0.alert, $0.value.alert] } == [[nil, nil]])
  }
}
