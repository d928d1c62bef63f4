extension PersistentContainer {
  /// Reads and writes under the write lock, and commits before it returns.
  ///
  /// No other task, stack or process can write from the closure's first read to the commit, so it
  /// never conflicts, and a check that it makes still holds for what it writes. It sees no context's
  /// unsaved changes. Other writers wait, so keep it short. If it throws, nothing is written.
  ///
  /// - Parameters:
  ///   - author: The name that the store's history and `beforeSave` rules are given.
  ///   - body: The work to do. It runs exactly once, unless the lock cannot be had.
  @discardableResult
  public nonisolated(nonsending) func transaction<Result: Sendable>(
    author: String? = nil, _ body: @escaping @Sendable (ObjectGraph) throws -> Result
  ) async throws -> Result {
    try await coordinator.transact(author: author, body)
  }

  /// Runs a transaction whose last expression happens to be an object, such as an `insert`.
  @discardableResult
  public nonisolated(nonsending) func transaction<T>(
    author: String? = nil, _ body: @escaping @Sendable (ObjectGraph) throws -> Managed<T>
  ) async throws -> ConfinedObject {
    try await transaction(author: author) { ConfinedObject(try body($0)) }
  }

  /// Runs a transaction whose last expression is a to-many relationship, which cannot leave it.
  @discardableResult
  public nonisolated(nonsending) func transaction<T>(
    author: String? = nil, _ body: @escaping @Sendable (ObjectGraph) throws -> RelatedObjects<T>
  ) async throws -> ConfinedObject {
    try await transaction(author: author) { ConfinedObject(try body($0)) }
  }

  /// In one transaction, inserts a value or updates the object that has the same unique key.
  @discardableResult
  public nonisolated(nonsending) func upsert<T>(
    _ value: T, by key: PartialKeyPath<T>..., updating properties: UpdatedProperties<T>
  ) async throws -> Snapshot<T> {
    let key = key.map(PropertyKey.init)
    return try await transaction { try $0.upsert(value, key, properties).snapshot }
  }

  /// In one transaction, upserts values in turn, and returns their IDs.
  ///
  /// An error about one of the values has its `upsertPosition`.
  @discardableResult
  public nonisolated(nonsending) func upsert<T>(
    contentsOf values: [T], by key: PartialKeyPath<T>..., updating properties: UpdatedProperties<T>
  ) async throws -> [ObjectID<T>] {
    let key = key.map(PropertyKey.init)
    return try await transaction { try $0.upsert(contentsOf: values, key, properties) }
  }

  /// In one transaction, sets properties of the objects that a query chooses, and returns how many.
  @discardableResult
  public nonisolated(nonsending) func update<T>(_ query: Query<T>, _ assignments: Assignment<T>...)
    async throws -> Int
  {
    try await transaction { try $0.update(query, assignments: assignments) }
  }

  /// In one transaction, deletes the objects that a query chooses, and returns how many.
  @discardableResult
  public nonisolated(nonsending) func delete<T>(_ query: Query<T>) async throws -> Int {
    try await transaction { try $0.delete(query) }
  }
}
