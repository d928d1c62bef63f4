extension PersistentContainer {
  /// Returns the saves and transactions of all writers after a token, oldest first.
  ///
  /// - Parameters:
  ///   - token: Where to start, or nil for the oldest entry that is still kept.
  ///   - limit: The most entries to return.
  /// - Throws: A ``HistoryError`` if any entry after the token has been pruned.
  public nonisolated(nonsending) func history(since token: HistoryToken? = nil, limit: Int? = nil)
    async throws
    -> [HistoryEntry]
  {
    try await readHistory { try $0.entries(after: token, limit: limit) }
  }

  /// Returns the token for the present end of the history.
  public nonisolated(nonsending) func currentHistoryToken() async throws -> HistoryToken {
    try await readHistory { try $0.latestToken() }
  }

  /// Removes the entries up to a token. That token stays usable; earlier ones expire.
  public nonisolated(nonsending) func pruneHistory(through token: HistoryToken) async throws {
    try await coordinator.write { [model] base in
      (
        Write(rows: try HistoryLog(model: model, source: base.source).pruning(through: token)),
        ()
      )
    }
  }

  private nonisolated(nonsending) func readHistory<Value: Sendable>(
    _ read: @Sendable (HistoryLog) throws -> Value
  ) async throws -> Value {
    try await withReader(isBrief: true) { [model] in
      try read(HistoryLog(model: model, source: $0.source))
    }
  }
}
