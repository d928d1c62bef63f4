/// Several stores as one, each holding some of the model's tables.
final class CombinedStore: PersistentStore {
  struct Member: Sendable {
    let store: any PersistentStore
    let tables: [TableSchema]
    let isReadOnly: Bool
    /// Whether its commit can fail, or be lost by itself in a crash.
    let isDurable: Bool
  }

  let reservedIDs: Range<Int64>
  let members: [Member]
  /// The member that holds each table, by table number.
  let homes: [Int]
  let spanningCommit = SpanningCommit()
  let readOnlyVersions = ReadOnlyVersions()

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
  static func commonIDs(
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
  var allowsGroups: Bool { hasOneDurableWriter && members.allSatisfy(\.store.allowsGroups) }
  var hasOneDurableWriter: Bool { members.count { $0.isDurable && !$0.isReadOnly } <= 1 }

  func checkCanWrite(_ changes: [RowChange]) throws {
    let parts = Dictionary(grouping: changes) { homes[$0.table.number] }
    for (member, changes) in parts { try members[member].store.checkCanWrite(changes) }
    let durable = parts.filter { members[$0.key].isDurable }.map { $0.value[0].table.name }.sorted()
    guard durable.count <= 1 else {
      throw StoreError(
        .spansStores, detail: "\(durable.joined(separator: " and ")) are in different files")
    }
  }

  func beginReading() throws -> any StoreReader {
    try spanningCommit.consistent { try CombinedAccess(self, writes: false) }
  }

  func beginTransaction() throws -> any StoreTransaction {
    try CombinedAccess(self, writes: true)
  }

  func pollForOtherWriters() throws -> Bool? {
    let answers = try members.compactMap { try $0.store.pollForOtherWriters() }
    return answers.isEmpty ? nil : answers.contains(true)
  }

  func suspend() {
    for member in members { member.store.suspend() }
  }

  func resume() throws {
    for (place, member) in members.enumerated() {
      do {
        try member.store.resume()
      } catch {
        for resumed in members[..<place] { resumed.store.suspend() }
        throw error
      }
    }
  }

  func close() {
    for member in members { member.store.close() }
  }
}
