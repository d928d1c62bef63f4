/// Several stores as one, each holding some of the model's tables.
final class CombinedStore: WriteRestrictingStore {
  struct Member: Sendable {
    let store: any PersistentStore
    let tables: [TableSchema]
    let isReadOnly: Bool
    /// Whether its commit can fail, or be lost by itself in a crash.
    let isDurable: Bool
  }

  let reservedIDs: Range<Int64>
  private let members: [Member]
  /// The member that holds each table, by table number.
  private let homes: [Int]
  /// Held while a save lands in more than one store, so that no reader sees it in part.
  private let landing = Locked(())

  init(_ members: [Member], model: ObjectModel) throws {
    self.members = members
    let historyHome =
      members.firstIndex { $0.isDurable && !$0.isReadOnly } ?? members.firstIndex { !$0.isReadOnly }
      ?? 0
    homes = model.tables.map { table in
      table.role == .history
        ? historyHome : members.firstIndex { $0.tables.contains { $0 === table } } ?? 0
    }
    let writable = members.filter { !$0.isReadOnly }.map(\.store)
    reservedIDs =
      try Self.commonIDs(of: writable.map(\.reservedIDs)) { member, start in
        let transaction = try writable[member].beginTransaction()
        defer { transaction.finish() }
        let ids = try transaction.reserveIDs(from: start)
        try transaction.commit(nextID: start)
        return ids
      } ?? members[0].store.reservedIDs
  }

  /// Finds IDs that each of the stores has set aside for this stack, so that one counter serves all.
  ///
  /// - Parameter reserve: Has the store at an index of `reserved` set aside more, from an ID up.
  private static func commonIDs(
    of reserved: [Range<Int64>], reserve: (Int, Int64) throws -> Range<Int64>
  ) rethrows -> Range<Int64>? {
    var ranges = reserved
    while let start = ranges.map(\.lowerBound).max(), let end = ranges.map(\.upperBound).min() {
      guard let short = ranges.firstIndex(where: { $0.upperBound - start < 1 << 31 }) else {
        return start..<end
      }
      ranges[short] = try reserve(short, start)
    }
    return nil
  }

  var kind: StoreKind { .combined }
  var allowsGroups: Bool { members.count { $0.isDurable && !$0.isReadOnly } <= 1 }

  func checkCanWrite(_ changes: [RowChange]) throws {
    var firsts: [Int: RowChange] = [:]
    for change in changes where firsts[homes[change.table.number]] == nil {
      firsts[homes[change.table.number]] = change
    }
    for (member, change) in firsts {
      try (members[member].store as? any WriteRestrictingStore)?.checkCanWrite([change])
    }
    let durable = firsts.filter { members[$0.key].isDurable }.map(\.value.table.name).sorted()
    guard durable.count <= 1 else {
      throw StoreError(
        .spansStores, detail: "\(durable.joined(separator: " and ")) are in different files")
    }
  }

  func beginReading() throws -> any StoreReader {
    try landing.withLock { _ in
      try Access(self) { try $0.store.beginReading() }
    }
  }

  func beginTransaction() throws -> any StoreTransaction {
    try Access(self) { try $0.store.beginTransaction() }
  }

  func pollForOtherWriters() throws -> Bool? {
    let answers = try members.compactMap { try $0.store.pollForOtherWriters() }
    return answers.isEmpty ? nil : answers.contains(true)
  }

  func close() {
    for member in members { member.store.close() }
  }

  /// A reader or a transaction on every member.
  final class Access: StoreTransaction, InspectableReader, DirectSource {
    private let store: CombinedStore
    private var readers: [any StoreReader] = []
    private var total = 0
    private var written: Set<Int> = []

    fileprivate init(_ store: CombinedStore, begin: (Member) throws -> any StoreReader) throws {
      self.store = store
      do {
        for member in store.members {
          readers.append(try begin(member))
          total += try readers[readers.count - 1].version()
        }
      } catch {
        finish()
        throw error
      }
    }

    private var inspectable: [any InspectableReader] {
      readers.compactMap { $0 as? any InspectableReader }
    }
    var parts: [any StoreReader] { readers }
    var stages: [String] { inspectable.flatMap(\.stages) }

    func reader(for table: TableSchema) -> any StoreReader { readers[store.homes[table.number]] }
    func version() -> Int { total }
    func nextID() throws -> Int64 { try inspectable.map { try $0.nextID() }.max() ?? 1 }
    func structuralProblems() throws -> [String] {
      try inspectable.flatMap { try $0.structuralProblems() }
    }
    func row(_ id: Int64, in table: TableSchema) throws -> Row? {
      try reader(for: table).row(id, in: table)
    }
    func count(_ request: FetchRequest) throws -> Int {
      try reader(for: request.table).count(request)
    }

    func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
      try reader(for: request.table).fetch(request, body)
    }

    func twinOpener(for request: FetchRequest) -> TwinOpener? {
      (reader(for: request.table) as? any DirectSource)?.twinOpener(for: request)
    }

    func scan(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws {
      try reader(for: request.table).scanAnyhow(request, body)
    }

    func plan(for request: FetchRequest) throws -> String {
      try reader(for: request.table).inspected().plan(for: request)
    }

    func write(_ changes: [RowChange]) throws {
      for (member, changes) in Dictionary(grouping: changes, by: { store.homes[$0.table.number] }) {
        written.insert(member)
        try (readers[member] as? any StoreTransaction)?.write(changes)
      }
    }

    func reserveIDs(from minimum: Int64) throws -> Range<Int64> {
      let writable = readers.indices.filter { !store.members[$0].isReadOnly }
      written.formUnion(writable)
      let transactions = writable.compactMap { readers[$0] as? any StoreTransaction }
      let ids = try CombinedStore.commonIDs(
        of: transactions.map { try $0.reserveIDs(from: minimum) }
      ) { try transactions[$0].reserveIDs(from: $1) }
      guard let ids else { throw StoreError(.readOnly) }
      return ids
    }

    /// The one store whose commit can fail goes first.
    func commit(nextID: Int64) throws {
      func commitAll() throws {
        for member in written.sorted(by: {
          store.members[$0].isDurable && !store.members[$1].isDurable
        }) {
          try (readers[member] as? any StoreTransaction)?.commit(nextID: nextID)
        }
      }
      if written.count > 1 {
        try store.landing.withLock { _ in try commitAll() }
      } else {
        try commitAll()
      }
    }

    func finish() {
      for reader in readers { reader.finish() }
      readers = []
    }
  }
}

extension StoreReader {
  /// The reader as one of Keepsake's own.
  func inspected() throws -> any InspectableReader {
    if let reader = self as? any InspectableReader { return reader }
    guard let inner = (self as? any ForwardingReader)?.reader else {
      throw StoreError(.unsupported, detail: "it is not one of Keepsake's own kinds")
    }
    return try inner.inspected()
  }
}
