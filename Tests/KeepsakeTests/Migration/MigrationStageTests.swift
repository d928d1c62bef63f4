import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct MigrationStageTests {
  static let split = MigrationStage("split", removing: ["Item.name"]) { migration in
    try migration.forEach("Item") { item in
      let parts = try item.value("name", as: String.self).split(separator: " ").map(String.init)
      try item.set("first", to: parts.first)
      try item.set("last", to: parts.last)
    }
  }

  static let parseAge = MigrationStage("age", converting: ["Item.age"]) { migration in
    try migration.forEach("Item") { item in
      try item.set("age", to: Int(item.oldValue("age", as: String.self).filter(\.isNumber)))
    }
  }

  func people(_ store: TestStore) async throws -> OldStore {
    try await OldStore(
      store, .item(.text("name"), .text("age")), rows: [["name": "Ada Lee", "age": "36 years"]])
  }

  @Test(arguments: TestStore.persistent)
  func anAttributeBecomesARelationshipOfTheSameName(store: TestStore) async throws {
    let old = try await OldStore(store, .item(.text("city")), rows: [["city": "Oslo"]])
    let stage = MigrationStage("cities", converting: ["Item.city"]) { migration in
      try migration.forEach("Item") { item in
        let name: String = try item.oldValue("city")
        try item.set("city", to: migration.graph.insert(entity: "City", ["name": name]))
      }
    }
    let new = try await old.open(
      .init(
        name: "Item",
        relationships: [.init(name: "city", destination: "City", constraints: [.required])]),
      .init(name: "City", attributes: [.text("name")]), through: [stage])
    #expect(try await new.values("City.name") == ["Oslo"])
  }

  @Test(arguments: TestStore.persistent)
  func anAttributeMovesToANewEntity(store: TestStore) async throws {
    let old = try await OldStore(
      store, .item(.text("city")), rows: ["Oslo", "Rome", "Oslo"].map { ["city": $0] })
    let stage = MigrationStage("cities", removing: ["Item.city"]) { migration in
      try migration.forEach("Item") { item in
        let name: String = try item.value("city")
        let known = try migration.graph.fetch(DynamicQuery("City").filter { $0["name"] == name })
          .first
        try item.set("home", to: known ?? migration.graph.insert(entity: "City", ["name": name]))
      }
    }
    let new = try await old.open(
      .init(
        name: "Item",
        relationships: [
          .init(name: "home", destination: "City", inverse: "items", constraints: [.required])
        ]),
      .init(
        name: "City", attributes: [.text("name")],
        relationships: [
          .init(
            name: "items", destination: "Item", isToMany: true, inverse: "home", isOrdered: true)
        ],
        uniqueKeys: [["name"]]),
      through: [stage]
    ).reopened()
    #expect(try await new.values("City.name") == ["Oslo", "Rome"])
    try await new.transaction { graph in
      let cities = try graph.fetch(DynamicQuery("City"))
      #expect(try cities.map { try $0.members("items").count } == [2, 1])
      #expect(try graph.insert(entity: "City").objectID.number > cities[1].objectID.number)
    }
  }

  @Test(arguments: TestStore.persistent)
  func duplicatesAreListedOrMergedWithTheirLinks(store: TestStore) async throws {
    var entities = try ObjectModel.feeds.entities
    entities[1].uniqueKeys = []
    let old = try await OldStore(store, ObjectModel(entities: entities)) { graph in
      for (guid, url) in ["a", "b", "a"].enumerated() {
        try graph.insert(
          entity: "Article",
          ["guid": "\(guid)", "feed": graph.insert(entity: "Feed", ["url": url])])
      }
    }
    let error = try await old.refusal(.feeds)
    #expect(error.obstacles.count == 2 && error.description.contains("url must be unique"))
    let merge = MigrationStage("merge") { migration in
      try migration.forEach("Feed") { feed in
        let url: String = try feed.value("url")
        for twin in try migration.graph.fetch(DynamicQuery("Feed").filter { $0["url"] == url })
        where twin != feed {
          for article in try twin.members("articles") { try feed.add(article, to: "articles") }
          try migration.graph.delete(twin)
        }
      }
    }
    let guids = try await old.open(.feeds, [merge]).transaction { graph in
      try graph.fetch(Feed.all).map { try $0.articles.map(\.guid) }
    }
    #expect(guids == [["0", "2"], ["1"]])
  }

  @Test(arguments: TestStore.persistent)
  func eachStageRunsOnceAndAFreshStoreRunsNone(store: TestStore) async throws {
    let runs = OldStore.Recorder<String>()
    let stages = ["b", "a", "c"].map { name in MigrationStage(name) { _ in runs.append(name) } }
    var container = try await PersistentContainer.open(
      model: .feeds, store: store.makeDescription().migrating(through: [stages[0]]))
    for _ in 0..<2 { container = try await container.migrated(to: .feeds, through: stages) }
    #expect(runs.values == ["a", "c"])
  }

  @Test(arguments: TestStore.persistent)
  func aStageThatThrowsUndoesThoseBeforeIt(store: TestStore) async throws {
    struct Failure: Error {}
    let old = try await people(store)
    let (before, entity) = (
      try old.bytes, EntityDescription.item(.text("first"), .text("last"), .text("age"))
    )
    let error = await #expect(throws: MigrationStageError.self) {
      try await old.open(
        entity, through: [Self.split, MigrationStage("fail") { _ in throw Failure() }])
    }
    #expect(error?.stage == "fail" && error?.underlyingError is Failure)
    #expect(try old.bytes == before)
    #expect(try await old.open(entity, through: [Self.split]).values("Item.last") == ["Lee"])
  }
}
