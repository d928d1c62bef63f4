import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Values that a program has written past the Swift types, so that no `open` has seen them.
@MainActor @Suite struct UnreadableValueTests {
  enum Shade: String, AttributeValue { case red, blue }
  struct Coat: AttributeValue { var shade = Shade.red, layers = 1 }
  struct Wall: Entity {
    var shade = Shade.red
    var coats: [String: Coat] = [:]
  }

  private func open(_ store: TestStore, _ name: String, _ value: StoredValue) async throws
    -> PersistentContainer
  {
    let model = try ObjectModel(Wall.self)
    let old = try await OldStore(store, bypassingTypesOf: model) { graph in
      try graph.insert(entity: "Wall")
      try graph.insert(entity: "Wall", [name: value])
    }
    return try await PersistentContainer.open(model: model, store: old.description)
  }

  @Test(
    arguments: [
      (#"{"secret":{"shade":"red"}}"#, "It lacks the key [].layers."),
      (#"{"secret":{"shade":"teal","layers":1}}"#, #"It has the unknown case "teal" in [].shade."#),
      (
        #"{"secret":{"shade":"red","layers":"secret"}}"#,
        "It has something else for the key [].layers."
      ),
      ("secret", "It is not JSON."),
    ])
  func theErrorNamesTheKeyOrTheCaseAndNothingElse(json: String, cause: String) async throws {
    let context = try await open(.sqlite, "coats", .blob(Data(json.utf8))).mainContext
    let fetch = await #expect(throws: ObjectError.self) { try await context.fetch(Wall.all) }
    let select = await #expect(throws: QueryError.self) {
      try await context.fetch(Wall.all.select(\.coats))
    }
    for text in [fetch?.description ?? "", select?.description ?? ""] {
      #expect(text.hasSuffix(cause) && !text.contains("secret"), "\(text)")
    }
  }

  @Test(arguments: TestStore.persistent)
  func aLiveQueryRecoversOnceTheValueIsMended(store: TestStore) async throws {
    let container = try await open(store, "shade", .text("teal"))
    let list = LiveResults(Wall.all, in: container.mainContext)
    var walls = container.mainContext.observe(Wall.all).makeAsyncIterator()
    let error = await #expect(throws: ObjectError.self) { try await walls.nextValue() }
    #expect(error?.description.hasSuffix(#"It has the unknown case "teal"."#) == true)
    #expect(list.error as? ObjectError == error)
    #expect(try await walls.availableValue() == nil)

    try await container.transaction { _ = $0.insert(Wall()) }
    await #expect(throws: ObjectError.self) { try await walls.nextValue() }
    try await container.update(Wall.filter { $0.shade != .red }, .set(\.shade, to: .blue))
    #expect(try await walls.nextValue().snapshots.map(\.shade) == [.red, .blue, .red])
    try await container.waitForDelivery()
    #expect(list.error == nil && list.snapshots.map(\.shade) == [.red, .blue, .red])

    try await container.delete(Wall.filter { $0.shade == .red })
    #expect(try await walls.nextValue().snapshots.count == 1)
    try await container.waitForDelivery()
    #expect(list.snapshots.count == 1)
  }
}
