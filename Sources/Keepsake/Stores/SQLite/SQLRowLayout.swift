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

  private let slots: [Slot]
  private let hasSpelling: Bool

  init(_ table: TableSchema, columns: ColumnSet? = nil) {
    let chosen = columns.map(Array.init) ?? Array(table.columns.indices)
    self.table = table
    slots = chosen.map {
      Slot(column: $0, type: table.columns[$0].type, isOptional: table.columns[$0].isOptional)
    }
    hasSpelling = chosen.contains { table.columns[$0].isText }
    names =
      chosen.map { SQLSchema.quote(table.columns[$0].name) } + (hasSpelling ? ["_spelling"] : [])
    selection = (["_id"] + names).map { "t0.\($0)" }.joined(separator: ", ")
  }

  /// Whether it has every column.
  var isWhole: Bool { slots.count == table.columns.count }

  /// The current row of a statement that has this ``selection``.
  func row(of statement: SQLiteStatement) throws -> Row {
    let count = table.columns.count
    var row = Row(id: statement.rowID, values: [])
    // unsafe: each place is initialised once, in order.
    row.values = Array(unsafeUninitializedCapacity: count) { values, done in
      var place = 0
      for column in 0..<count {
        var value = StoredValue.null
        if place < slots.count && slots[place].column == column {
          value = statement.value(
            ofColumn: place, type: slots[place].type, isOptional: slots[place].isOptional)
          place += 1
        }
        values.initializeElement(at: column, to: value)
      }
      done = count
    }
    if isRespelled(in: statement) { try respell(&row, as: statement) }
    return row
  }

  /// Does the same in the memory of the last row, and returns false if that had to be copied, because
  /// someone had kept it.
  func read(_ statement: SQLiteStatement, into row: inout Row) throws -> Bool {
    let storage = row.values.storage
    row.id = statement.rowID
    // unsafe: a row has a value for each column of its table.
    row.values.withUnsafeMutableBufferPointer { values in
      for place in slots.indices {
        let slot = slots[place]
        values[slot.column] = statement.value(
          ofColumn: place, type: slot.type, isOptional: slot.isOptional)
      }
    }
    if isRespelled(in: statement) { try respell(&row, as: statement) }
    return row.values.storage == storage
  }

  private func isRespelled(in statement: SQLiteStatement) -> Bool {
    hasSpelling && !statement.isNull(at: Int32(truncatingIfNeeded: slots.count + 1))
  }

  private func respell(_ row: inout Row, as statement: SQLiteStatement) throws {
    guard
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

  /// Binds the values that ``names`` lists.
  func bind(_ row: RowImage, to statement: SQLiteStatement) throws {
    let isPlain = try statement.bind(slots, from: row) && isWhole
    if hasSpelling { try statement.bind(isPlain ? .null : spellings(of: row)) }
  }

  private func spellings(of row: RowImage) throws -> StoredValue {
    var spellings: [String: String] = [:]
    for column in table.columns.indices where table.columns[column].isText {
      if case .text(let text) = row[column], !text.isPlainlyNFC, !text.hasSameBytes(as: text.nfc) {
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

extension SQLiteStatement {
  fileprivate var rowID: Int64 { integer(at: 0) }

  @inline(always)
  fileprivate func value(ofColumn column: Int, type: AttributeType, isOptional: Bool) -> StoredValue
  {
    value(at: Int32(truncatingIfNeeded: column + 1), type: type, isOptional: isOptional)
  }
}
