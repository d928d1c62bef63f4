/// Who made the pending change to a row, as it stood when a child context last saved into it.
///
/// The parent's own edits are not recorded. They show as columns that no longer have these values.
struct Authorship: Sendable {
  let author: String?
  let row: Row
  let columns: ColumnSet
}

extension TableChanges {
  /// The columns whose values in a row come from these changes.
  func setColumns(of id: Int64) -> ColumnSet {
    guard row(id) != nil else { return ColumnSet() }
    return edits[id]?.updatedColumns ?? ColumnSet(Array(schema.columns.indices))
  }

  /// Those of some columns that these changes still set to the values in `earlier`.
  func columns(_ columns: ColumnSet, stillAsIn earlier: Row) -> ColumnSet {
    guard let row = row(earlier.id) else { return ColumnSet() }
    let set = setColumns(of: row.id)
    return ColumnSet(columns.filter { set.contains($0) && row.values[$0] == earlier.values[$0] })
  }

  /// The author of the change to a row, or nil if there are several.
  ///
  /// - Parameter own: The author of the context that has these changes.
  func author(of id: Int64, own: String?) -> String? {
    guard let known = authorships[id], known.author != own else { return own }
    let kept = columns(known.columns, stillAsIn: known.row)
    if kept.isEmpty { return own }
    return setColumns(of: id).subtracting(kept).isEmpty ? known.author : nil
  }
}

extension PendingChanges {
  /// Takes in what a child context saves, and notes who made it for the `beforeSave` rules.
  ///
  /// - Parameters:
  ///   - saved: The child's changes once they have been merged.
  ///   - child: What the child sent.
  ///   - author: The author of the context that has these changes.
  mutating func absorb(
    _ saved: PendingChanges, from child: SaveLevel, author: String?, model: ObjectModel
  ) {
    var authors: [(table: TableSchema, id: Int64, author: String?)] = []
    for table in saved.tables where model.binding(of: table.schema)?.hasHooks == true {
      let earlier = self[table.schema.number]
      table.rows.rows.visit { id, _ in
        var name = child.author(of: table.schema.key(id))
        if let earlier, !earlier.setColumns(of: id).subtracting(table.setColumns(of: id)).isEmpty,
          earlier.author(of: id, own: author) != name
        {
          name = nil
        }
        authors.append((table.schema, id, name))
      }
    }
    absorb(saved)
    for (schema, id, name) in authors {
      edit(schema) { table in
        guard let row = table.row(id) else { return }
        let authorship = Authorship(author: name, row: row, columns: table.setColumns(of: id))
        table.authorships.set(authorship, for: id)
      }
    }
  }
}
