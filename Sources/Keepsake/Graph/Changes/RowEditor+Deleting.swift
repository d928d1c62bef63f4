extension RowEditor {
  /// A row that has been deleted, and the object whose deletion led to that.
  typealias Deletion = (row: Row, cause: RowKey)

  func delete(_ row: Row, in table: TableSchema) throws {
    try record(table, old: row, new: nil)
    if table.hasDeleteRules {
      try applyDeleteRules(after: [table.number: [(row, table.key(row.id))]])
    }
  }

  /// Deletes rows as they are shown, and applies the delete rules.
  ///
  /// - Parameter bases: The state in which each row was seen, if that may be an older one.
  func delete(_ rows: [Row], in table: TableSchema, bases: [Row]? = nil) throws {
    if let bases {
      for (row, base) in zip(rows, bases) { try record(table, old: row, new: nil, base: base) }
    } else {
      try record(all: rows.compactMap { RowChange(table: table, old: $0, new: nil) }, in: table)
    }
    guard table.hasDeleteRules else { return }
    try applyDeleteRules(after: [table.number: rows.map { ($0, table.key($0.id)) }])
  }

  /// Follows the delete rules from deleted rows, given by table, a level at a time and without
  /// recursion. `deny` does nothing here: it is judged on the end state of a save.
  ///
  /// - Parameter sparesOwnLinks: Whether to leave the to-one links that the pending changes set, so
  ///   that validation refuses them rather than a rule silently undoing the context's own work.
  func applyDeleteRules(after deletions: [Int: [Deletion]], sparesOwnLinks: Bool = false) throws {
    var waiting = deletions
    func delete(_ row: Row?, in table: Int, with cause: RowKey) throws {
      guard let row else { return }
      try record(model.tables[table], old: row, new: nil, cause: cause)
      waiting[table, default: []].append((row, cause))
    }
    while let number = waiting.keys.min(), let batch = waiting.removeValue(forKey: number) {
      let table = model.tables[number]
      for relationship in table.relationships where relationship.deleteRule == .cascade {
        guard case .toOne(let column) = relationship.storage else { continue }
        for (row, cause) in batch {
          let target = try self.row(row.values[column].integer, in: relationship.destination)
          try delete(target, in: relationship.destination, with: cause)
        }
      }
      guard !table.references.isEmpty else { continue }
      let causes = Dictionary(batch.lazy.map { ($0.row.id, $0.cause) }) { first, _ in first }
      for reference in table.references {
        let holder = model.tables[reference.table]
        if holder.role == .entity && reference.rule == .deny { continue }
        for row in try rows(in: holder, where: reference.column, isIn: batch.map(\.row.id)) {
          guard let cause = row.values[reference.column].integer.flatMap({ causes[$0] }) else {
            continue
          }
          if holder.role == .links {
            let far = 1 - reference.column
            let destination = holder.columns[far].destination ?? number
            let other =
              reference.rule == .nullify
              ? nil : try self.row(row.values[far].integer, in: destination)
            if reference.rule == .deny && other != nil { continue }
            try record(holder, old: row, new: nil, cause: cause)
            try delete(other, in: destination, with: cause)
          } else if sparesOwnLinks,
            changes[holder.number]?.sets(reference.column, of: row.id) == true
          {
            continue
          } else if reference.rule == .cascade {
            try delete(row, in: reference.table, with: cause)
          } else {
            try set(reference.column, of: row, in: holder, to: .null)
          }
        }
      }
    }
  }

  func rows(in table: TableSchema, where column: Int?, isIn ids: [Int64]) throws -> [Row] {
    var rows: [Row] = []
    try source().forEach(in: table, where: column, isIn: ids) { rows.append($0) }
    return rows
  }
}
