extension StoreCoordinator {
  /// Merges, validates and commits the changes of a context, and of those that save through it.
  nonisolated(nonsending) func commit(_ levels: [SaveLevel]) async throws -> PreparedSave {
    let receipts = levels.compactMap(\.changes.receipt)
    let callOff: @Sendable () -> Void = { for receipt in receipts { receipt.callOff() } }
    return try await save(callingOff: callOff) { [self] in
      let save = try PreparedSave(levels, onto: $0, model: model, ids: self)
      for receipt in receipts where !save.rows.isEmpty { try receipt.expect(after: $0) }
      return (save.write(author: levels.lazy.compactMap(\.author).first), save)
    }
  }

  /// Runs a closure on a graph of its own under the write lock, and commits what it changes.
  nonisolated(nonsending) func transact<Value: Sendable>(
    author: String?, _ body: @escaping @Sendable (ObjectGraph) throws -> Value
  ) async throws -> Value {
    let (value, changes) = try await save { [self] base in
      let graph = ObjectGraph(host: TransactionHost(coordinator: self, base: base))
      let value = try graph.operate { _ in try body(graph) }
      var level = graph.beginSave()
      level.author = author
      let write = try PreparedSave([level], onto: base, model: model, ids: self)
        .write(author: author)
      return (write, (value, write.changes))
    }
    if let changes, !changes.isEmpty { probe?.didSave(changes, in: nil) }
    return value
  }

  /// Lets a probe hold up or fail a save.
  nonisolated(nonsending) func reach(_ point: SavePoint) async throws {
    try await probe?.reach(point)
  }

  private nonisolated(nonsending) func save<Value: Sendable>(
    callingOff callOff: @escaping @Sendable () -> Void = {},
    _ prepare: @escaping @Sendable (BaseState) throws -> (Write, Value)
  ) async throws -> Value {
    try await reach(.beforeWriting)
    let value = try await write(callingOff: callOff, prepare)
    // Nothing can fail a save that has been committed.
    try? await reach(.afterCommit)
    return value
  }
}

extension PreparedSave {
  fileprivate func write(author: String?) -> Write {
    Write(rows: rows, changes: results.last?.changes, author: author)
  }
}
