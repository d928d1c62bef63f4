/// The way of a save from a context to its parent or the store. Each method here runs in the
/// context's turn.
extension ObjectContext {
  /// Saves this context's changes, and returns what was saved.
  func save(through: Bool, withdrawing attempt: ObjectGraph.Attempt?) async throws -> SaveResult {
    let saved = try await save(above: nil, through: through, withdrawing: attempt)
    return saved?.results.last
      ?? SaveResult(changes: ChangeSet([], model: core.model), resolvedConflicts: [])
  }

  /// Saves this context's changes, and those of the descendants that are saving through it.
  private func save(
    above inner: SaveChain?, through: Bool, withdrawing attempt: ObjectGraph.Attempt?
  ) async throws -> PreparedSave? {
    let chain = SaveChain(graph.beginSave(), above: inner)
    let saved: PreparedSave?
    do {
      if let failure = graph.deferredFailure.take() { throw failure }
      saved = try await send(chain, through: through)
    } catch {
      graph.abandonSave(
        withdrawing: attempt, mayHaveLanded: (error as? StoreError)?.reason == .outcomeUnknown)
      throw error
    }
    graph.finishSave(saved)
    if let changes = saved?.results[chain.depth].changes, !changes.isEmpty {
      core.hub.post(.saved(context: core.number, changes))
      core.coordinator.probe?.didSave(changes, in: self)
    }
    return saved
  }

  /// Passes changes on to the next level, and returns nil if there were none.
  private func send(_ chain: SaveChain, through: Bool) async throws -> PreparedSave? {
    if let parent, through {
      return try await parent.inTurn {
        try await $0.save(above: chain, through: true, withdrawing: nil)
      }
    }
    let levels = chain.levels.withLock { $0 }
    guard levels.contains(where: { !$0.changes.isEmpty }) else { return nil }
    guard let parent else { return try await core.coordinator.commit(levels) }
    try await core.coordinator.reach(.beforeWriting)
    let author = sequence(first: parent) { $0.parent }.first { $0.author != nil }?.author
    return try await parent.inTurn { try $0.graph.receive(levels[0], author: author) }
  }
}

/// One context's place in a save. All share one list, since a copy each would be quadratic.
private struct SaveChain: Sendable {
  /// The changes of each context that has joined the save so far, innermost first.
  let levels: Locked<[SaveLevel]>
  let depth: Int

  init(_ level: SaveLevel, above inner: SaveChain?) {
    levels = inner?.levels ?? Locked([])
    depth = inner.map { $0.depth + 1 } ?? 0
    levels.withLock { $0.append(level) }
  }
}
