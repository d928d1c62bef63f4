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
      editBatches = []
    } catch {
      fail(error)
      throw error
    }
  }

  /// Flushes the first objects together, as far as their changes affect nothing else.
  private func flushInBulk() throws {
    guard syncedCount == editor.journal.count else { return }
    var lists: [[RowChange]?] = model.tables.map {
      editor.canRecordInBulk(in: $0) && model.binding(of: $0)?.rowFields.hasTransients == false
        ? [] : nil
    }
    var done = 0
    while done < unflushed.count, unflushed[done].tracking.isCurrent,
      let fields = unflushed[done].rowFields,
      var list = lists[fields.table.number].take()
    {
      if done == 0 { list.reserveCapacity(unflushed.count) }
      done += flushRun(of: unflushed[done...], like: fields, into: &list)
      lists[fields.table.number] = list
    }
    if done == unflushed.count { unflushed = [] } else { unflushed.removeFirst(done) }
    for table in model.tables {
      try editor.record(all: lists[table.number].take() ?? [], in: table)
    }
    // A loaded row gives way to a pending one, so only a change of links outdates it.
    if isMain || hasLoadedRelationships {
      for change in editor.journal[syncedCount...] where change.touches(change.table.linkColumns) {
        noteRelinking(change)
      }
    }
    syncedCount = editor.journal.count
  }

  /// Adds the changes of the first objects to a list, as far as they are current and of one entity,
  /// and returns how many.
  private func flushRun(
    of objects: ArraySlice<AnyManaged>, like fields: RowFields, into list: inout [RowChange]
  ) -> Int {
    let (table, batch) = (fields.table, editBatch(of: fields.table))
    var count = 0
    for object in objects {
      guard object.rowFields === fields, object.tracking.isCurrent else { break }
      count += 1
      var change: RowChange?
      if object.tracking.place >= 0, let batch {
        change = object.change(in: batch)
        (object.tracking.state, object.tracking.place) = (.clean, -1)
      } else if object.tracking.state != .clean {
        let (old, new) = (object.tracking.state == .new ? nil : object.cleanRow, object.editedRow)
        change = RowChange(table: table, old: old, new: new)
        object.markClean(as: new)
      }
      guard let change = change.take() else { continue }
      if isMain && !change.isInsertion { signal(object, columns: change.columns) }
      list.appendInBulk(change)
    }
    return count
  }

  private func flush(_ object: AnyManaged) throws {
    guard let table = object.rowTable else { return }
    let row = object.editedRow
    let count = editor.journal.count
    switch object.tracking.state {
    case .clean: return
    case .new: try editor.insert(row, in: table)
    case .edited:
      let base = object.cleanRow
      if object.tracking.isCurrent {
        try editor.update(base, to: row, in: table)
      } else {
        try editor.update(from: base, to: row, in: table)
      }
      guard isMain else { break }
      let columns = table.differences(base, row)
      if !columns.isEmpty || object.valueWithTransients != nil { signal(object, columns: columns) }
      // An edit of an object that someone else has deleted is not in the journal.
      if !columns.isEmpty { touch() }
    }
    object.markClean(as: row)
    if let value = object.valueWithTransients {
      editor.changes.edit(table) { $0.transients.set(value, for: row.id) }
      touch()
    }
    try syncObjects(showing: count)
  }
}
