import Keepsake
import KeepsakeTesting
import Testing

@MainActor @Suite struct HeldTransientTests {
  private struct Note: Entity {
    var stars = 0
    var isSelected = false

    static var rules: [Rule<Self>] { [.transient(\.isSelected), .range(\.stars, 0...5)] }
  }

  @Test func aFailedPerformAndSaveRevertsATransient() async throws {
    let container = try await PersistentContainer.forTesting(Note.self)
    let id = try await container.transaction { $0.insert(Note()).objectID }
    let held = try container.mainGraph.existingObject(with: id)
    await #expect(throws: ObjectValidationError.self) {
      try await container.mainContext.performAndSave {
        try $0.existingObject(with: id).wrappedValue = Note(stars: 9, isSelected: true)
      }
    }
    #expect(held.stars == 0)
    #expect(!held.isSelected)
  }

  @Test func aHeldObjectShowsWhatAFetchDoesAfterAChildSetsATransient() async throws {
    let container = try await PersistentContainer.forTesting(Note.self)
    let id = try await container.transaction { $0.insert(Note()).objectID }
    let held = try container.mainGraph.existingObject(with: id)
    try await container.mainContext.newChildContext().performAndSave {
      try $0.existingObject(with: id).wrappedValue = Note(stars: 3, isSelected: true)
    }
    let fetched = try await container.mainContext.existingObject(with: id)
    #expect(held.isSelected == fetched.isSelected)
  }
}
