import Keepsake
import KeepsakeTesting
import Testing

/// An entity with one attribute, whose type a test changes from release to release.
struct Holder<Value: AttributeValue>: Entity {
  static var entityName: String { "Item" }

  var value: Value?

  static var model: ObjectModel { get throws { try ObjectModel(Self.self) } }
}

extension OldStore {
  init<Value: AttributeValue>(_ store: TestStore, holding values: [Value]) async throws {
    try await self.init(store, Holder<Value>.model) { graph in
      for value in values { graph.insert(Holder(value: value)) }
    }
  }

  /// Opens the store as the release that has this type would, and returns what it reads.
  func read<Value: AttributeValue>(as type: Value.Type, through stages: [MigrationStage] = [])
    async throws -> [Value?]
  {
    try await open(Holder<Value>.model, stages).closing {
      try await $0.newBackgroundContext().fetch(Holder<Value>.all).map(\.value)
    }
  }

  func refusal<Value: AttributeValue>(as type: Value.Type, through stages: [MigrationStage] = [])
    async throws -> MigrationError
  {
    let model = try Holder<Value>.model
    let plan = try await PersistentContainer.migrationPlan(
      model: model, store: description.migrating(through: stages))
    let error = try await refusal(model, stages)
    #expect(plan.isNeeded && plan.obstacles == error.obstacles)
    return error
  }

  /// Edits each value as the release that has this type would.
  func edit<Value: AttributeValue>(
    _ type: Value.Type, _ edit: @escaping @Sendable (inout Value) -> Void
  )
    async throws
  {
    try await open(Holder<Value>.model).closing { container in
      try await container.newBackgroundContext().performAndSave { graph in
        for object in try graph.fetch(Holder<Value>.all) {
          var value = try #require(object.value)
          edit(&value)
          object.value = value
        }
      }
    }
  }
}

/// Returns what stands in the way of a change of type, going by the record of the earlier release alone.
func obstacles<Old: AttributeValue, New: AttributeValue>(
  from old: Old.Type, to new: New.Type, through stages: [MigrationStage] = []
) async throws -> [MigrationObstacle] {
  do {
    try await SchemaRecord(Holder<Old>.model).checkOpens(with: Holder<New>.model, through: stages)
    return []
  } catch let error as MigrationError {
    return error.obstacles
  }
}
