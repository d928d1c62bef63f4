import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct ChangedFieldTests {
  struct Plain: AttributeValue, Hashable { var loud = false }
  struct Snoozing: AttributeValue, Hashable { var loud = false, snooze = 9 }
  struct Defaulted: DefaultedValue, Hashable {
    var loud = false, snooze = 9
    var sound: String? = "bell"
    var note: String?
  }
  struct Group<Member: AttributeValue & Hashable>: AttributeValue {
    var name = ""
    var list: [Member] = []
    var byName: [String: Member] = [:]
    var byID: [UUID: Member] = [:]
    var set: Set<Member> = []
    var one: Member?
    var children: [Group] = []

    init(_ member: Member, depth: Int = 2) {
      (list, byName, set, one) = ([member], ["a.b": member], [member], member)
      byID = [UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)): member]
      children = depth == 0 ? [] : [Group(member, depth: depth - 1)]
    }
  }

  @Test(arguments: TestStore.persistent)
  func aNewFieldTakesTheDefaultThatItHasInTheAttribute(store: TestStore) async throws {
    enum Old { struct Alarm: Entity { var options = Plain() } }
    struct Options: AttributeValue {
      struct Tone: AttributeValue { var pitch = 440 }
      var loud = false, snooze = 9, id = UUID(), tone = Tone()
      var sound: String? = "bell"
    }
    struct Alarm: Entity { var options = Options() }
    let old = try await PersistentContainer.open(
      model: ObjectModel(Old.Alarm.self), store: store.makeDescription().keepingHistory())
    try await old.transaction { graph in
      for loud in [true, false] { graph.insert(Old.Alarm(options: Plain(loud: loud))) }
    }
    let token = try await old.currentHistoryToken()
    let model = try ObjectModel(Alarm.self)
    #expect(
      model.differences(from: old.model) == [
        "Alarm.options gained the field id, and gained the field snooze, and gained the field sound, and gained the field tone"
      ])
    try await SchemaRecord(old.model).checkOpens(with: model)

    let new = try await old.migrated(to: model)
    let options = try await new.mainContext.fetch(Alarm.all).map(\.options)
    #expect(options == zip([true, false], options).map { Options(loud: $0, id: $1.id) })
    #expect(options[0].id != options[1].id)
    #expect(try await new.history(since: token).isEmpty)
    #expect(try await new.reopened().mainContext.fetch(Alarm.all).map(\.options) == options)
  }

  @Test(arguments: TestStore.persistent)
  func aDefaultedValueTakesItsDefaultsWhereverItIs(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [Group(Plain(loud: true))])
    #expect(try await old.read(as: Group<Defaulted>.self) == [Group(Defaulted(loud: true))])
    #expect(try await obstacles(from: Group<Plain>.self, to: Group<Defaulted>.self) == [])
  }

  @Test(arguments: TestStore.persistent)
  func aNewFieldWithNoKnownDefaultIsRefusedUntilAStageSetsIt(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [[Plain(loud: true)], []])
    let error = try await old.refusal(as: [Snoozing].self)
    guard case .doesNotFit("Item.value", let objects)? = error.obstacles.first else { throw error }
    #expect(objects.count == 1 && error.suggestedStage.contains(#"converting: ["Item.value"]"#))
    #expect(error.description.contains("lacks the key [].snooze"))
    #expect(error.description.contains("DefaultedValue"))
    #expect(
      try await obstacles(from: [Plain].self, to: [Snoozing].self) == [.wouldConvert("Item.value")])

    let idle = MigrationStage("idle", converting: ["Item.value"])
    #expect(
      try await old.refusal(as: [Snoozing].self, through: [idle]).obstacles == error.obstacles)
    let stage = MigrationStage("snooze", converting: ["Item.value"]) { migration in
      try migration.forEach("Item") { item in
        let list: [Plain] = try item.oldValue("value")
        try item.set("value", to: list.map { Snoozing(loud: $0.loud, snooze: 5) })
      }
    }
    #expect(try await obstacles(from: [Plain].self, to: [Snoozing].self, through: [stage]) == [])
    #expect(
      try await old.read(as: [Snoozing].self, through: [stage]) == [
        [Snoozing(loud: true, snooze: 5)], [],
      ])
  }

  @Test(arguments: TestStore.persistent)
  func aLostFieldIsRefusedUntilAStageRemovesIt(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [Group(Snoozing(loud: true, snooze: 1_234_567))])
    let names = ["byID[]", "byName[]", "list[]", "one", "set[]"].map { "Item.value.\($0).snooze" }
    let error = try await old.refusal(as: Group<Plain>.self)
    #expect(error.obstacles == names.map(MigrationObstacle.wouldDrop))
    #expect(error.suggestedStage.hasSuffix("removing: \(names))"))
    #expect(
      try await obstacles(from: Group<Snoozing>.self, to: Group<Plain>.self) == error.obstacles)

    let stages = [MigrationStage("no snooze", removing: names)]
    #expect(
      try await obstacles(from: Group<Snoozing>.self, to: Group<Plain>.self, through: stages) == [])
    #expect(
      try await old.read(as: Group<Plain>.self, through: stages) == [Group(Plain(loud: true))])
    #expect(try await old.read(as: Group<Defaulted>.self, through: stages)[0]?.one?.snooze == 9)
  }

  @Test(arguments: TestStore.persistent)
  func aFieldThatHoldsNothingMayGo(store: TestStore) async throws {
    struct Noted: AttributeValue { var loud = true, note: String? }
    let old = try await OldStore(store, holding: [Noted()])
    #expect(try await old.read(as: Plain.self) == [Plain(loud: true)])
  }

  @Test(arguments: TestStore.persistent)
  func aFieldMayChangeItsTypeOnlyIfNothingIsLost(store: TestStore) async throws {
    struct Box<Content: AttributeValue>: AttributeValue { var content: Content }
    func refusal<Old: AttributeValue, New: AttributeValue>(_ value: Old, as _: New.Type)
      async throws
      -> MigrationError
    {
      #expect(
        try await obstacles(from: Box<Old>.self, to: Box<New>.self) == [.wouldConvert("Item.value")]
      )
      return try await OldStore(store, holding: [Box(content: value)]).refusal(as: Box<New>.self)
    }
    let secret = try await refusal("secret", as: Int.self).description
    #expect(secret.contains("something else for the key content") && !secret.contains("secret"))
    #expect(
      try await refusal(300, as: Int8.self).description.contains("from int64 to int8 in content"))
    #expect(
      try await refusal([2, 1, 2], as: Set<Int>.self).obstacles == [.wouldConvert("Item.value")])
    #expect(try await refusal(1.0 / 3, as: Float.self).obstacles == [.wouldConvert("Item.value")])
    #expect(try await refusal(Int?.none, as: Int.self).description.contains("became non-optional"))

    let old = try await OldStore(store, holding: [Box(content: Int8(3))])
    #expect(try await old.read(as: Box<Int>.self) == [Box(content: 3)])
    #expect(try await old.read(as: Box<Double?>.self) == [Box(content: 3)])
    #expect(try await obstacles(from: Box<Int8>.self, to: Box<Double?>.self) == [])
  }

  @Test(arguments: TestStore.persistent)
  func aChangedKeyIsALostFieldAndANewOne(store: TestStore) async throws {
    struct Keyed: DefaultedValue {
      enum CodingKeys: String, CodingKey { case loud = "is_loud" }
      var loud = false
    }
    let old = try await OldStore(store, holding: [Plain(loud: true)])
    #expect(try await old.refusal(as: Keyed.self).obstacles == [.wouldDrop("Item.value.loud")])
  }

  @Test(arguments: TestStore.persistent)
  func aDecoderThatReadsItsOldFormNeedsNoStage(store: TestStore) async throws {
    struct Volume: DefaultedValue {
      enum OldKeys: CodingKey { case loud }
      var level = 3
      var fade: Int? = 1

      init() {}

      init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: CodingKeys.self)
        fade = try container.decodeIfPresent(Int.self, forKey: .fade) ?? 2
        do {
          level = try container.decode(Int.self, forKey: .level)
        } catch DecodingError.keyNotFound {
          level =
            try decoder.container(keyedBy: OldKeys.self).decode(Bool.self, forKey: .loud) ? 10 : 0
        }
      }
    }
    let old = try await OldStore(store, holding: [Plain(loud: true), Plain()])
    #expect(
      try await old.read(as: Volume.self).map { [$0?.level, $0?.fade] } == [[10, 2], [0, 2]])
    try await old.edit(Volume.self) { $0.level += 1 }
    #expect(try await old.read(as: Volume.self).map { $0?.level } == [11, 1])
  }

  @Test func aDecoderOfOnesOwnIsGivenNothingMadeUp() async throws {
    struct Colour: AttributeValue {
      var hex: String

      init(hex: String) {
        self.hex = hex
      }

      init(from decoder: any Decoder) throws {
        hex = try decoder.singleValueContainer().decode(String.self)
        #expect(hex.hasPrefix("#"))
      }

      func encode(to encoder: any Encoder) throws { try hex.encode(to: encoder) }
    }
    struct Figure: AttributeValue {
      enum CodingKeys: String, CodingKey { case kind }
      var kind = "circle"

      init() {}

      init(from decoder: any Decoder) throws {
        kind = try decoder.container(keyedBy: CodingKeys.self).decode(String.self, forKey: .kind)
        #expect(kind == "circle")
      }
    }
    struct Drawing: AttributeValue {
      var figures = [Figure()], colour = Colour(hex: "#fff"), width = 1
    }
    let old = try await OldStore(.sqlite, holding: [Drawing()])
    #expect(try await old.read(as: Drawing.self) == [Drawing()])
  }

  @Test func aTypeWithMillionsOfPathsIsRecordedInPart() async throws {
    struct A: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [B]? }
    struct B: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [C]? }
    struct C: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [D]? }
    struct D: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [E]? }
    struct E: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [F]? }
    struct F: AttributeValue { var a, b, c, d, e, f, g, h, i, j: [Int]? }
    let value = A(j: [B(j: [])])
    let old = try await OldStore(.binary, holding: [value])
    #expect(try await old.read(as: A.self) == [value])
    #expect(try old.bytes.count < 1 << 20)
  }

  @Test func anUnchangedModelOrANewOptionalFieldReadsNoObject() async throws {
    struct Noted: AttributeValue { var loud = true, note: String? }
    let old = try await OldStore(.sqlite, holding: [Plain(loud: true)])
    let log = OldStore.Recorder<String>()
    let logged = old.description.loggingSQL { log.append($0.sql) }
    for model in try [Holder<Plain>.model, Holder<Noted>.model, Holder<Noted>.model] {
      try await PersistentContainer.open(model: model, store: logged).close()
    }
    #expect(log.values.filter { $0.contains("FROM \"Item\" t0") } == [])
    #expect(try await old.read(as: Noted.self) == [Noted()])
  }

  @Test(arguments: TestStore.persistent)
  func aReaderIsRefusedOnlyWhatItCannotRead(store: TestStore) async throws {
    let old = try await OldStore(store, holding: [Snoozing(loud: true)])
    let (bytes, reader) = (try old.bytes, old.description.readOnly())
    let values = try await PersistentContainer.open(model: Holder<Plain>.model, store: reader)
      .closing {
        try await $0.mainContext.fetch(Holder<Plain>.all).map(\.value)
      }
    #expect(values == [Plain(loud: true)])
    let error = await #expect(throws: StoreError.self) {
      try await PersistentContainer.open(model: Holder<Group<Plain>>.model, store: reader)
    }
    #expect(error?.description.contains("gained the field name") == true)
    #expect(try old.bytes == bytes)
  }

  @Test(arguments: TestStore.persistent)
  func aFieldIsFollowedThroughARenameAndIntoAnEmbeddedValue(store: TestStore) async throws {
    struct Wrapper<Options: AttributeValue>: AttributeValue { var options: Options }
    struct Settings: EmbeddedValue { var options = Snoozing() }
    struct Item: Entity {
      var settings: Settings?

      static var rules: [Rule<Self>] { [.renamed(\.settings, from: "value")] }
    }
    let old = try await OldStore(store, holding: [Wrapper(options: Plain(loud: true))])
    let items = try await old.open(ObjectModel(Item.self)).mainContext.fetch(Item.all)
    #expect(items.map(\.settings?.options) == [Snoozing(loud: true)])
  }

  @Test func aKeyThatFitsNoPartOfAnEmbeddedValueIsNamed() async throws {
    struct Options: EmbeddedValue { var loud = "" }
    struct Item: Entity { var value: Options? }
    struct Snooze: AttributeValue { var snooze = 1 }
    let model = try ObjectModel(Item.self)
    let lost = try await OldStore(.sqlite, holding: [Snooze()]).refusal(model)
    #expect(lost.description.contains("Item.value has no part for the key snooze."))
    let retyped = try await OldStore(.sqlite, holding: [Plain()]).refusal(model)
    #expect(retyped.description.contains("Item.value.loud cannot hold what the key loud has."))
  }

  @Test func aRecordShowsAFieldThatAnEmbeddedValueHasNoPartFor() async throws {
    struct Options: EmbeddedValue { var loud = false }
    struct Item: Entity { var value: Options? }
    let (record, model) = try (SchemaRecord(Holder<Snoozing>.model), ObjectModel(Item.self))
    let error = await #expect(throws: MigrationError.self) {
      try await record.checkOpens(with: model)
    }
    #expect(error?.obstacles == [.wouldDrop("Item.value.snooze")])
    try await record.checkOpens(
      with: model, through: [MigrationStage("quiet", removing: ["Item.value.snooze"])])
  }

  @Test func onlyTheFieldsThatADecoderInsistsOnAreFilled() async throws {
    struct Named: AttributeValue { var name = "kept" }
    struct Titled: DefaultedValue {
      enum OldKeys: CodingKey { case name }
      var title = "", size = 3

      init() {}

      init(from decoder: any Decoder) throws {
        let container = try decoder.container(keyedBy: CodingKeys.self)
        title =
          try (try? container.decode(String.self, forKey: .title))
          ?? decoder.container(keyedBy: OldKeys.self).decode(String.self, forKey: .name)
        size = try container.decode(Int.self, forKey: .size)
      }
    }
    let value = try await OldStore(.binary, holding: [Named()]).read(as: Titled.self)[0]
    #expect(value?.title == "kept" && value?.size == 3)
  }

  @Test func theKeysOfADictionaryHaveFieldsOfTheirOwn() async throws {
    let old = try await OldStore(.binary, holding: [[Snoozing(snooze: 1): Snoozing(snooze: 2)]])
    #expect(
      try await old.refusal(as: [Plain: Snoozing].self).obstacles == [
        .wouldDrop("Item.value[key].snooze")
      ])
    let stage = MigrationStage("quiet", removing: ["Item.value[].snooze"])
    #expect(
      try await old.read(as: [Defaulted: Plain].self, through: [stage]) == [
        [Defaulted(snooze: 1): Plain()]
      ])
  }

  @Test func aKeyMayHoldAnyCharacter() async throws {
    struct Dotted: DefaultedValue {
      enum CodingKeys: String, CodingKey {
        case loud
        case size = "ui.size[%]"
      }
      var loud = false, size = 4
    }
    let old = try await OldStore(.xml, holding: [Plain(loud: true)])
    #expect(try await old.read(as: Dotted.self) == [Dotted(loud: true)])
  }

  @Test func aDecoderMayReadItsOwnKey() async throws {
    struct Entry: AttributeValue {
      enum CodingKeys: CodingKey { case count }
      var name = "first", count = 1

      init() {}

      init(from decoder: any Decoder) throws {
        name = decoder.codingPath.last?.stringValue ?? ""
        #expect(name == "first")
        count = try decoder.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .count)
      }
    }
    struct Item: Entity { var entries = ["first": Entry()] }
    #expect(try ObjectModel(Item.self).entities.count == 1)
  }
}
