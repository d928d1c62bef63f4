/// Names one state of the data: a state of the store, and the pending changes laid over it.
struct StateID: Equatable, Sendable {
  /// Names one state of the store.
  struct Stored: Equatable, Sendable {
    let version: Int

    /// Rises when the data may have changed with no new version, as through another program.
    let era: Int

    /// In a transaction, the number of saves that it has written since `version`.
    let uncommittedSaves: Int
  }

  let stored: Stored

  /// The revision of each layer of changes, outermost first.
  let revisions: [Int]
}

/// What is kept of a state in order to tell, later, which rows have changed since.
struct StateRecord: Sendable {
  let id: StateID

  /// The tables of each layer of changes, outermost first.
  let layers: [[TableChanges?]]
}
