import Keepsake

extension PersistentContainer {
  /// Opens a stack of its own for one test, by the same code as in production.
  ///
  /// It needs no tear-down: any files go when the stack is released.
  public static nonisolated(nonsending) func forTesting(
    _ model: ObjectModel, store: TestStore = .inMemory, spy: StackSpy? = nil
  ) async throws -> PersistentContainer {
    try await open(model: model, store: store.makeDescription().watched(by: spy))
  }

  /// Opens a stack of its own for one test, over these entities.
  public static nonisolated(nonsending) func forTesting(
    _ entities: any Entity.Type..., store: TestStore = .inMemory, spy: StackSpy? = nil
  ) async throws -> PersistentContainer {
    try await forTesting(ObjectModel(entities), store: store, spy: spy)
  }

  /// Closes this stack and opens a new one on its store, to show what has persisted.
  ///
  /// A store in memory comes back empty.
  public nonisolated(nonsending) func reopened() async throws -> PersistentContainer {
    await close()
    return try await openAnother()
  }

  /// Opens a second stack on this one's store, as another process would.
  public nonisolated(nonsending) func openAnother() async throws -> PersistentContainer {
    try await Self.open(model: model, store: coordinator.storeDescription)
  }
}

/// Runs `body` with a stack of its own, and by the time it returns or throws has closed the stack
/// and removed its files.
public nonisolated(nonsending) func withTestContainer<Result>(
  _ model: ObjectModel, store: TestStore = .inMemory, spy: StackSpy? = nil,
  _ body: nonisolated(nonsending) (PersistentContainer) async throws -> Result
) async throws -> Result {
  let container = try await PersistentContainer.forTesting(model, store: store, spy: spy)
  defer { (container.coordinator.storeDescription.companion as? TemporaryFolder)?.remove() }
  return try await container.closing(after: body)
}
