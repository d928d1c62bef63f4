/// A reader or a transaction on every member of a ``CombinedStore``.
final class CombinedAccess: StoreTransaction {
  private let store: CombinedStore
  private var readers: [any StoreReader] = []

  /// The same as `readers`, or none if this only reads.
  private var transactions: [any StoreTransaction] = []
  /// That of each member.
  private(set) var versions: [Int] = []
  private var combinedVersion = 0
  private var written: Set<Int> = []

  init(_ store: CombinedStore, writes: Bool) throws {
    self.store = store
    let interval = store.readOnlyVersions.idleInterval
    do {
      for member in store.members {
        let transaction = writes ? try member.store.beginTransaction() : nil
        if let transaction { transactions.append(transaction) }
        let reader = try transaction ?? member.store.beginReading()
        readers.append(reader)
        versions.append(try reader.version())
      }
    } catch {
      finish()
      throw error
    }
    var readOnlySum = 0
    for (member, version) in zip(store.members, versions) {
      if member.isReadOnly { readOnlySum += version } else { combinedVersion += version }
    }
    combinedVersion +=
      writes
      ? store.readOnlyVersions.beginTransaction(finding: readOnlySum)
      : store.readOnlyVersions.forReader(finding: readOnlySum, since: interval)
  }

  var schema: StoredSchema? {
    let schemas = readers.compactMap(\.schema)
    return StoredSchema(entities: schemas.flatMap(\.entities), stages: schemas.flatMap(\.stages))
  }

  var answersSQL: Bool { readers.count(where: \.answersSQL) == 1 }

  func version() -> Int { combinedVersion }
  func nextID() throws -> Int64? { try readers.compactMap { try $0.nextID() }.max() }
  func structuralProblems() throws -> [String] {
    try readers.flatMap { try $0.structuralProblems() }
  }

  private func reader(for table: TableSchema) -> any StoreReader {
    readers[store.homes[table.number]]
  }

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    try reader(for: table).row(id, in: table)
  }

  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    try reader(for: request.table).select(values, from: request, body)
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    try reader(for: request.table).groups(request)
  }

  func count(_ request: FetchRequest) throws -> Int {
    try reader(for: request.table).count(request)
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    try reader(for: request.table).fetch(request, body)
  }

  func plan(for request: FetchRequest) throws -> String {
    try reader(for: request.table).plan(for: request)
  }

  func rawQuery(_ sql: String, arguments: [StoredValue]) throws -> SQLRows {
    guard answersSQL, let reader = readers.first(where: \.answersSQL) else {
      throw StoreError(.unsupported, detail: "raw SQL needs exactly one SQL store")
    }
    return try reader.rawQuery(sql, arguments: arguments)
  }

  func write(_ changes: [RowChange]) throws {
    for (member, changes) in Dictionary(grouping: changes, by: { store.homes[$0.table.number] }) {
      written.insert(member)
      try transactions[member].write(changes)
    }
  }

  func reserveIDs(from minimum: Int64) throws -> Range<Int64> {
    let writable = transactions.indices.filter { !store.members[$0].isReadOnly }
    written.formUnion(writable)
    let ids = try CombinedStore.commonIDs(
      of: writable.map { try transactions[$0].reserveIDs(from: minimum) }
    ) { try transactions[writable[$0]].reserveIDs(from: $1) }
    guard let ids else { throw StoreError(.readOnly) }
    return ids
  }

  /// The one store whose commit can fail goes first.
  func commit(nextID: Int64) throws {
    func commit(_ members: some Sequence<Int>) throws {
      for member in members { try transactions[member].commit(nextID: nextID) }
    }
    guard written.count > 1 else { return try commit(written) }
    let durable = written.filter { store.members[$0].isDurable }
    try store.spanningCommit.run(durable: durable.first.map { ($0, versions[$0] + 1) }) {
      try commit(durable)
    } rest: { [written] in
      try commit(written.subtracting(durable))
    }
  }

  func finish() {
    if !transactions.isEmpty { store.readOnlyVersions.endTransaction() }
    for reader in readers { reader.finish() }
    readers = []
    transactions = []
  }
}
