/// Conflicts in which one side has deleted an object, and the other has linked something to it.
extension Merge {
  /// Finds the links that others have made to what this context has deleted.
  ///
  /// A deletion clears or follows every link that is there when it is made, so any other came later.
  mutating func findLinksToOwnDeletions() throws {
    let editor = editor
    for (number, deletions) in editor.deletions.sorted(by: { $0.key < $1.key }) {
      try editor.forEachLink(to: deletions, in: model.tables[number]) { link in
        let column = link.reference.column
        switch editor.changes.withdrawn[link.table.key(link.row.id)] {
        case .discarded: return
        // A link that a failed save has brought back was not seen, so it must not cost an object.
        case .failedSave where link.reference.rule != .cascade: return
        default: break
        }
        guard editor.changes[link.table.number]?.sets(column, of: link.row.id) != true,
          let holder = try holder(of: link.row, column, in: link.table)
        else { return }
        report(
          MergeConflict(
            linkBy: .other, holder, to: model.tables[number].objectID(link.row.number(column)),
            losesObject: link.reference.rule == .cascade, model: model))
        contestedDeletions.insert(link.cause)
      }
    }
  }

  /// Takes back the links that this context has made to what others have deleted.
  mutating func settleLinksToTheirDeletions() throws {
    var gone: [Int: Set<Int64>] = [:]
    for run in editor.changes.rowChanges.byTable {
      for column in run.table.linkColumns {
        guard let number = run.table.columns[column].destination else { continue }
        for id in try editor.missingTargets(of: column, in: run.changes) {
          let target = RowKey(table: number, id: id)
          guard !editor.hasDeleted(target), try mayHaveExisted(target) else { continue }
          gone[number, default: []].insert(id)
        }
      }
    }
    while let number = gone.keys.min(), let ids = gone.removeValue(forKey: number) {
      for reference in model.tables[number].references {
        let table = model.tables[reference.table]
        for id in try editor.rows(in: table, where: reference.column, isIn: ids.sorted()).map(\.id)
        {
          for dropped in try settleLink(of: id, by: reference, to: model.tables[number]) {
            gone[dropped.table, default: []].insert(dropped.id)
          }
        }
      }
    }
  }

  /// Clears a link where its delete rule would have. Otherwise a stored object keeps the link that it
  /// has in the store, and a new one goes with its parent.
  ///
  /// - Returns: The objects that are dropped.
  private mutating func settleLink(of id: Int64, by reference: Reference, to parent: TableSchema)
    throws -> [RowKey]
  {
    let table = model.tables[reference.table]
    let column = reference.column
    guard let pending = editor.changes[table.number], pending.sets(column, of: id),
      let row = pending.rows[id]
    else { return [] }
    let stored = pending.edits[id]?.underlying
    if let holder = try holder(of: row, column, in: table) {
      report(
        MergeConflict(
          linkBy: .thisContext, holder, to: parent.objectID(row.number(column)),
          losesObject: table.role == .entity && stored == nil && !isClearable(reference),
          model: model
        ))
    }
    if table.role == .links {
      try editor.record(table, old: row, new: nil)
      return []
    }
    guard let value = isClearable(reference) ? .null : stored?.values[column] else {
      return try dropInsertion(table.key(id))
    }
    var new = row
    new.values[column] = value
    try editor.update(row, to: new, in: table)
    return []
  }

  private func isClearable(_ reference: Reference) -> Bool {
    reference.rule == .nullify
      && !model.tables[reference.table].columns[reference.column].constraints.contains(.required)
  }

  /// Drops a new object, and the new ones that its to-one relationships cascade to, and returns them.
  private func dropInsertion(_ first: RowKey) throws -> [RowKey] {
    var dropped: [RowKey] = []
    var waiting = [first]
    while let key = waiting.popLast() {
      guard let pending = editor.changes[key.table], pending.edits[key.id]?.underlying == nil,
        let row = pending.rows[key.id]
      else { continue }
      try editor.record(pending.schema, old: row, new: nil)
      dropped.append(key)
      for relationship in pending.schema.relationships where relationship.deleteRule == .cascade {
        guard case .toOne(let column) = relationship.storage,
          let target = pending.schema.target(of: column, in: row)
        else { continue }
        waiting.append(target)
      }
    }
    return dropped
  }

  /// The object that has a link, as it is shown or else stored, unless the link only holds an order.
  private func holder(of row: Row, _ column: Int, in table: TableSchema) throws -> LinkHolder? {
    guard let (key, property) = model.holder(of: row, column, in: table) else { return nil }
    let home = model.tables[key.table]
    let stored = try editor.base().source.row(key.id, in: home)
    let shown = try editor.row(key.id, in: key.table)
    guard stored != nil || shown != nil else { return nil }
    return LinkHolder(table: home, id: key.id, property: property, stored: stored, shown: shown)
  }
}

/// An object whose link is in conflict with a deletion.
struct LinkHolder {
  let table: TableSchema
  let id: Int64
  let property: String?
  let stored: Row?
  let shown: Row?
}

extension ObjectModel {
  /// The object that people would say has the link in a column, and its name for that.
  ///
  /// - Returns: Nil for a link that only holds an order, and so repeats a to-one relationship.
  func holder(of row: Row, _ column: Int, in table: TableSchema) -> (RowKey, property: String?)? {
    guard table.role == .links else { return (table.key(row.id), table.columns[column].name) }
    let members = tables[table.columns[1].destination ?? 0]
    guard !members.columns.contains(where: { $0.order?.table == table.number }),
      let far = table.target(of: 1 - column, in: row)
    else { return nil }
    let relationship = table.columns[1 - column].inverseToMany
    return (far, relationship.map { tables[far.table].relationships[$0].name })
  }
}
