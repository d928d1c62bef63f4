import Keepsake
import KeepsakeTesting
import Testing

/// Nothing that a large operation leaves to be freed later keeps the store open.
@Suite struct DroppedContainerTests {
  private struct Grain: Entity {
    var weight = 0
  }

  enum LastOperation: CaseIterable {
    case insert, failedClosure, insertInAChild, saveAndFetch
  }

  @Test(arguments: TestStore.persistent, LastOperation.allCases)
  func itsStoreIsFreeAtOnce(store: TestStore, operation: LastOperation) async throws {
    for size in [1, 10_500] {
      let description = try store.makeDescription()
      try await use(description, for: operation, size: size)
      // Destroying refuses a store that is open, even one that a second stack could share.
      await #expect(throws: Never.self, "\(size) objects") {
        try await PersistentContainer.destroy(description)
      }
    }
  }

  private func use(_ store: StoreDescription, for operation: LastOperation, size: Int) async throws
  {
    let container = try await PersistentContainer.open(model: ObjectModel(Grain.self), store: store)
    let context = container.newBackgroundContext()
    let fill: @Sendable (ObjectGraph) -> Void = { graph in
      for _ in 0..<size { graph.insert(Grain()) }
    }
    switch operation {
    case .insert:
      try await context.perform(fill)
    case .failedClosure:
      await #expect(throws: Office.Abort.self) {
        try await context.perform { graph in
          fill(graph)
          throw Office.Abort()
        }
      }
    case .insertInAChild:
      try await context.newChildContext().performAndSave(fill)
    case .saveAndFetch:
      try await context.performAndSave(fill)
      #expect(try await context.perform { try $0.fetch(Grain.all).count } == size)
    }
  }
}
