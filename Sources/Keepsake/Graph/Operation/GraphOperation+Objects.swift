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
    guard let known = graph.objects[row.id, fields.table] else { return nil }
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
    graph.objects.add(object, in: fields.table)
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
    while copies.count <= number { copies.append(nil) }
    if copies[number]?.isFull != false {
      copies[number] = StructCopies(fields, after: copies[number])
    }
    return copies[number].flatMap(object.copyValue)
  }

  /// Brings the pending changes up to date with the objects.
  func flush() throws {
    guard !unflushed.isEmpty else { return }
    loadCountedCollections()
    do {
      editor.reserveJournal(unflushed.count)
      for object in unflushed { try flush(object) }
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
      let change: RowChange?
      if fields.isLossless {
        object.state = .clean(nil)
        change = RowChange(
          table: table, id: object.rowID, old: .copy(earlier), new: .copy(later),
          columns: earlier.columns(differingIn: later))
      } else {
        let base = Row(id: object.rowID, values: stored ?? earlier.values)
        let (row, columns) = earlier.edit(base, to: later)
        object.state = .clean(row.values)
        change = RowChange(table: table, old: base, new: row, columns: columns)
      }
      if change != nil || fields.hasTransients { object.signal(change?.columns ?? ColumnSet()) }
      if let change {
        let isShown = standsForItsRow(object)
        try isShown ? editor.update(change, isShown: true) : editor.update(madeToEarlierRow: change)
      }
    }
    guard fields.hasTransients else { return }
    editor.changes.edit(table) { $0.transients.set(object.erasedValue, for: object.rowID) }
  }
}
