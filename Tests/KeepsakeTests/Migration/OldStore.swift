import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// A closed store that an earlier version of a program has left behind.
struct OldStore {
  let description: StoreDescription

  init(
    _ store: TestStore, _ model: ObjectModel, fill: @escaping @Sendable (ObjectGraph) throws -> Void
  ) async throws {
    description = try store.makeDescription()
    try await PersistentContainer.open(model: model, store: description).closing {
      try await $0.transaction(fill)
    }
  }

  /// Makes a store with objects of its first entity.
  init(_ store: TestStore, _ entities: EntityDescription..., rows: [[String: any Sendable]])
    async throws
  {
    try await self.init(store, ObjectModel(entities: entities)) { graph in
      for row in rows { try graph.insert(entity: entities[0].name, row) }
    }
  }

  /// Makes a store of a model, with values that its Swift types would refuse, as a program that uses only
  /// dynamic objects can.
  init(
    _ store: TestStore, bypassingTypesOf model: ObjectModel,
    fill: @escaping @Sendable (ObjectGraph) throws -> Void
  ) async throws {
    try await self.init(store, ObjectModel(entities: model.entities), fill: fill)
  }

  var bytes: Data { get throws { try Data(contentsOf: #require(description.url)) } }

  func open(_ model: ObjectModel, _ stages: [MigrationStage] = []) async throws
    -> PersistentContainer
  {
    let container = try await PersistentContainer.open(
      model: model, store: description.migrating(through: stages))
    let report = try await container.checkIntegrity()
    #expect(report.isClean, "\(report)")
    return container
  }

  func open(_ entities: EntityDescription..., through stages: [MigrationStage] = []) async throws
    -> PersistentContainer
  {
    try await open(ObjectModel(entities: entities), stages)
  }

  /// Returns why the store cannot be opened, having checked that trying has not changed it.
  func refusal(_ model: ObjectModel, _ stages: [MigrationStage] = []) async throws -> MigrationError
  {
    let before = try bytes
    let error = try await #require(throws: MigrationError.self) { try await open(model, stages) }
    #expect(try bytes == before)
    return error
  }

  func refusal(_ entities: EntityDescription..., through stages: [MigrationStage] = []) async throws
    -> MigrationError
  {
    try await refusal(ObjectModel(entities: entities), stages)
  }
}

extension EntityDescription {
  static func item(_ attributes: AttributeDescription...) -> Self {
    Self(name: "Item", attributes: attributes)
  }
}

extension AttributeDescription {
  static func text(_ name: String, was formerNames: String...) -> Self {
    Self(name: name, type: .string, formerNames: formerNames)
  }

  static func number(_ name: String, _ type: AttributeType = .int64, was formerNames: String...)
    -> Self
  {
    Self(name: name, type: type, formerNames: formerNames)
  }
}

extension PersistentContainer {
  /// Returns an attribute, named like `Item.title`, of each object in order of ID.
  func values<Value: Sendable>(_ path: String) async throws -> [Value] {
    let names = path.split(separator: ".").map(String.init)
    return try await newBackgroundContext().perform { graph in
      try graph.fetch(DynamicQuery(names[0])).map { try $0.value(names[1]) }
    }
  }
}

extension OldStore {
  /// Collects what a migration's closures are given, on whichever thread they run.
  final class Recorder<Value: Sendable>: Sendable {
    private let stored = Mutex<[Value]>([])

    var values: [Value] { stored.withLock { $0 } }

    func append(_ value: Value) { stored.withLock { $0.append(value) } }
  }
}
