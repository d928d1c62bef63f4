import Foundation

/// Fills a new store with rows from outside Keepsake, in flat memory. It blocks.
package final class StoreBuilder {
  private let model: ObjectModel
  private let transaction: any StoreTransaction
  private var waiting: [RowChange] = []
  private var waitingBytes = 0
  private var nextID: Int64 = 1

  private init(model: ObjectModel, transaction: any StoreTransaction) {
    self.model = model
    self.transaction = transaction
  }

  /// Runs `work` where it may block, unless there is a store at `destination` already.
  package static nonisolated(nonsending) func prepare<Result: Sendable>(
    _ destination: StoreDescription, _ work: @Sendable () throws -> Result
  ) async throws -> Result {
    try await StoreWorker(blocks: true).run {
      try destination.checkCanHoldBackup()
      if let path = destination.url?.path, FileManager.default.fileExists(atPath: path) {
        throw StoreError(.alreadyExists, path: path)
      }
      return try work()
    }
  }

  /// Makes a file store of what `fill` adds. If anything throws, no store is left.
  package static func create(
    _ destination: StoreDescription, model: ObjectModel,
    fill: @escaping (StoreBuilder) throws -> Void
  ) throws {
    try StoreCopier(model: model) { transaction in
      let builder = StoreBuilder(model: model, transaction: transaction)
      try fill(builder)
      try builder.flush()
      return builder.nextID
    }.backUp(to: destination)
  }

  /// Adds an object. No two may have one ID, and all must be added before any link.
  package func insert(_ row: StoreAPI.Row, in table: StoreAPI.TableSchema) throws {
    guard let change = RowChange(table: table, old: nil, new: row) else { return }
    waiting.append(change)
    nextID = max(nextID, row.id + 1)
    for value in row.values {
      if case .blob(let data) = value { waitingBytes += data.count }
      if case .text(let text) = value { waitingBytes += text.utf8.count }
    }
    if waiting.count >= 2_048 || waitingBytes >= 8 << 20 { try flush() }
  }

  /// Records a member of a to-many relationship, where the member's own row does not say it all.
  ///
  /// One call serves both sides of a pair, but a relationship that is its own inverse needs two.
  /// `ranks` are the member's place under the owner, and the owner's under the member.
  package func link(
    _ owner: Int64, to member: Int64, by name: String, of table: StoreAPI.TableSchema,
    ranks: (Int64, Int64)
  ) throws {
    guard let relationship = table.relationships.first(where: { $0.name == name }) else { return }
    var access = relationship.order
    if case .links(let links) = relationship.storage { access = links }
    guard let links = access else { return }
    let holder = model.tables[links.table]
    var values = [StoredValue](repeating: .null, count: holder.columns.count)
    values[links.owner] = .integer(owner)
    values[links.member] = .integer(member)
    for case (let column?, let rank) in [
      (links.position, ranks.0), (links.inversePosition, ranks.1),
    ] {
      values[column] = .integer(rank &* RowEditor.positionGap)
    }
    try insert(Row(id: nextID, values: values), in: holder)
  }

  /// The number of stored rows, or of those that have a value in a column.
  package func count(
    in table: StoreAPI.TableSchema, where match: (column: Int, value: StoredValue)?
  ) throws
    -> Int
  {
    try flush()
    let filter = match.map { table.condition($0.column, equals: $0.value) } ?? .always
    return try transaction.count(FetchRequest(table, where: filter))
  }

  /// The number of stored links of a relationship.
  package func countLinks(_ name: String, of table: StoreAPI.TableSchema) throws -> Int {
    guard let relationship = table.relationships.first(where: { $0.name == name }) else { return 0 }
    var holder = table
    var column = 0
    switch relationship.storage {
    case .toOne(let key): column = key
    case .foreignKey(let key, _): (holder, column) = (model.tables[relationship.destination], key)
    case .links(let links): return try count(in: model.tables[links.table], where: nil)
    }
    return try count(in: holder, where: nil) - count(in: holder, where: (column, .null))
  }

  /// The ways in which the stored rows of a table break the model, up to about 1,000.
  package func failures(in table: StoreAPI.TableSchema, progress: (Double) -> Void) throws
    -> [ObjectValidationError.Failure]
  {
    try flush()
    return try BaseState(transaction)
      .failures(in: table, of: model, readingAs: nil, progress: progress)
  }

  /// An ID for an object that is named in a report.
  package static func objectID(_ entity: String, _ number: Int64) -> AnyObjectID {
    AnyObjectID(entity: entity, number: number)
  }

  /// A failure that was found before the object was stored.
  package static func failure(
    of object: AnyObjectID, _ properties: [String], _ reason: ObjectValidationError.Reason,
    allowed: String? = nil, bound: ObjectValidationError.Bound? = nil
  ) -> ObjectValidationError.Failure {
    .init(
      object: object, properties: properties, reason: reason, allowed: allowed, brokenBound: bound)
  }

  private func flush() throws {
    try Task.checkCancellation()
    try transaction.write(waiting)
    waiting = []
    waitingBytes = 0
  }
}
