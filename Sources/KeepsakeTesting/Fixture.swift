import Keepsake

/// Seed data that is built once, and of which each test gets a copy of its own.
///
/// ```swift
/// let campers = Fixture(Camper.self) { $0.insert(Camper(fullName: "Ada")).objectID }
/// let (container, ada) = try await campers.open()
/// ```
///
/// IDs are the same in every copy. A copy in memory takes the same time whatever its size.
public final class Fixture<Seeded: Sendable>: Sendable {
  private typealias Built = (model: ObjectModel, contents: StoreContents, seeded: Seeded)

  private let build: @Sendable () async throws -> Built
  private let task = Locked<Task<Built, any Error>?>(nil)

  /// Creates a fixture. `seed` runs when it is first opened; what it returns goes to each test.
  public init(
    _ model: @autoclosure @escaping @Sendable () throws -> ObjectModel,
    seed: @escaping @Sendable (ObjectGraph) throws -> Seeded
  ) {
    build = {
      let container = try await PersistentContainer.forTesting(model())
      let seeded = try await container.transaction(seed)
      return (container.model, try container.contents(), seeded)
    }
  }

  /// Creates a fixture over these entities.
  public convenience init(
    _ entities: any Entity.Type..., seed: @escaping @Sendable (ObjectGraph) throws -> Seeded
  ) {
    self.init(try ObjectModel(entities), seed: seed)
  }

  /// Opens a stack with its own copy of the data. A spy sees nothing of the seeding.
  public nonisolated(nonsending) func open(
    store: TestStore = .inMemory, spy: StackSpy? = nil
  ) async throws -> (container: PersistentContainer, seeded: Seeded) {
    let task = task.withLock { task in
      let started = task ?? Task(operation: build)
      task = started
      return started
    }
    let (model, contents, seeded) = try await task.result.get()
    let empty = try store.makeDescription()
    let isShared = empty.kind == .inMemory
    var description = isShared ? .inMemory(contents) : empty
    description.keepsHistory = empty.keepsHistory
    let container = try await PersistentContainer.open(
      model: model, store: description.watched(by: spy))
    if !isShared { try await container.load(contents) }
    return (container, seeded)
  }
}
