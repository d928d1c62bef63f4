/// All that a store holds, as one value.
package struct StoreContents: Sendable {
  var model: ObjectModel
  var tables: MemoryTables
  var schema: StoredSchema
  /// The least ID that has never been given out.
  var nextID: Int64 = 1

  init(model: ObjectModel, schema: StoredSchema? = nil) {
    self.model = model
    self.schema = schema ?? StoredSchema(entities: model.entities)
    tables = MemoryTables(model: model)
  }
}

/// Where a store in memory keeps a lasting copy of its contents.
protocol StoreBacking: AnyObject, Sendable {
  /// Replaces the copy. If it throws, the copy is as it was, unless the outcome is unknown.
  func write(_ contents: StoreContents) throws
  /// Returns the contents afresh if someone else has changed them.
  func reloadIfChanged() throws -> StoreContents?
  func structuralProblems() throws -> [String]
  /// Lets go of any lock, until `resume()`.
  func suspend()
  func resume() throws
  func close()
}

/// A store that keeps its rows in memory. With a backing, it is also the engine of the file stores.
final class MemoryStore: PersistentStore {
  let kind: StoreKind
  let reservedIDs: Range<Int64>
  private let backing: (any StoreBacking)?
  private let state: Locked<(contents: StoreContents, version: Int)?>
  private let polledVersion: Locked<Int>?

  /// - Parameter followsBacking: Whether others may change the backing, as when it is only read.
  init(
    _ contents: StoreContents, kind: StoreKind = .inMemory, backing: (any StoreBacking)? = nil,
    followsBacking: Bool = false
  ) {
    self.kind = kind
    self.backing = backing
    state = Locked((contents, 0))
    reservedIDs = contents.nextID..<Int64.max
    polledVersion = followsBacking ? Locked(0) : nil
  }

  func beginReading() throws -> any StoreReader { try access() }
  func beginTransaction() throws -> any StoreTransaction { try access() }

  private func access() throws -> MemoryAccess {
    try state.withLock { state in
      if polledVersion != nil, let version = state?.version,
        let contents = try backing?.reloadIfChanged()
      {
        state = (contents, version + 1)
      }
      guard let (contents, version) = state else { throw StoreError(.closed) }
      return MemoryAccess(store: self, backing: backing, contents: contents, startVersion: version)
    }
  }

  func pollForOtherWriters() throws -> Bool? {
    try polledVersion?.withLock { polled in
      let version = try access().version()
      defer { polled = version }
      return polled != version
    }
  }

  func suspend() { backing?.suspend() }
  func resume() throws { try backing?.resume() }

  func close() {
    state.withLock { $0 = nil }
    backing?.close()
  }

  fileprivate func commit(_ contents: StoreContents, as version: Int) throws {
    // If the outcome is unknown, memory keeps the old state, and the next save makes the file agree.
    try backing?.write(contents)
    state.withLock { $0 = (contents, version) }
  }
}

/// A private copy of a store's contents, which a commit makes the store's own.
final class MemoryAccess: StoreTransaction {
  private let store: MemoryStore
  private let backing: (any StoreBacking)?
  private let startVersion: Int
  var contents: StoreContents

  fileprivate init(
    store: MemoryStore, backing: (any StoreBacking)?, contents: StoreContents, startVersion: Int
  ) {
    self.store = store
    self.backing = backing
    self.contents = contents
    self.startVersion = startVersion
  }

  var schema: StoredSchema? { contents.schema }

  func version() -> Int { startVersion }
  func nextID() -> Int64? { contents.nextID }
  func row(_ id: Int64, in table: TableSchema) -> Row? { contents.tables.row(id, in: table) }
  func count(_ request: FetchRequest) throws -> Int { try contents.tables.count(request) }
  func write(_ changes: [RowChange]) { contents.tables.apply(changes) }
  func structuralProblems() throws -> [String] { try backing?.structuralProblems() ?? [] }
  func finish() {}

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    try contents.tables.fetch(request, body)
  }

  func reshape(from old: ObjectModel, to new: ObjectModel, _ mappings: [TableMapping]) {
    contents.model = new
    contents.tables.reshape(to: new, mappings)
  }

  func record(_ schema: StoredSchema) {
    contents.schema = schema
  }

  func reserveIDs(from minimum: Int64) -> Range<Int64> { max(minimum, contents.nextID)..<Int64.max }

  func commit(nextID: Int64) throws {
    contents.nextID = max(contents.nextID, nextID)
    try store.commit(contents, as: startVersion + 1)
  }

  func plan(for request: FetchRequest) -> String {
    let plan = IndexPlan(request)
    let table = request.table
    let lines = (plan.alternatives.isEmpty ? [plan] : plan.alternatives).map { plan in
      let index = plan.index.map {
        table.indexes[$0].map { table.columns[$0].name }.joined(separator: ",")
      }
      return
        "\(plan.isNarrowed ? "SEARCH" : "SCAN") \(table.name) USING \(index.map { "INDEX (\($0))" } ?? "ID")"
    }
    return lines.joined(separator: "\n")
      + (plan.givesOrder ? "" : "\nSORT")
  }
}
