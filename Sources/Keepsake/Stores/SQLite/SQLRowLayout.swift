import Foundation

/// The way some or all of a row's values are laid out in SQL columns.
///
/// A text column holds the NFC form, so that SQLite's byte order and indexes agree with Swift. The
/// rare text that was spelled otherwise is also kept in `_spelling`, as JSON by column name.
final class SQLRowLayout: Sendable {
  struct Slot {
    let column: Int
    let type: AttributeType
    let isOptional: Bool
  }

  let table: TableSchema
  /// The quoted names of the SQL columns, without the ID.
  let names: [String]
  /// The ID and those columns, as a query selects them from `t0`.
  let selection: String

  /// The columns that binding reads. The spellings are of all the text.
  let boundColumns: ColumnSet
  private let slots: [Slot]
  private let hasSpelling: Bool

  init(_ table: TableSchema, columns: ColumnSet? = nil) {
    let chosen = columns.map(Array.init) ?? Array(table.columns.indices)
    self.table = table
    slots = chosen.map {
      Slot(column: $0, type: table.columns[$0].type, isOptional: table.columns[$0].isOptional)
    }
    hasSpelling = chosen.contains { table.columns[$0].isText }
    boundColumns = ColumnSet(
      chosen + (hasSpelling ? table.columns.indices.filter { table.columns[$0].isText } : []))
    names =
      chosen.map { SQLSchema.quote(table.columns[$0].name) } + (hasSpelling ? ["_spelling"] : [])
    selection = (["_id"] + names).map { "t0.\($0)" }.joined(separator: ", ")
  }

  /// The current row of a statement that has this ``selection``.
  func row(of statement: SQLiteStatement) throws -> Row {
    var row = Row(id: 0, values: [])
    try read(statement, into: &row)
    return row
  }

  /// Fills `row` from the current row of a statement that has this ``selection``. Unless the last
  /// values were kept by someone, that allocates nothing but text and data.
  func read(_ statement: SQLiteStatement, into row: inout Row) throws {
    row.id = statement.rowID
    if row.values.isEmpty { row.values = Array(repeating: .null, count: table.columns.count) }
    // unsafe: a row has a value for each column of its table.
    row.values.withUnsafeMutableBufferPointer { values in
      for (place, slot) in slots.enumerated() {
        values[slot.column] = statement.value(
          ofColumn: place, type: slot.type, isOptional: slot.isOptional)
      }
    }
    guard hasSpelling,
      case .blob(let json) = statement.value(ofColumn: slots.count, type: .data, isOptional: true)
    else { return }
    let spellings = try Self.spellings(in: json, of: row.id, in: table)

    for slot in slots {
      // Another program may have changed the column and left the spelling behind.
      if let text = spellings[table.columns[slot.column].name],
        row.values[slot.column] == .text(text.nfc)
      {
        row.values[slot.column] = .text(text)
      }
    }
  }

  /// Whether the current row has text that was spelled otherwise than its column has it.
  func hasOtherSpellings(in statement: SQLiteStatement) -> Bool {
    hasSpelling && !statement.isNull(at: Int32(slots.count + 1))
  }

  /// Binds the values that ``names`` lists.
  func bind(_ row: Row, to statement: SQLiteStatement) throws {
    let isPlain = try statement.bind(slots, from: row.values) && slots.count == row.values.count
    if hasSpelling { try statement.bind(isPlain ? .null : spellings(of: row)) }
  }

  private func spellings(of row: Row) throws -> StoredValue {
    var spellings: [String: String] = [:]
    for (column, value) in row.values.enumerated() {
      if case .text(let text) = value, !text.isPlainlyNFC, !text.hasSameBytes(as: text.nfc) {
        spellings[table.columns[column].name] = text
      }
    }
    return try Self.encode(spellings)
  }

  static func encode(_ spellings: [String: String]) throws -> StoredValue {
    spellings.isEmpty
      ? .null : .text(String(decoding: try JSONEncoder().encode(spellings), as: UTF8.self))
  }

  static func spellings(in json: Data, of id: Int64, in table: TableSchema) throws -> [String:
    String]
  {
    do {
      return try JSONDecoder().decode([String: String].self, from: json)
    } catch {
      throw ObjectError(table, id, .unreadable(property: "_spelling"))
    }
  }
}
