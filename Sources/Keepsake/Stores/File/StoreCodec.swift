/// Turns a store's contents into the bytes of a file, and back.
protocol StoreCodec: Sendable {
  var kind: StoreKind { get }

  func encode(_ contents: StoreContents, tables: [TableSchema]) throws -> [UInt8]

  /// Reads a file. `builder` is asked where to put the rows, and may return nil to stop short.
  func decode(
    _ bytes: [UInt8], of file: StoreFile,
    builder: (StoredSchema, _ nextID: Int64) throws -> ContentsBuilder?
  ) throws
}

/// Collects the rows that a codec reads.
final class ContentsBuilder {
  let tables: [TableSchema]
  private var contents: StoreContents
  private var rows: [SortedMap<Int64, [StoredValue]>]

  init(_ request: StoreRequest, stored: StoredSchema, nextID: Int64) {
    tables = request.tables
    // The file will be written with its columns in the model's order.
    var schema = stored
    schema.entities = request.schema.entities
    contents = StoreContents(model: request.model, schema: schema)
    contents.nextID = max(nextID, 1)
    rows = request.model.tables.map { _ in SortedMap() }
  }

  /// Adds a row, and returns false if its ID is out of range or its table has it already.
  func add(_ row: Row, to table: TableSchema) -> Bool {
    guard (1..<Int64.max / 2).contains(row.id) else { return false }
    if table.role != .history { contents.nextID = max(contents.nextID, row.id + 1) }
    return rows[table.number].set(row.values, for: row.id) == nil
  }

  func hasRow(_ id: Int64, in table: Int) -> Bool { rows[table][id] != nil }

  func finish() -> StoreContents {
    for table in tables { contents.tables[table] = RowTable(table, rows: rows[table.number]) }
    return contents
  }
}

extension StoreCodec {
  @discardableResult
  func read(
    _ file: StoreFile, builder: (StoredSchema, Int64) throws -> ContentsBuilder?
  ) throws -> StoreFile.Status {
    let (bytes, status) = try file.read()
    if let actual = StoreFile.kind(startingWith: bytes), actual != kind {
      throw file.error(.wrongKind(actual))
    }
    try decode(bytes, of: file, builder: builder)
    return status
  }
}
