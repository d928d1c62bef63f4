/// What opening a store would do to it.
///
/// ```swift
/// let plan = try await PersistentContainer.migrationPlan(model: model, store: .sqlite(url))
/// if plan.isNeeded { print(plan.differences, plan.obstacles) }
/// ```
public struct MigrationPlan: Sendable, Equatable {
  /// How the store's model differs from the one given.
  public internal(set) var differences: [String] = []
  /// The names of the stages that would run, in order.
  public internal(set) var stages: [String] = []
  /// Why the migration would be refused. What depends on a stage's body is not known beforehand.
  public internal(set) var obstacles: [MigrationObstacle] = []

  /// What else may have caused the obstacles.
  var hints: [String] = []

  /// Whether opening would change the store's model or run a stage, or would be refused.
  public var isNeeded: Bool { !differences.isEmpty || !stages.isEmpty || !obstacles.isEmpty }

  /// Throws a ``MigrationError`` if there are obstacles.
  public func checkIsPossible() throws {
    guard obstacles.isEmpty else {
      throw MigrationError(differences: differences, obstacles: obstacles, hints: hints)
    }
  }
}

extension MigrationPlan {
  /// Creates the plan as far as it can be known without reading any object.
  init(from stored: StoredSchema, to wanted: StoredSchema) {
    differences = EntityDescription.differences(stored: stored.entities, model: wanted.entities)
    stages = wanted.stages.filter { !stored.stages.contains($0) }
  }
}

/// How far a migration has come.
public struct MigrationProgress: Sendable, Equatable {
  /// From 0 to 1. It never falls, and is 1 only once the migration has been committed.
  public let fractionCompleted: Double
  /// The stage that is running, or nil for the inferred changes.
  public let stage: String?
}
