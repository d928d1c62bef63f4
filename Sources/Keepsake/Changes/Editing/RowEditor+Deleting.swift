extension RowEditor {
  /// A row that has been deleted, and the object whose deletion led to that.
  typealias Deletion = (row: Row, cause: RowKey)

  /// A link to a deleted row, on which a delete rule is to act.
  struct StrandedLink {
    let row: Row
    let table: TableSchema
    let reference: Reference
    let cause: RowKey
  }

  /// Deletes rows as they are shown, and applies the delete rules.
  func delete(_ rows: [Row], in table: TableSchema) throws {
    try delete(rows.compactMap { RowChange(table: table, old: $0, new: nil) })
  }

  /// Makes deletions in one table, and applies the delete rules.
  ///
  /// - Parameter base: Gives the state in which the row at an index was seen, if that may be older.
  func delete(_ deletions: [RowChange], base: (Int) -> Row? = { _ in nil }) throws {
    for index in deletions.indices {
      try record(deletions[index], base: base(index))
      if index == 0 { expectMoreChanges(deletions.count - 1) }
    }
    guard let table = deletions.first?.table, table.hasDeleteRules else { return }
    try applyDeleteRules(after: [
      table.number: deletions.compactMap(\.old).map { ($0, table.key($0.id)) }
    ])
  }

  /// The pending deletions of objects, by table number.
  var deletions: [Int: [Deletion]] {
    var deletions: [Int: [Deletion]] = [:]
    for table in changes.tables where table.schema.hasDeleteRules {
      table.edits.visit { _, edit in
        guard let cause = edit.deletedWith else { return }
        deletions[table.schema.number, default: []].append((edit.latest, cause))
      }
    }
    return deletions
  }

  /// Follows the delete rules from deleted rows, given by table, a level at a time and without
  /// recursion.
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
      try forEachLink(to: batch, in: table) { link in
        let column = link.reference.column
        if link.table.role == .links {
          try record(link.table, old: link.row, new: nil, cause: link.cause)
          guard link.reference.rule == .cascade,
            let far = link.table.target(of: 1 - column, in: link.row)
          else { return }
          try delete(row(far.id, in: far.table), in: far.table, with: link.cause)
        } else if sparesOwnLinks, changes[link.table.number]?.sets(column, of: link.row.id) == true
        {
          return
        } else if link.reference.rule == .cascade {
          try delete(link.row, in: link.table.number, with: link.cause)
        } else {
          try set(column, of: link.row, in: link.table, to: .null)
        }
      }
    }
  }

  /// Passes the links that lead to deleted rows of one table, apart from those that deny the deletion.
  /// They are left in place, and judged on the end state of a save.
  func forEachLink(
    to deletions: [Deletion], in table: TableSchema, _ body: (StrandedLink) throws -> Void
  ) throws {
    guard !table.references.isEmpty else { return }
    let causes = Dictionary(deletions.lazy.map { ($0.row.id, $0.cause) }) { first, _ in first }
    for reference in table.references {
      let holder = model.tables[reference.table]
      if holder.role == .entity && reference.rule == .deny { continue }
      for row in try rows(in: holder, where: reference.column, isIn: deletions.map(\.row.id)) {
        guard let cause = causes[row.number(reference.column)],
          try reference.rule != .deny || !leadsSomewhere(1 - reference.column, of: row, in: holder)
        else { continue }
        try body(StrandedLink(row: row, table: holder, reference: reference, cause: cause))
      }
    }
  }

  /// Returns false if the column is a link to a row that does not exist.
  func leadsSomewhere(_ column: Int, of row: Row, in table: TableSchema) throws -> Bool {
    try table.target(of: column, in: row).map { try self.row($0.id, in: $0.table) != nil } ?? true
  }

  /// Whether the pending changes delete a stored row.
  func hasDeleted(_ row: RowKey) -> Bool { changes[row.table]?.edits[row.id]?.deletedWith != nil }

  /// The IDs that some changes to one table have put in a link column, and that no row has.
  func missingTargets(of column: Int, in changes: ArraySlice<RowChange>) throws -> Set<Int64> {
    guard let number = changes.first?.table.columns[column].destination else { return [] }
    let pending = self.changes[number]
    let columns = ColumnSet([column])
    var missing: Set<Int64> = []
    for change in changes where change.touches(columns) {
      guard let id = change.newImage?[column].integer, pending?.row(id) == nil else {
        continue
      }
      missing.insert(id)
    }
    try source().forEach(
      in: model.tables[number], where: nil, isIn: missing.sorted(), reading: ColumnSet()
    ) { missing.remove($0.id) }
    return missing
  }
}
