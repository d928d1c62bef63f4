import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct InferredMigrationTests {
  enum V1 {
    struct Note: Entity {
      var text = ""
      var stars: Int8 = 0
      var weight: Float = 0
      var colour: String?
      var author = ""
    }
  }

  struct Memo: Entity {
    var author: String?
    var colour = "grey"
    var weight = 0.0
    var stars = 0
    var body = ""
    var token = UUID()
    var pinned: Bool? = true
    var folder: ObjectID<Folder>?

    static var rules: [Rule<Self>] {
      [
        .renamed(from: "Note", "Jotting"), .renamed(\.body, from: "text", "words"),
        .unique(\.token),
        .index(\.body), .range(\.stars, 0...5),
      ]
    }
  }

  struct Folder: Entity {
    var memos = ToMany<Memo>()

    static var rules: [Rule<Self>] { [.relationship(\.memos, inverse: \.folder)] }
  }

  @Test(arguments: TestStore.persistent)
  func manyChangesAtOnceKeepEveryValueAndID(store: TestStore) async throws {
    let old = try await PersistentContainer.forTesting(V1.Note.self, store: store)
    let ids = try await old.transaction { graph in
      [
        V1.Note(text: "e\u{301}", stars: 5, weight: 0.1, colour: "", author: "Al"),
        V1.Note(text: "\u{e9}"),
      ]
      .map { graph.insert($0).objectID.number }
    }
    let new = try await old.migrated(to: ObjectModel(Memo.self, Folder.self)).reopened()
    let memos = try await new.mainContext.fetch(Memo.all)
    #expect(memos.map(\.objectID.number) == ids)
    #expect(memos.map { Array($0.body.utf8) } == [[0x65, 0xCC, 0x81], [0xC3, 0xA9]])
    #expect(memos.map(\.stars) == [5, 0] && memos.map(\.weight) == [Double(Float(0.1)), 0])
    #expect(memos.map(\.colour) == ["", "grey"] && memos.map(\.author) == ["Al", ""])
    #expect(memos.map(\.pinned) == [true, true] && Set(memos.map(\.token)).count == 2)
    #expect(try await new.mainContext.count(Memo.filter { $0.body == "\u{e9}" }) == 2)
    let fresh = try await new.transaction { $0.insert(Folder()).objectID.number }
    #expect(!ids.contains(fresh))
  }

  @Test(arguments: TestStore.persistent)
  func namesMayChangeHandsOrOnlyTheirCase(store: TestStore) async throws {
    let old = try await OldStore(
      store, .item(.text("a"), .text("b"), .text("c")),
      rows: [["a": "e\u{301}", "b": "\u{e9}", "c": "c"]])
    let attributes: [AttributeDescription] = [
      .text("a"), .text("b", was: "a"), .text("C", was: "c"), .text("d", was: "b"),
    ]
    let new = try await old.open(.init(name: "ITEM", attributes: attributes, formerNames: ["Item"]))
    for (name, text) in ["a": "", "b": "e\u{301}", "C": "c", "d": "\u{e9}"] {
      let values: [String] = try await new.values("ITEM.\(name)")
      #expect(values.map { Array($0.utf8) } == [Array(text.utf8)], "\(name)")
    }
  }

  @Test(arguments: TestStore.persistent)
  func aRequiredAttributeWithNoGivenDefaultStartsEmpty(store: TestStore) async throws {
    let old = try await OldStore(
      store, .item(.init(name: "a", type: .int8, isOptional: true)), rows: [[:], ["a": 2]])
    let new = try await old.open(
      .item(.number("a", .decimal), .text("b"), .init(name: "c", type: .uuid)))
    #expect(try await new.values("Item.a") == [0, 2])
    #expect(try await new.values("Item.b") == ["", ""])
    #expect(try await Set<UUID>(new.values("Item.c")).count == 2)
  }

  @Test(arguments: TestStore.persistent)
  func whatHoldsNoDataMayBeDroppedOrChanged(store: TestStore) async throws {
    let unused = ["b", "c"].map { AttributeDescription(name: $0, type: .date, isOptional: true) }
    let old = try await OldStore(
      store, .item(.text("a"), unused[0], unused[1]), .init(name: "Empty"), rows: [["a": "x"]])
    let new = try await old.open(.item(.text("a"), .number("c")))
    #expect(try await new.values("Item.a") == ["x"])
    #expect(try await new.values("Item.c") == [0])
  }

  @Test(arguments: TestStore.persistent)
  func reorderingNeedsNoMigration(store: TestStore) async throws {
    let old = try await OldStore(
      store, .item(.text("a"), .number("b")), rows: [["a": "x", "b": 1]])
    let model = try ObjectModel(entities: [.item(.number("b"), .text("a"))])
    #expect(
      try await !PersistentContainer.migrationPlan(model: model, store: old.description).isNeeded)
    try await old.open(model).closing {
      try await $0.transaction { _ = try $0.insert(entity: "Item", ["a": "y"]) }
    }
    #expect(
      try await old.open(.item(.number("c"), .number("b"), .text("a"))).values("Item.a") == [
        "x", "y",
      ])
  }

  @Test func addingAnOptionalAttributeRewritesNoRow() async throws {
    let old = try await OldStore(.sqlite, .item(.number("a")), rows: [["a": 1]])
    let log = OldStore.Recorder<String>()
    let model = try ObjectModel(entities: [
      .item(.init(name: "b", type: .string, isOptional: true), .number("a"))
    ])
    await
      (try PersistentContainer.open(
        model: model, store: old.description.loggingSQL { log.append($0.sql) })).close()
    let statements = log.values.filter { $0.contains("\"Item\"") }
    #expect(
      !statements.isEmpty && statements.allSatisfy { $0.contains("ADD COLUMN") }, "\(statements)")
    #expect(try await old.open(model).values("Item.b") == [String?.none])
  }

  @Test(arguments: TestStore.persistent)
  func historySurvivesAnAdditionAndExpiresWhenObjectsChange(store: TestStore) async throws {
    let optional = AttributeDescription(name: "b", type: .string, isOptional: true)
    var container = try await PersistentContainer.open(
      model: ObjectModel(entities: [.item(.text("a"))]),
      store: store.makeDescription().keepingHistory())
    var token = try await container.currentHistoryToken()
    try await container.transaction(author: "early") { _ = try $0.insert(entity: "Item") }
    container = try await container.migrated(
      to: ObjectModel(entities: [.item(.text("a"), optional)]))
    #expect(try await container.history(since: token).map(\.author) == ["early"])
    for entity in [
      EntityDescription.item(.text("a"), .text("b"), .text("z")),
      .item(.text("c", was: "a"), .text("b"), .text("z")),
    ] {
      token = try await container.currentHistoryToken()
      container = try await container.migrated(to: ObjectModel(entities: [entity]))
      await #expect(throws: HistoryError.tokenExpired) { try await container.history(since: token) }
    }
    token = try await container.currentHistoryToken()
    try await container.transaction(author: "late") { _ = try $0.insert(entity: "Item") }
    #expect(try await container.history(since: token).map(\.author) == ["late"])
  }
}
