extension RowEditor {
  /// Brings relationships back into step after the pending changes have met someone else's.
  ///
  /// - Parameter settled: Rows whose edits merging has altered or dropped.
  func restoreIntegrity(alsoAround settled: [RowKey]) throws {
    var coupled = settled.filter { model.tables[$0.table].hasCoupledColumns }
    for table in changes.tables where table.schema.hasCoupledColumns {
      table.rows.rows.visit { id, _ in coupled.append(table.schema.key(id)) }
    }
    let deletions = deletions
    try pairUp(coupled)
    try applyDeleteRules(after: deletions, sparesOwnLinks: true)
    for key in coupled {
      let table = model.tables[key.table]
      for column in table.linkColumns {
        guard let order = table.columns[column].order, let row = try row(key.id, in: key.table)
        else { continue }
        try placeInOrder(row, under: row.values[column], order)
      }
    }
  }

  /// Mends one-to-one links that no longer lead back. One that this context made gives way. Then
  /// one that is stored gets its partner back if that is free, and otherwise gives way too.
  private func pairUp(_ rows: [RowKey]) throws {
    let lower = try base().source
    var ends: [(key: RowKey, column: Int)] = []
    for key in rows {
      let table = model.tables[key.table]
      let stored = try lower.row(key.id, in: table)
      for column in table.linkColumns {
        guard let (destination, back) = table.partner(of: column) else { continue }
        ends.append((key, column))
        if let former = stored?.values[column].integer {
          ends.append((RowKey(table: destination, id: former), back))
        }
      }
    }
    for isFirstPass in [true, false] {
      for (key, column) in ends {
        let table = model.tables[key.table]
        guard let row = try row(key.id, in: key.table),
          let partner = try partner(of: row, column, in: table), !partner.leads(to: row)
        else { continue }
        let isStored = try lower.row(key.id, in: table)?.values[column] == row.values[column]
        if isStored && isFirstPass { continue }
        if isStored && partner.row.values[partner.column].isNull {
          try set(partner, to: row.id)
        } else {
          try set(column, of: row, in: table, to: .null)
        }
      }
    }
  }
}
