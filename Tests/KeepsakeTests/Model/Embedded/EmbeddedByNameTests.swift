import Keepsake
import KeepsakeTesting
import Testing

@Suite struct EmbeddedByNameTests {
  @Test(arguments: TestStore.all)
  func aFlagIsNoValueBecauseOtherNamesStartWithIts(store: TestStore) async throws {
    let settings = EntityDescription(
      name: "Settings",
      attributes: [
        AttributeDescription(name: "sync", type: .bool),
        AttributeDescription(name: "sync.server", type: .string),
      ])
    let container = try await PersistentContainer.forTesting(
      ObjectModel(entities: [settings]), store: store)
    try await container.transaction {
      let object = try $0.insert(entity: "Settings", ["sync": true, "sync.server": "home"])
      try object.set("sync", to: false)
    }
    let saved = try await container.mainContext.fetch(DynamicQuery("Settings").sorted(by: "sync"))
    #expect(try saved.map { try $0.value("sync") } == [false])
    #expect(try saved.map { try $0.value("sync.server") } == ["home"])
  }
}
