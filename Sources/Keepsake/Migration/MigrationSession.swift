/// A store in the middle of a migration: an open transaction, and the model that it has just now.
final class MigrationSession: PrivateGraphHost {
  let transaction: any StoreTransaction
  private(set) var model: ObjectModel

  /// The least of the IDs that the store set aside when it was opened.
  private let firstID: Int64
  private var ids: Range<Int64>?
  private var revision = 0
  /// The entities whose objects have been written, and so must be checked at the end.
  var written: Set<String> = []
  /// By retired property, the objects whose value has been neither carried over nor read by the stage.
  var unread: [SchemaItem: IDSet] = [:]
  /// By retired relationship, the members whose links the stage has read from their own end.
  var readMembers: [SchemaItem: IDSet] = [:]
  /// Why the JSON of some objects could not be taken apart into an embedded value.
  var unpackingFaults: Set<String> = []
  /// Is told what part of the rows of the present piece of work has been done.
  var onProgress: (Double) -> Void = { _ in }

  init(_ transaction: any StoreTransaction, model: ObjectModel, firstID: Int64) {
    self.transaction = transaction
    self.model = model
    self.firstID = firstID
  }

  var base: BaseState { BaseState(transaction) }
  var nextID: Int64 {
    get throws { try ids?.lowerBound ?? max(firstID, transaction.nextID() ?? 1) }
  }

  var unusedIDs: Range<Int64> { ids ?? 0..<0 }

  func isUnsavedElsewhere(_ row: RowKey) -> Bool { false }

  func makeID() throws -> Int64 {
    if ids == nil { ids = try transaction.reserveIDs(from: nextID) }
    guard let id = ids?.popFirst() else { throw StoreError(.outOfIDs) }
    return id
  }

  func makeRevision() -> Int {
    revision += 1
    return revision
  }

  func beginReading() -> (store: BaseState, ancestors: [PendingChanges]) { (base, []) }

  /// Changes the store's tables.
  ///
  /// - Parameter source: Gives the present name of an entity or property of the new model.
  func reshape(to new: ObjectModel, source: (SchemaItem) -> SchemaItem?) throws {
    try Task.checkCancellation()
    var mappings = new.tables.map { TableMapping(new: $0, old: nil, sources: []) }
    mappings[new.historyTable.number] = TableMapping(
      new: new.historyTable, old: model.historyTable, sources: [0])
    for table in new.tables where table.role == .entity {
      guard let old = source(SchemaItem(table.name)).flatMap({ model.table(named: $0.entity) })
      else { continue }
      func former(_ name: String) -> Property? {
        source(SchemaItem(table.name, name))?.property.flatMap(old.property)
      }
      mappings[table.number] = TableMapping(
        new: table, old: old, sources: table.columns.map { former($0.name)?.column })
      for relationship in table.relationships {
        guard let links = relationship.links,
          let was = former(relationship.name)?.relationship.flatMap({ old.relationships[$0].links })
        else { continue }
        var sources = [Int?](repeating: nil, count: new.tables[links.table].columns.count)
        for (column, former) in [
          (links.owner, was.owner), (links.member, was.member), (links.position, was.position),
          (links.inversePosition, was.inversePosition),
        ] {
          if let column { sources[column] = former }
        }
        mappings[links.table] = TableMapping(
          new: new.tables[links.table], old: model.tables[was.table], sources: sources)
      }
    }
    try transaction.reshape(from: model, to: new, mappings)
    written = Set(
      new.entities.map(\.name).filter {
        source(SchemaItem($0)).map { written.contains($0.entity) } ?? false
      })
    model = new
  }

  /// Goes through the rows that a request chooses, in batches, so that memory stays flat. `body` may
  /// write. Rows that it inserts are not visited.
  func forEachBatch(of request: FetchRequest, _ body: ([Row]) throws -> Void) throws {
    try transaction.forEachBatch(of: request, progress: onProgress, body)
  }

  /// Writes what a graph has changed to the transaction, and leaves the graph with nothing pending.
  func write(_ graph: ObjectGraph) throws {
    if let failure = graph.deferredFailure { throw failure }
    let save = try PreparedSave([graph.beginSave()], onto: base, model: model, ids: self)
    try transaction.write(save.rows)
    for (table, entry) in save.results[0].changes.entities
    where !entry.rowIDs.isEmpty || !entry.relinked.isEmpty {
      written.insert(table.name)
    }
    graph.finishSave(nil)
  }
}

extension RelationshipSchema {
  /// The table that holds the relationship's links or their order, if it has one.
  fileprivate var links: LinkAccess? {
    if case .links(let links) = storage { links } else { order }
  }
}
