import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct ChangedCaseTests {
  enum Three: String, AttributeValue { case paper, audio, braille }
  enum Two: String, AttributeValue { case audio, paper }
  enum One: String, AttributeValue { case paper }
  struct Book<Format: AttributeValue>: AttributeValue {
    var title = ""
    var formats: [Format] = []
    var last: Format
  }

  @Test(arguments: TestStore.persistent)
  func aLostCaseIsRefusedUntilAStageReplacesIt(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [Three.paper, .braille])
    let error = try await old.refusal(as: Two.self)
    #expect(error.differences == ["Item.value lost the case braille"])
    #expect(error.description.contains(#"has the unknown case "braille""#))
    #expect(try await obstacles(from: Three.self, to: Two.self) == [.wouldConvert("Item.value")])
    #expect(try await obstacles(from: Two.self, to: One.self) == [.wouldConvert("Item.value")])
    let stages = [
      MigrationStage("no braille", converting: ["Item.value"]) { migration in
        try migration.forEach("Item") {
          try $0.set("value", to: Two(rawValue: $0.oldValue("value")) ?? .audio)
        }
      }
    ]
    #expect(try await obstacles(from: Three.self, to: Two.self, through: stages) == [])
    #expect(try await old.read(as: Two.self, through: stages) == [.paper, .audio])
  }

  @Test(arguments: TestStore.persistent)
  func casesMayComeAndUnusedOnesMayGo(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [Two.paper])
    #expect(try await old.read(as: One.self) == [.paper])
    #expect(try await old.read(as: Three.self) == [.paper])
    #expect(try await obstacles(from: One.self, to: Three.self) == [])
  }

  @Test(arguments: TestStore.persistent)
  func aLostCaseIsSeenWithinAnyValue(store: TestStore) async throws {
    func check<Old: AttributeValue, New: AttributeValue>(
      _ value: Old, as new: New.Type, _ place: String
    )
      async throws
    {
      let error = try await OldStore(store, holding: [value]).refusal(as: new)
      #expect(error.description.contains("lost the case braille\(place)"), "\(error)")
      #expect(error.description.contains("unknown case \"braille\"\(place)"), "\(error)")
      #expect(try await obstacles(from: Old.self, to: new) == [.wouldConvert("Item.value")])
    }
    enum Rich: AttributeValue {
      case paper(pages: Int)
      case braille(cells: Int)
      case audio
    }
    enum Poor: AttributeValue {
      case paper(pages: Int)
      case audio
    }
    enum Holding<Format: AttributeValue>: AttributeValue {
      case none
      case copies(Int, of: Format)
    }
    try await check([Three.braille], as: [Two].self, " in []")
    try await check([Book(last: Three.braille)], as: [Book<Two>].self, " in [].last")
    try await check(["private": Three.braille], as: [String: Two].self, " in []")
    try await check([Three.braille: 1], as: [Two: Int].self, " in [key]")
    try await check(Rich.braille(cells: 1), as: Poor.self, "")
    try await check(Holding.copies(1, of: Three.braille), as: Holding<Two>.self, " in copies.of")
  }

  @Test(arguments: TestStore.persistent)
  func textMayBecomeAnEnumOnlyIfEveryValueIsACase(store: TestStore) async throws {
    let old = try await OldStore(store, holding: ["paper", "braille"])
    #expect(try await old.refusal(as: Two.self).description.contains("braille"))
    #expect(try await obstacles(from: String.self, to: Three.self) == [.wouldConvert("Item.value")])
    #expect(try await old.read(as: Three.self) == [.paper, .braille])
    try await old.edit(String.self) { $0 += "back" }
    #expect(try await old.refusal(as: Three.self).description.contains("paperback"))
  }

  @Test func everyCaseOfANumberedEnumIsKnown() async throws {
    enum Wide: Int16, AttributeValue {
      case low = -300
      case middle = 7
      case high = 9_000
    }
    enum Narrow: Int16, AttributeValue { case middle = 7 }
    #expect(
      try Holder<Narrow>.model.differences(from: Holder<Wide>.model) == [
        "Item.value lost the case -300, and lost the case 9000"
      ])
  }

  @Test(arguments: TestStore.persistent)
  func aTypeWithAFallbackOpensAndLeavesTheCaseInPlace(store: TestStore) async throws {
    enum Lenient: String, AttributeValue {
      case paper, other

      init(from decoder: any Decoder) throws {
        self = try Self(rawValue: String(from: decoder)) ?? .other
      }
    }
    let old = try await OldStore(
      store, holding: [Book(formats: [Three.braille, .paper], last: .audio)])
    try await old.edit(Book<Lenient>.self) {
      $0.title = "new"
      $0.formats.append(.paper)
    }
    #expect(
      try await old.read(as: Book<Three>.self) == [
        Book(title: "new", formats: [.braille, .paper, .paper], last: .audio)
      ])
  }

  @Test func aStackThatIsOpenGoesOnOnlyWhileWhatItWritesIsWhole() async throws {
    let old = try await OldStore(.sqlite, holding: [Two.paper])
    let stack = try await old.open(Holder<Two>.model)
    #expect(try await old.read(as: Three.self) == [.paper])
    try await stack.transaction { _ = $0.insert(Holder(value: Two.paper)) }
    #expect(try await old.read(as: One.self) == [.paper, .paper])
    let error = await #expect(throws: StoreError.self) {
      try await stack.transaction { _ = $0.insert(Holder(value: Two.audio)) }
    }
    #expect(error?.reason == .migrated)
  }

  @Test func aLostCaseIsSeenPastFieldsOfAnyCommonType() async throws {
    struct Keyed: AttributeValue {
      enum CodingKeys: String, CodingKey {
        case name = "full_name"
        case age
      }
      var name: String, age: Int
    }
    struct Pair<First: AttributeValue, Format: AttributeValue>: AttributeValue {
      var first: First, format: Format
    }
    indirect enum Tree<Format: AttributeValue>: AttributeValue {
      case branch(Tree, Format)
      case leaf
    }
    func check<First: AttributeValue>(_: First.Type) throws {
      let differences = try Holder<Pair<First, Two>>.model.differences(
        from: Holder<Pair<First, Three>>.model)
      #expect(differences == ["Item.value lost the case braille in format"], "\(First.self)")
    }
    try check(Keyed.self)
    try check(ClosedRange<Int>.self)
    try check(Duration.self)
    try check(CGPoint.self)
    try check(TimeZone.self)
    try check(Locale.self)
    try check(SIMD3<Float>.self)
    #expect(
      try await obstacles(from: Tree<Three>.self, to: Tree<Two>.self) == [
        .wouldConvert("Item.value")
      ])
  }

  @Test(arguments: TestStore.persistent)
  func aCaseThatRenumbersOthersIsRefused(store: TestStore) async throws {
    enum Short: Int, AttributeValue { case low, high }
    enum Long: Int, AttributeValue { case low, medium, high }
    enum Renamed: Int, AttributeValue { case least, most }
    let old = try await OldStore(store, holding: [Short.high])
    #expect(try await old.refusal(as: Long.self).description.contains("renumbered the case high"))
    #expect(try await old.read(as: Renamed.self) == [.most])
    let list = try await OldStore(store, holding: [[Short.low, .high]])
    #expect(try await list.refusal(as: [Long].self).obstacles == [.wouldConvert("Item.value")])
    #expect(try await OldStore(store, holding: [Short.low]).read(as: Long.self) == [.low])
  }
}
