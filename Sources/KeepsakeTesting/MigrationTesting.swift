import Foundation
import Keepsake

extension PersistentContainer {
  /// Closes this stack and opens its store under another model, as the next version of an app would.
  ///
  /// ```swift
  /// let old = try await PersistentContainer.forTesting(V1.Person.self, store: .sqlite)
  /// let new = try await old.migrated(to: ObjectModel(Person.self), through: stages)
  /// ```
  public nonisolated(nonsending) func migrated(
    to model: ObjectModel, through stages: [MigrationStage] = []
  ) async throws
    -> PersistentContainer
  {
    let store = coordinator.storeDescription
    guard store.isPersistent else {
      throw StoreError(
        .unsupported, detail: "a store in memory cannot be migrated; use TestStore.persistent")
    }
    await close()
    return try await Self.open(model: model, store: store.migrating(through: stages))
  }
}

/// What the stores of one released version record about themselves.
///
/// Write one to your repository at each release. A test can then check that today's model still opens
/// the stores of every release, with no copy of the old types.
///
/// ```swift
/// try SchemaRecord(model, stages: stages).write(to: url)
/// // In a test of a later version:
/// try await SchemaRecord(contentsOf: url).checkOpens(with: model, through: stages)
/// ```
public struct SchemaRecord: Codable, Sendable {
  private let entities: [EntityDescription]
  private let stages: [String]
  /// Nil in a record of format 1, which does not say what is inside enums and Codable attributes.
  private let format: Int?

  /// Creates the record of a model and its stages.
  public init(_ model: ObjectModel, stages: [MigrationStage] = []) {
    entities = model.entities
    self.stages = stages.map(\.name)
    format = 2
  }

  /// Reads a record from a file.
  public init(contentsOf url: URL) throws {
    self = try JSONDecoder().decode(Self.self, from: Data(contentsOf: url))
  }

  /// Writes the record as JSON that compares well from one version to the next.
  public func write(to url: URL) throws {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
    try encoder.encode(self).write(to: url)
  }

  /// Opens an empty store as that version made it, to be filled with dynamic objects and migrated.
  public nonisolated(nonsending) func open(store: TestStore = .sqlite) async throws
    -> PersistentContainer
  {
    let description = try store.makeDescription().migrating(
      through: stages.map { MigrationStage($0) })
    return try await .open(model: ObjectModel(entities: entities), store: description)
  }

  /// Throws a `MigrationError` unless `model` opens that version's stores without an undeclared loss,
  /// supposing that every property holds data.
  ///
  /// Whether particular objects meet a new constraint is for a test with such objects to show.
  public nonisolated(nonsending) func checkOpens(
    with model: ObjectModel, through stages: [MigrationStage] = []
  )
    async throws
  {
    let old = try await open()
    await old.close()
    let store = old.coordinator.storeDescription.migrating(through: stages)
    try await PersistentContainer.migrationPlanAssumingData(
      model: model, store: store, knowsShapes: format != nil
    ).checkIsPossible()
    try await old.migrated(to: model, through: stages).close()
  }
}
