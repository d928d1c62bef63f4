/// Each of these calls is one operation, and deals in values, which may go anywhere.
extension ObjectContext {
  /// Inserts an object, to be stored by the next save.
  @discardableResult
  public nonisolated(nonsending) func insert<T: Entity>(_ value: T) async throws -> Snapshot<T> {
    try await perform { $0.insert(value).snapshot }
  }

  /// Inserts objects, to be stored by the next save.
  @discardableResult
  public nonisolated(nonsending) func insert<T: Entity>(contentsOf values: [T]) async throws
    -> [Snapshot<T>]
  {
    try await perform { graph in values.map { graph.insert($0).snapshot } }
  }

  /// Edits an object as it is now, and throws an ``ObjectError`` if there is none.
  @discardableResult
  public nonisolated(nonsending) func update<T>(
    _ id: ObjectID<T>, _ edit: @Sendable (inout T) throws -> Void
  ) async throws -> Snapshot<T> {
    try await perform { graph in
      let object = try graph.existingObject(with: id)
      try edit(&object.wrappedValue)
      return object.snapshot
    }
  }

  /// Edits an object as a snapshot shows it. If it has changed since, the save has a conflict.
  @discardableResult
  public nonisolated(nonsending) func update<T>(
    _ snapshot: Snapshot<T>, _ edit: @Sendable (inout T) throws -> Void
  ) async throws -> Snapshot<T> {
    try await perform { try $0.update(snapshot, edit) }
  }

  /// Sets properties of the objects that a query chooses, and returns how many it chose.
  @discardableResult
  public nonisolated(nonsending) func update<T>(_ query: Query<T>, _ assignments: Assignment<T>...)
    async throws -> Int
  {
    try await perform { try $0.update(query, assignments: assignments) }
  }

  /// Deletes the object with this ID, if there is one, and applies its delete rules.
  public nonisolated(nonsending) func delete<T>(_ id: ObjectID<T>) async throws {
    try await perform { try $0.delete(id) }
  }

  /// Deletes an object as a snapshot shows it. If it has changed since, the save has a conflict.
  public nonisolated(nonsending) func delete<T>(_ snapshot: Snapshot<T>) async throws {
    try await perform { try $0.delete(snapshot) }
  }

  /// Deletes the objects that a query chooses, with their delete rules, and returns how many.
  @discardableResult
  public nonisolated(nonsending) func delete<T>(_ query: Query<T>) async throws -> Int {
    try await perform { try $0.delete(query) }
  }

  /// Inserts a value, or takes the given properties from it for the object with the same unique key.
  @discardableResult
  public nonisolated(nonsending) func upsert<T>(
    _ value: T, by key: PartialKeyPath<T>..., updating properties: UpdatedProperties<T>
  ) async throws -> Snapshot<T> {
    let key = key.map(PropertyKey.init)
    return try await perform { try $0.upsert(value, key, properties).snapshot }
  }

  /// Returns the object with this ID, or nil if there is none.
  @inlinable
  public nonisolated(nonsending) func object<T>(with id: ObjectID<T>) async throws -> Snapshot<T>? {
    try await perform { try $0.snapshot(with: id) }
  }

  /// Returns the object with this ID, and throws an ``ObjectError`` if there is none.
  public nonisolated(nonsending) func existingObject<T>(with id: ObjectID<T>) async throws
    -> Snapshot<T>
  {
    try await perform { graph in
      guard let snapshot = try graph.snapshot(with: id) else { throw try graph.notFound(id) }
      return snapshot
    }
  }

  /// Returns the objects that a query chooses.
  @inlinable
  public nonisolated(nonsending) func fetch<T>(_ query: Query<T>) async throws -> [Snapshot<T>] {
    try await perform { try $0.snapshots(query) }
  }

  /// Returns a count, an aggregate or chosen values.
  public nonisolated(nonsending) func fetch<Result>(_ query: ValueQuery<Result>) async throws
    -> Result
  {
    try await perform { try $0.fetch(query) }
  }

  /// Returns the objects that a query by name chooses.
  public nonisolated(nonsending) func fetch(_ query: DynamicQuery) async throws -> [DynamicSnapshot]
  {
    try await perform { graph in
      var snapshots: [DynamicSnapshot] = []
      try graph.forEachSnapshot(of: query) { snapshots.append($0) }
      return snapshots
    }
  }

  /// Returns the number of objects that a query by name chooses.
  public nonisolated(nonsending) func count(_ query: DynamicQuery) async throws -> Int {
    try await perform { try $0.count(query) }
  }

  /// Returns the first object that a query chooses.
  public nonisolated(nonsending) func first<T>(_ query: Query<T>) async throws -> Snapshot<T>? {
    try await fetch(query.firstOnly).first
  }

  /// Returns the number of objects that a query chooses.
  public nonisolated(nonsending) func count<T>(_ query: Query<T>) async throws -> Int {
    try await fetch(query.count)
  }

  /// Returns a large result a batch at a time, each batch being one operation.
  @inlinable
  public nonisolated func batches<T>(of query: Query<T>, size: Int = 1_000) -> SnapshotBatches<T> {
    SnapshotBatches(context: self, query: query, size: size) { try $0.snapshots($1) }
  }
}
