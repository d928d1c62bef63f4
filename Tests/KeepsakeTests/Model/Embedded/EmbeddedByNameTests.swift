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

  @Test func anInsertionKeepsTheNilsThatItIsGiven() async throws {
    struct Parcel: Entity, Equatable {
      var sender: Postal.Address? = Postal.Address()
      var receiver: Postal.Address?
    }
    let container = try await PersistentContainer.forTesting(
      Parcel.self, Postal.Country.self, Postal.Resident.self)
    try await container.transaction {
      _ = try $0.insert(
        entity: "Parcel", ["sender": nil, "receiver.city": "Oslo", "receiver.note": nil])
    }
    let expected = Parcel(sender: nil, receiver: Postal.Address(city: "Oslo", note: nil))
    #expect(try await container.mainContext.fetch(Parcel.all).map(\.wrappedValue) == [expected])
  }

  @Test(arguments: TestStore.persistent)
  func theModelThatAStoreRecordsCanInsertValues(store: TestStore) async throws {
    let description = try store.makeDescription()
    try await PersistentContainer.open(model: Postal.model, store: description).close()
    let untyped = try await PersistentContainer.open(
      model: ObjectModel(storedIn: description), store: description)
    try await untyped.transaction { _ = try $0.insert(entity: "Resident", ["home.city": "Oslo"]) }
    await #expect(throws: ObjectValidationError.self) {
      try await untyped.transaction {
        try $0.fetch(DynamicQuery("Resident"))[0].set("home", to: false)
      }
    }
    await untyped.close()
    let typed = try await PersistentContainer.open(model: Postal.model, store: description)
    #expect(try await typed.mainContext.fetch(Postal.Resident.all).map(\.home.city) == ["Oslo"])
  }
}
