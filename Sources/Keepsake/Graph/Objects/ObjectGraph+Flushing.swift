/// Setting a property only changes the object's struct. The row is made later, once, when a query
/// or the end of the operation needs it.
extension ObjectGraph {
  /// Brings the pending changes up to date with the objects.
  func flush() throws {
    guard !unflushed.isEmpty else { return }
    do {
      if unflushed.count >= RowEditor.bulkSize { try flushInBulk() }
      editor.journal.makeRoom(for: unflushed.count)
      var done = 0
      defer { unflushed.removeFirst(done) }
      for object in unflushed {
        try flush(object)
        done += 1
      }
    } catch {
      fail(error)
      throw error
    }
  }

  /// Flushes the first objects together, as far as their changes affect nothing else.
  private func flushInBulk() throws {
    guard !isMain, syncedCount == editor.journal.count else { return }
    var lists: [[RowChange]?] = model.tables.map {
      editor.canRecordInBulk(in: $0) && model.binding(of: $0)?.rowFields.hasTransients == false
        ? [] : nil
    }
    var done = 0
    for object in unflushed {
      guard let table = object.rowTable, lists[table.number] != nil else { break }
      let (old, new) = (object.tracking.state == .new ? nil : object.cleanRow, object.editedRow)
      if object.tracking.state != .clean, let change = RowChange(table: table, old: old, new: new) {
        if done == 0 { lists[table.number]?.reserveCapacity(unflushed.count) }
        lists[table.number]?.appendInBulk(change)
      }
      object.markClean(as: new)
      done += 1
    }
    unflushed.removeFirst(done)
    for table in model.tables {
      try editor.record(all: lists[table.number].take() ?? [], in: table)
    }
    // A loaded row gives way to a pending one, so only a change of links outdates it.
    if hasLoadedRelationships,
      editor.journal[syncedCount...].contains(where: { $0.touches($0.table.linkColumns) })
    {
      linkEpoch += 1
    }
    syncedCount = editor.journal.count
  }

  private func flush(_ object: AnyManaged) throws {
    guard let table = object.rowTable else { return }
    let row = object.editedRow
    let count = editor.journal.count
    switch object.tracking.state {
    case .clean: return
    case .new: try editor.insert(row, in: table)
    case .edited where isMain:
      let base = object.cleanRow
      try editor.update(from: base, to: row, in: table)
      let columns = table.differences(base, row)
      if !columns.isEmpty || object.valueWithTransients != nil { signal(object, columns: columns) }
      // An edit of an object that someone else has deleted is not in the journal.
      if !columns.isEmpty { touch() }
    case .edited: try editor.update(object.cleanRow, to: row, in: table)
    }
    object.markClean(as: row)
    if let value = object.valueWithTransients {
      editor.changes.edit(table) { $0.transients.set(value, for: row.id) }
      touch()
    }
    try syncObjects(showing: count)
  }
}
