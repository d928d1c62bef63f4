/// One end of a one-to-one link.
struct LinkEnd {
  let row: Row
  let table: TableSchema

  /// The column that leads to the other end, if the two agree.
  let column: Int

  func leads(to other: Row) -> Bool { row.values[column] == .integer(other.id) }
}

extension RowEditor {
  /// The row that a column leads to, if that is one side of a one-to-one relationship.
  func partner(of row: Row, _ column: Int, in table: TableSchema) throws -> LinkEnd? {
    guard let (number, back) = table.partner(of: column) else { return nil }
    return try self.row(row.values[column].integer, in: number).map {
      LinkEnd(row: $0, table: model.tables[number], column: back)
    }
  }

  func set(_ end: LinkEnd, to id: Int64?) throws {
    try set(end.column, of: end.row, in: end.table, to: StoredValue(id: id))
  }

  /// Makes the changes to other rows that follow at once from setting to-one columns: a place in the
  /// new owner's order, and the other side of a one-to-one relationship.
  func couple(_ columns: ColumnSet, of row: Row, was old: Row?, in table: TableSchema) throws {
    for column in columns where old != nil || !row.values[column].isNull {
      if let order = table.columns[column].order {
        try placeInOrder(row, under: row.values[column], order)
      }
      if let old, old.values[column] != row.values[column],
        let former = try partner(of: old, column, in: table), former.leads(to: row)
      {
        try set(former, to: nil)
      }
      guard let partner = try partner(of: row, column, in: table), !partner.leads(to: row) else {
        continue
      }
      try set(partner, to: row.id)
      if let rival = try self.partner(of: partner.row, partner.column, in: partner.table),
        rival.leads(to: partner.row)
      {
        try set(rival, to: nil)
      }
    }
  }
}
