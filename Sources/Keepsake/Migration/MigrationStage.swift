/// A step of a migration that cannot be inferred: code that moves data, or leave to lose some.
///
/// Stages run in order, each once in a store's life; a new store runs none. Keep every stage in the
/// list, under the same name, for as long as anyone may have a store from before it.
///
/// A stage sees the old shape and the new together. What the store had keeps its type, under its old
/// name or its new one; what the model has added is there, with its default. Constraints are checked
/// after the last stage. A stage that converts or removes something is passed over in a store that has
/// none of those things.
///
/// ```swift
/// let stage = MigrationStage("Parse the age", converting: ["Person.age"]) { migration in
///   try migration.forEach("Person") { person in
///     try person.set("age", to: Int(person.oldValue("age", as: String.self)))
///   }
/// }
/// let store = StoreDescription.sqlite(url).migrating(through: [stage])
/// ```
public struct MigrationStage: Sendable {
  /// The name under which the store records that the stage has run.
  public let name: String
  let additions: [EntityDescription]
  let conversions: [String]
  let removals: [String]
  let body: (@Sendable (MigrationContext) throws -> Void)?

  /// Creates a stage. Entities are named like `"Person"`, and properties like `"Person.name"`.
  ///
  /// - Parameters:
  ///   - name: A name that no other stage has.
  ///   - additions: What the stage uses that a later version has removed or changed again, so that
  ///     it is in neither an old store nor today's model. Describe just those properties.
  ///   - conversions: The properties that take their new type in this stage. A value that converts
  ///     exactly is carried over. The body reads the others with ``DynamicObject/oldValue(_:as:)``
  ///     or ``DynamicObject/oldMembers(_:)``. One that it leaves unread makes the migration fail.
  ///   - removals: The entities and properties to drop, with their data, after the body has run.
  ///   - body: The work to do. What it throws reaches the caller in a ``MigrationStageError``.
  public init(
    _ name: String, adding additions: [EntityDescription] = [],
    converting conversions: [String] = [],
    removing removals: [String] = [], _ body: (@Sendable (MigrationContext) throws -> Void)? = nil
  ) {
    self.name = name
    self.additions = additions
    self.conversions = conversions
    self.removals = removals
    self.body = body
  }
}
