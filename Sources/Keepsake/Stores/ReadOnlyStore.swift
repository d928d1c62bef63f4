/// Shows a store, and refuses to change it. A transaction that only reads still works.
final class ReadOnlyStore: PersistentStore {
  private let store: any PersistentStore
  private let path: String?

  init(_ store: any PersistentStore, path: String?) {
    self.store = store
    self.path = path
  }

  var kind: StoreKind { store.kind }

  /// For objects that can never be saved, so these are far from any in use.
  var reservedIDs: Range<Int64> { (Int64.max / 2)..<Int64.max }

  func beginReading() throws -> any StoreReader { try store.beginReading() }
  func pollForOtherWriters() throws -> Bool? { try store.pollForOtherWriters() }
  func suspend() { store.suspend() }
  func resume() throws { try store.resume() }
  func close() { store.close() }

  func checkCanWrite(_ changes: [RowChange]) throws {
    throw StoreError(
      .readOnly, path: path, detail: changes.first.map { "it holds \($0.table.name)" })
  }

  func beginTransaction() throws -> any StoreTransaction {
    Transaction(store: self, reader: try store.beginReading())
  }

  private final class Transaction: StoreTransaction {
    let store: ReadOnlyStore
    let reader: any StoreReader

    init(store: ReadOnlyStore, reader: any StoreReader) {
      self.store = store
      self.reader = reader
    }

    func version() throws -> Int { try reader.version() }
    func nextID() throws -> Int64? { try reader.nextID() }
    func finish() { reader.finish() }
    func row(_ id: Int64, in table: TableSchema) throws -> Row? { try reader.row(id, in: table) }
    func select(
      _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
    ) throws {
      try reader.select(values, from: request, body)
    }

    func groups(_ request: GroupRequest) throws -> [Group] {
      try reader.groups(request)
    }

    func count(_ request: FetchRequest) throws -> Int { try reader.count(request) }

    func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
      try reader.fetch(request, body)
    }

    func write(_ changes: [RowChange]) throws { try store.checkCanWrite(changes) }
    func commit(nextID: Int64) throws { try store.checkCanWrite([]) }
  }
}
