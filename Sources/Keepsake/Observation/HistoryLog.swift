import Foundation

/// Reads and writes history, which is a table like any other, so every store keeps it alike.
///
/// A row's ID is its place in the sequence. The first row is not an entry: it names the log, and
/// marks where pruning stopped. While the table is empty, no history is kept.
struct HistoryLog {
  private struct Record: Codable {
    struct Entity: Codable {
      var inserted: [Int64]
      var updated: [Int64: [String]]
      var deleted: [Int64]
    }

    var author: String?
    var date: Date
    var mark = UInt32.random(in: 0...UInt32.max)
    var entities: [String: Entity] = [:]
    var kept: [Int64: [String: StoredValue]] = [:]
  }

  private struct Start: Codable {
    let log: UUID
    let mark: UInt32
  }

  /// What every row holds.
  private struct Marked: Decodable {
    let mark: UInt32
  }

  let model: ObjectModel
  let source: any RowSource
  private var table: TableSchema { model.historyTable }

  /// The sequence number of the last row, or nil if no history is kept.
  func end() throws -> Int64? {
    var request = FetchRequest(
      table, order: [SortKey(operand: table.operand(nil), isDescending: true)])
    request.columns = ColumnSet()
    return try source.first(request)?.id
  }

  /// The change that starts a log, unless there is one.
  func starting() throws -> [RowChange] {
    try end() == nil ? change(from: nil, to: row(1, Start(log: UUID(), mark: 0))) : []
  }

  /// The change that adds an entry.
  func appending(
    _ rows: [RowChange], _ changes: ChangeSet, author: String?, as sequence: Int64
  ) throws -> [RowChange] {
    var record = Record(author: author, date: Date())
    for (table, entry) in changes.entities {
      let updated = entry.updatedIDs.map {
        ($0, entry.changedProperties(of: $0, in: table).sorted())
      }
      guard !(entry.inserted.isEmpty && updated.isEmpty && entry.deleted.isEmpty) else { continue }
      record.entities[table.name] = Record.Entity(
        inserted: entry.inserted, updated: Dictionary(uniqueKeysWithValues: updated),
        deleted: entry.deleted)
    }
    for change in rows where change.isDeletion {
      for (column, value) in zip(change.table.columns, change.old?.values ?? [])
      where column.isKeptInHistory {
        record.kept[change.id, default: [:]][column.name] = value
      }
    }
    return change(from: nil, to: try row(sequence, record))
  }

  func latestToken() throws -> HistoryToken {
    let start = try start()
    return try end().flatMap { try token(at: $0, in: start.log) } ?? start
  }

  func entries(after token: HistoryToken?, limit: Int?) throws -> [HistoryEntry] {
    let start = try start()
    if let token {
      try checkIsOurs(token, start)
      guard token >= start else { throw HistoryError.tokenExpired }
    }
    guard limit ?? 0 >= 0 else { throw QueryError("history", nil, .invalidWindow) }
    let later = Condition.compare(
      table.operand(nil), .greater, .constant(.integer((token ?? start).sequence)))
    return try source.rows(FetchRequest(table, where: later, limit: limit)).map { row in
      let record = try decode(Record.self, from: row)
      return HistoryEntry(
        token: HistoryToken(log: start.log, sequence: row.id, mark: record.mark),
        author: record.author,
        date: record.date,
        changes: changeSet(record), kept: record.kept)
    }
  }

  /// The changes that remove the entries up to and including `token`.
  func pruning(through token: HistoryToken) throws -> [RowChange] {
    let start = try start()
    try checkIsOurs(token, start)
    guard token > start else { return [] }
    var request = FetchRequest(
      table, where: .compare(table.operand(nil), .lessOrEqual, .constant(.integer(token.sequence))))
    request.columns = ColumnSet()
    let newStart = try row(token.sequence, Start(log: start.log, mark: token.mark))
    return try source.rows(request).flatMap { old in
      change(from: old, to: old.id == token.sequence ? newStart : nil)
    }
  }

  private func start() throws -> HistoryToken {
    guard let first = try source.first(FetchRequest(table)) else { throw HistoryError.notEnabled }
    let start = try decode(Start.self, from: first)
    return HistoryToken(log: start.log, sequence: first.id, mark: start.mark)
  }

  private func token(at sequence: Int64, in log: UUID) throws -> HistoryToken? {
    try source.row(sequence, in: table).map {
      HistoryToken(log: log, sequence: sequence, mark: try decode(Marked.self, from: $0).mark)
    }
  }

  private func checkIsOurs(_ given: HistoryToken, _ start: HistoryToken) throws {
    guard given.log == start.log,
      try given < start || given == token(at: given.sequence, in: start.log)
    else {
      throw HistoryError.unknownToken
    }
  }

  private func changeSet(_ record: Record) -> ChangeSet {
    let entries = model.tables.map { table in
      guard let entity = record.entities[table.name] else { return ChangeSet.Entry() }
      var entry = ChangeSet.Entry(inserted: entity.inserted, deleted: entity.deleted)
      for (id, names) in entity.updated.sorted(by: { $0.key < $1.key }) {
        let properties = names.compactMap(table.property)
        entry.updated.append((id, ColumnSet(properties.compactMap(\.column))))
        let relationships = properties.filter { $0.column == nil }.compactMap(\.relationship)
        if !relationships.isEmpty { entry.relinked[id] = ColumnSet(relationships) }
      }
      return entry
    }
    return ChangeSet(entries: entries, model: model)
  }

  private func change(from old: Row?, to new: Row?) -> [RowChange] {
    RowChange(table: table, old: old, new: new).map { [$0] } ?? []
  }

  private func row(_ sequence: Int64, _ value: some Encodable) throws -> Row {
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    return Row(id: sequence, values: [.blob(try encoder.encode(value))])
  }

  private func decode<Value: Decodable>(_ type: Value.Type, from row: Row) throws -> Value {
    do {
      return try JSONDecoder().decode(type, from: Data.decode(row.values[0]) ?? Data())
    } catch {
      throw StoreError(.damaged, detail: "entry \(row.id) of its history cannot be read")
    }
  }
}
