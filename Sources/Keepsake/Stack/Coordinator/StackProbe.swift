/// Watches a stack from inside, and may make it fail or wait. The testing library's spy is one.
package protocol StackProbe: Sendable {
  /// Called before the store is opened.
  func willOpen() throws
  /// Called before each read that reaches the store, apart from those of a write.
  func willRead(_ table: StoreAPI.TableSchema) throws
  /// Called before a context runs an operation of any kind other than a plain save.
  func willPerform(in context: ObjectContext)
  /// Called once a context, or for nil a transaction, has saved.
  func didSave(_ changes: ChangeSet, in context: ObjectContext?)
  /// Called at each point of a save that has changes, and of a transaction. What it throws fails
  /// the save, except after the commit.
  nonisolated(nonsending) func reach(_ point: SavePoint) async throws
}

/// The stages of a save.
package enum SavePoint: Sendable {
  /// The changes have been set aside, and no lock is held. A child context's save has only this.
  case beforeWriting
  /// A group of saves has been written but not committed, and the write lock is held.
  case beforeCommit
  /// The commit is durable and observers have been told, but the context has not.
  case afterCommit
}

/// Reports each read to a probe, and changes nothing about it.
struct ProbedRows: RowSource {
  let source: any RowSource
  let probe: any StackProbe

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    try probe.willRead(table)
    return try source.row(id, in: table)
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    try probe.willRead(request.table)
    try source.fetch(request, body)
  }

  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    try probe.willRead(request.table)
    try source.select(values, from: request, body)
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    try probe.willRead(request.table)
    return try source.groups(request)
  }

  func count(_ request: FetchRequest) throws -> Int {
    try probe.willRead(request.table)
    return try source.count(request)
  }
}
