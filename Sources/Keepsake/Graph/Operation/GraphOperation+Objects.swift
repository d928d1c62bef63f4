/// Setting a property only changes the object's struct. The row is changed later, once, when a read
/// or the end of the operation needs it.
extension GraphOperation {
  /// Whether an object is known to show its row as this operation sees it. On the main graph, one
  /// that was read in an earlier operation may not.
  func isCurrent(_ object: AnyManaged) -> Bool { object.lastReadIn == number }

  /// Whether an object is current and not deleted, so that its row need not be read.
  func standsForItsRow(_ object: AnyManaged) -> Bool {
    isCurrent(object) && object.presence == .present
  }

  /// Returns the instance that the graph has given out for a row, if any, having made it show that.
  @usableFromInline
  func knownObject(for row: Row, _ fields: RowFields) throws -> AnyManaged? {
    guard let known = objects[row.id, fields.table] else { return nil }
    if !isCurrent(known) {
      try known.show(row)
      register(known, fields)
    }
    return known
  }

  /// Keeps an object that shows its row until the operation ends.
  @usableFromInline
  func register(_ object: AnyManaged, _ fields: RowFields) {
    object.lastReadIn = number
    objects.add(object, in: fields.table)
  }

  /// The last value that was set for an object with transient properties.
  func transients(of id: Int64, in table: TableSchema) -> (any Sendable)? {
    ([editor.changes] + graph.layers.beneath).lazy.compactMap { $0[table.number]?.transients[id] }
      .first
  }

  /// Notes that a clean object is about to be set.
  func beginEditing(_ object: AnyManaged) {
    guard case .clean(let stored) = object.state, let earlier = copy(object) else { return }
    object.state = .edited(stored, earlier: earlier)
    unflushed.append(object)
    if graph.upkeep != nil { earlierStates.append((object, object.state)) }
  }

  /// The row that a clean object shows.
  func image(of object: AnyManaged) -> RowImage? {
    guard case .clean(let values) = object.state else { return nil }
    return values.map(RowImage.values) ?? copy(object).map(RowImage.copy)
  }

  private func copy(_ object: AnyManaged) -> StructCopy? {
    guard let fields = object.rowFields else { return nil }
    let number = fields.table.number
    if number < copies.count, let room = copies[number], !room.isFull {
      return object.copyValue(into: room)
    }
    while copies.count <= number { copies.append(nil) }
    let room = StructCopies(fields, after: copies[number])
    copies[number] = room
    return object.copyValue(into: room)
  }

  /// Brings the pending changes up to date with the objects.
  func flush() throws {
    guard !unflushed.isEmpty else { return }
    loadCountedCollections()
    do {
      var remaining = unflushed.count
      for object in unflushed {
        try flush(object)
        remaining -= 1
        if editor.journal.capacity < remaining { editor.expectMoreChanges(remaining) }
      }
      unflushed.removeAll(keepingCapacity: true)
    } catch {
      fail(error)
      throw error
    }
  }

  private func flush(_ object: AnyManaged) throws {
    guard let fields = object.rowFields else { return }
    let table = fields.table
    switch object.state {
    case .clean: return
    case .inserted:
      var row = Row(id: object.rowID, values: object.encodeValue())
      if !table.laterAttributes.isEmpty { table.fillLaterAttributes(of: &row) }
      object.state = .clean(row.values)
      try editor.insert(row, in: table, isShown: true)
    case .edited(let stored, let earlier):
      guard let later = copy(object) else { return }
      if fields.isLossless {
        object.state = .clean(nil)
        let columns = earlier.columns(differingIn: later)
        guard !columns.isEmpty else { return }
        return try record(
          RowChange(updating: object.rowID, in: table, columns, from: earlier, to: later),
          of: object)
      }
      let base = Row(id: object.rowID, values: stored ?? earlier.values)
      let (row, columns) = earlier.edit(base, to: later)
      object.state = .clean(row.values)
      if let change = RowChange(table: table, old: base, new: row, columns: columns) {
        try record(change, of: object)
      } else if fields.hasTransients {
        object.signal(ColumnSet())
      }
    }
    guard fields.hasTransients else { return }
    editor.changes.edit(table) { $0.transients.set(object.erasedValue, for: object.rowID) }
  }

  private func record(_ change: RowChange, of object: AnyManaged) throws {
    object.signal(change.columns)
    try standsForItsRow(object)
      ? editor.update(change, isShown: true) : editor.update(madeToEarlierRow: change)
  }
}
