import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct RefusedMigrationTests {
  /// Returns the stage that an error's suggested line would be if it were pasted in.
  private func pasted(_ error: MigrationError) throws -> MigrationStage {
    let line =
      /MigrationStage\("(.*?)"(?:, converting: (\[.*?\]))?(?:, removing: (\[.*?\]))?\)( \{.*\})?/
    let (_, name, converting, removing, body) = try #require(
      error.suggestedStage.wholeMatch(of: line)
    ).output
    #expect(error.description.hasSuffix(error.suggestedStage))
    let lists = try [converting, removing].map {
      try JSONDecoder().decode([String].self, from: Data(($0 ?? "[]").utf8))
    }
    guard body != nil else {
      return MigrationStage(String(name), converting: lists[0], removing: lists[1])
    }
    return MigrationStage(String(name), converting: lists[0], removing: lists[1]) { _ in }
  }

  @Test(arguments: TestStore.persistent)
  func droppingDataIsRefusedUntilTheSuggestedLineIsAdded(store: TestStore) async throws {
    let old = try await OldStore(store, .feeds) { graph in
      graph.insert(Article(guid: "g", title: "t", body: "b", feed: graph.insert(Feed()).objectID))
    }
    // Here `Title` is a new attribute, and `body` has become a relationship.
    let article = EntityDescription(
      name: "Article",
      attributes: [.text("guid"), .text("Title"), .init(name: "read", type: .bool), .text("date")],
      relationships: [.init(name: "body", destination: "Article")])
    let error = try await old.refusal(article)
    let dropped = ["Feed", "Article.title", "Article.feed", "Article.body"].map(
      MigrationObstacle.wouldDrop)
    #expect(
      error.obstacles.count == 5
        && (dropped + [.wouldConvert("Article.date")]).allSatisfy(error.obstacles.contains))
    #expect(error.differences.contains("Feed was removed"))
    let new = try await old.open(article, through: [pasted(error)])
    #expect(try await new.values("Article.guid") == ["g"])
    #expect(try await new.values("Article.Title") == [""])
    #expect(try await new.values("Article.date") == ["2001-01-01T00:00:00Z"])
  }

  @Test(arguments: TestStore.persistent)
  func aChangeOfTypeMustBeDeclaredEvenIfEveryValueFits(store: TestStore) async throws {
    let old = try await OldStore(
      store, .item(.number("a"), .text("b"), .number("c", .bool)),
      rows: [["a": 127, "b": "12", "c": true]])
    let entity = EntityDescription.item(.number("a", .int8), .number("b"), .number("c"))
    let error = try await old.refusal(entity)
    #expect(error.obstacles == ["Item.a", "Item.b", "Item.c"].map(MigrationObstacle.wouldConvert))
    let new = try await old.open(entity, through: [pasted(error)])
    for (name, value) in ["a": 127, "b": 12, "c": 1] {
      #expect(try await new.values("Item.\(name)") == [value])
    }
  }

  @Test(arguments: TestStore.persistent, [AttributeType.int8, .float])
  func valuesThatDoNotFitAreNeverLostToAStageThatIgnoresThem(store: TestStore, type: AttributeType)
    async throws
  {
    let old = try await OldStore(store, .item(.number("a")), rows: [["a": 1], ["a": 16_777_217]])
    let entity = EntityDescription.item(.number("a", type))
    let error = try await old.refusal(entity)
    guard case .doesNotFit("Item.a", let objects)? = error.obstacles.last, objects.count == 1 else {
      throw error
    }
    for stage in [try pasted(error), MigrationStage("bare", converting: ["Item.a"])] {
      #expect(
        try await old.refusal(entity, through: [stage]).obstacles == [
          .doesNotFit("Item.a", objects: objects)
        ])
    }
    let deleting = MigrationStage("delete", converting: ["Item.a"]) { migration in
      try migration.graph.delete(#require(try migration.graph.object(with: objects[0])))
    }
    #expect(try await old.open(entity, through: [deleting]).values("Item.a") == [1])
  }

  @Test(arguments: TestStore.persistent)
  func severalMembersCannotBecomeOneUntilAStageChooses(store: TestStore) async throws {
    let old = try await OldStore(store, .feeds) { graph in
      let feed = graph.insert(Feed()).objectID
      for guid in ["1", "2"] { graph.insert(Article(guid: guid, feed: feed)) }
    }
    var entities = try ObjectModel.feeds.entities
    entities[1].relationships[0].isToMany = false
    let model = try ObjectModel(entities: entities)
    let error = try await old.refusal(model)
    #expect(try await old.refusal(model, [pasted(error)]).obstacles == error.obstacles)
    let stage = MigrationStage("last", converting: ["Feed.articles"]) { migration in
      try migration.forEach("Feed") { try $0.set("articles", to: $0.oldMembers("articles").last) }
    }
    let feeds: [AnyObjectID?] = try await old.open(model, [stage]).values("Article.feed")
    #expect(feeds.map { $0 != nil } == [false, true])
  }

  @Test(arguments: TestStore.persistent)
  func objectsThatBreakANewRuleAreListed(store: TestStore) async throws {
    let old = try await OldStore(store, .item(.number("a")), rows: [["a": 1], ["a": 9]])
    var entity = EntityDescription.item(
      .init(name: "a", type: .int64, constraints: [.range(ValueBounds(0...5))]), .text("b"))
    entity.uniqueKeys = [["b"]]
    entity.relationships = [
      .init(name: "c", destination: "Item", constraints: [.required]),
      .init(
        name: "d", destination: "Item", isToMany: true, constraints: [.count(ValueBounds(1...))]),
    ]
    let properties = try await old.refusal(entity).obstacles.compactMap {
      if case .breaksRule(let failure) = $0 { failure.property } else { nil }
    }
    #expect(properties.sorted() == ["a", "b", "b", "c", "c", "d", "d"])
  }

  @Test(arguments: TestStore.persistent)
  func aConvertedValueMustBeOneThatTheSwiftTypeCanRead(store: TestStore) async throws {
    struct Item: Entity {
      enum Level: Int, Codable { case low, high }
      var a = Level.low
    }
    let old = try await OldStore(store, .item(.text("a")), rows: [["a": "1"], ["a": "7"]])
    let error = try await old.refusal(
      ObjectModel(Item.self), [MigrationStage("level", converting: ["Item.a"])])
    #expect(error.obstacles.count == 1 && error.description.contains("does not fit its type"))
  }

  @Test(arguments: TestStore.persistent)
  func anOldProgramCannotDamageANewerStore(store: TestStore) async throws {
    let first = EntityDescription.item(.text("a"))
    let old = try await OldStore(store, .item(.text("a"), .number("b")), rows: [["a": "x"]])
    #expect(try await old.refusal(first).obstacles == [.wouldDrop("Item.b")])

    // Nothing would be lost by going back, but what the old program then wrote would miss the stage.
    await (try old.open(.item(.text("a")), through: [MigrationStage("drop", removing: ["Item.b"])]))
      .close()
    let second = EntityDescription.item(.text("a"), .number("b"))
    let error = try await old.refusal(second)
    #expect(error.obstacles == [.unknownStage("drop")])
    #expect(try await old.open(second, through: [pasted(error)]).values("Item.a") == ["x"])
  }

  @Test func aWrongListOfStagesIsRefused() async throws {
    let old = try await OldStore(.binary, .item(.text("a")), rows: [[:]])
    await (try old.open(.item(.text("a")), through: [MigrationStage("one")])).close()
    for stage in [MigrationStage("one"), MigrationStage("two", converting: ["Item.typo"])] {
      let error = try await old.refusal(.item(.text("a")), through: [MigrationStage("one"), stage])
      guard case .invalidStage? = error.obstacles.first else { throw error }
    }
    let dangling = EntityDescription(
      name: "Item", relationships: [.init(name: "b", destination: "Absent")])
    await #expect(throws: ModelError.self) {
      try await old.open(.item(.text("a")), through: [MigrationStage("two", adding: [dangling])])
    }
  }

  @Test func oneStoreIsNotMigratedIfAnotherRefuses() async throws {
    struct Item: Entity { var a = "", b = 0 }
    struct Other: Entity {}
    let first = try await OldStore(.xml, .item(.text("a")), rows: [[:]])
    let second = try await OldStore(
      .binary, .init(name: "Other", attributes: [.text("c")]), rows: [[:]])
    let (before, model) = (try first.bytes, try ObjectModel(Item.self, Other.self))
    let both = StoreDescription(combining: [
      first.description.holding(Item.self), second.description,
    ])
    #expect(
      try await PersistentContainer.migrationPlan(model: model, store: both).obstacles == [
        .wouldDrop("Other.c")
      ])
    await #expect(throws: MigrationError.self) {
      try await PersistentContainer.open(model: model, store: both)
    }
    #expect(try first.bytes == before)
    let stage = MigrationStage("drop", removing: ["Other.c"])
    let container = try await PersistentContainer.open(
      model: model,
      stores: [
        first.description.holding(Item.self), second.description.migrating(through: [stage]),
      ])
    #expect(try await container.values("Item.b") == [0])
  }

  @Test func aMisspeltStageAndALikelyRenameAreNamed() async throws {
    let old = try await OldStore(.sqlite, .item(.text("author")), rows: [["author": "Ada"]])
    let stage = MigrationStage("Split", removing: ["Item.auther"]) { _ in }
    let text = try await old.refusal(.item(.text("writer")), through: [stage]).description
    #expect(text.contains(#""Split" was passed over, since the store has no Item.auther"#))
    #expect(text.contains(#".renamed(\.writer, from: "author")"#))
  }
}
