extension ObjectContext {
  /// Saves the pending changes to the parent context or, if there is none, durably to the store.
  ///
  /// If it throws, nothing was saved, and the changes are still pending.
  @discardableResult
  public nonisolated(nonsending) func save() async throws -> SaveResult {
    try await inTurn { try await $0.save(through: false, withdrawing: nil) }
  }

  /// Saves this context and each of its ancestors, with all their pending changes, to the store.
  ///
  /// If it throws, every one of them is as it was.
  @discardableResult
  public nonisolated(nonsending) func saveToStore() async throws -> SaveResult {
    try await inTurn { try await $0.save(through: true, withdrawing: nil) }
  }

  /// Runs a closure and saves, with no other operation in between.
  ///
  /// It also saves whatever was already pending. If either half throws, the context is left as it
  /// was before the call.
  ///
  /// - Parameters:
  ///   - toStore: Whether a child context saves through its ancestors, as ``saveToStore()`` does.
  ///   - body: The changes to make.
  @discardableResult
  public nonisolated(nonsending) func performAndSave<Result: Sendable>(
    toStore: Bool = false, _ body: @Sendable (ObjectGraph) throws -> Result
  ) async throws -> Result {
    try await performAndReportSave(toStore: toStore, body).value
  }

  /// Does what `performAndSave` does, and also returns what was saved and the conflicts that the
  /// merge policy settled.
  public nonisolated(nonsending) func performAndReportSave<Result: Sendable>(
    toStore: Bool = false, _ body: @Sendable (ObjectGraph) throws -> Result
  ) async throws -> (value: Result, save: SaveResult) {
    try await inTurn { context in
      let (value, attempt) = try context.graph.attempt { _ in try context.run(body) }
      return (value, try await context.save(through: toStore, withdrawing: attempt))
    }
  }

  /// Runs and saves a closure whose last expression happens to be an object, such as an `insert`.
  @discardableResult
  public nonisolated(nonsending) func performAndSave<T>(
    toStore: Bool = false, _ body: @Sendable (ObjectGraph) throws -> Managed<T>
  ) async throws -> ConfinedObject {
    try await performAndSave(toStore: toStore) { ConfinedObject(try body($0)) }
  }

  /// Runs and saves a closure whose last expression is a to-many relationship, which cannot leave
  /// the context.
  @discardableResult
  public nonisolated(nonsending) func performAndSave<T>(
    toStore: Bool = false, _ body: @Sendable (ObjectGraph) throws -> RelatedObjects<T>
  ) async throws -> ConfinedObject {
    try await performAndSave(toStore: toStore) { ConfinedObject(try body($0)) }
  }
}
