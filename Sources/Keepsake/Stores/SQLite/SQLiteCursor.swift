/// The current row of a statement that selects whole rows.
final class SQLiteCursor: RowCursor {
  private let statement: SQLiteStatement
  private let layout: SQLRowLayout

  init(_ statement: SQLiteStatement, _ layout: SQLRowLayout) {
    (self.statement, self.layout) = (statement, layout)
  }

  override func row() throws -> Row { try layout.row(of: statement) }

  override func write(_ fields: RowFields, at base: UnsafeMutableRawPointer) throws {
    if !layout.hasOtherSpellings(in: statement) && fields.write(from: statement, at: base) {
      return
    }
    // This also finds the first value that does not fit, for the error.
    try super.write(fields, at: base)
  }
}

extension SQLiteStatement: ColumnValues {
  var rowID: Int64 { integer(at: 0) }

  @inline(always)
  func value(ofColumn column: Int, type: AttributeType, isOptional: Bool) -> StoredValue {
    value(at: Int32(truncatingIfNeeded: column + 1), type: type, isOptional: isOptional)
  }
}
