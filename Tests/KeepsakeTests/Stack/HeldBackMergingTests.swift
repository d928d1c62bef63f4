import Keepsake
import KeepsakeTesting
import Testing

@MainActor @Suite struct HeldBackMergingTests {
  private enum Old {
    enum Shade: String, AttributeValue { case red }

    struct Swatch: Entity {
      var shade = Shade.red
      var uses = 0
    }
  }

  private enum New {
    enum Shade: String, AttributeValue { case red, teal }

    struct Swatch: Entity {
      var shade = Shade.red
      var uses = 0
    }
  }

  @Test func resumingDoesNotUpdateALiveQueryThatWaitsForARefresh() async throws {
    let container = try await Office.open(.inMemory)
    let id = try await container.saveCell()
    container.mainContext.automaticallyMergesChangesFromParent = false
    var cells = container.mainContext.observe(id).makeAsyncIterator()
    #expect(try await cells.nextValue()?.a == 0)
    try await container.update(Office.Cell.all, .set(\.a, to: 5))
    await container.suspend()
    try await container.resume()
    #expect(try await cells.availableValue() == nil)
  }

  @Test func oneHeldObjectThatBecomesUnreadableDoesNotStopTheRest() async throws {
    let container = try await PersistentContainer.forTesting(Old.Swatch.self, store: .sqlite)
    let first = container.mainGraph.insert(Old.Swatch())
    let second = container.mainGraph.insert(Old.Swatch())
    try await container.mainContext.save()
    let id = second.objectID
    let newer = try await PersistentContainer.open(
      model: ObjectModel(New.Swatch.self), store: container.coordinator.storeDescription)
    try await newer.update(New.Swatch.all.limit(1), .set(\.shade, to: .teal))
    try await container.transaction { try $0.existingObject(with: id).uses = 1 }
    try await container.waitForDelivery()
    #expect(second.uses == 1)
    await #expect(throws: Never.self) { try await container.mainContext.count(Old.Swatch.all) }
    #expect(first.shade == .red)
  }
}
