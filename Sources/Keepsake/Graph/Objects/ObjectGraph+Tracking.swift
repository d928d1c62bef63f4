/// Knows which objects have been given out and edited, and keeps them showing the current rows.
extension ObjectGraph {
  /// Returns the instance that the graph has given out for a row that it shows now, if any.
  ///
  /// - Parameter row: It is asked for only if the instance may be out of date.
  @usableFromInline
  func knownObject(_ id: Int64, _ fields: RowFields, row: () throws -> Row) throws -> AnyManaged? {
    guard let known = registry[id, fields.table] else { return nil }
    guard !known.tracking.isCurrent else { return known }
    let row = try row()
    try show(row, in: known)
    known.markClean(as: row)
    if !registry.holdsWeakly {
      registry.add(known, in: fields.table.number)
      known.tracking.isCurrent = true
    }
    return known
  }

  /// An ID above which `knownObject` would find nothing.
  @usableFromInline func highestKnownID(_ fields: RowFields) -> Int64 {
    registry.highestID(in: fields.table)
  }

  /// The last value that was set for an object with transient properties.
  func keptValue(_ id: Int64, _ fields: RowFields) -> (any Sendable)? {
    layers.lazy.compactMap { $0[fields.table.number]?.transients[id] }.first
  }

  /// - Parameter values: Those of the row that the object was made from, if it was.
  @usableFromInline
  func register(_ object: AnyManaged, values: [StoredValue]?) {
    guard let table = object.rowTable else { return }
    registry.add(object, in: table.number)
    if table.hasCodableColumns { object.tracking.values = values }
    if isMain && registry.holdsWeakly {
      keepWatching(for: object)
    } else {
      object.tracking.isCurrent = true
    }
  }

  /// Has the main graph hear of commits for as long as an object lives.
  func keepWatching(for object: AnyManaged) {
    guard object.tracking.extras?.watch == nil else { return }
    let kept = watch ?? CommitWatch()
    if watch == nil { watch = kept }
    object.tracking.makeExtras().watch = kept
  }

  /// Throws unless the object belongs to this graph and can be changed.
  func check(_ object: AnyManaged, mayBeDeleted: Bool = false) throws {
    guard let table = object.rowTable else {
      throw ModelError("The entity", nil, "is not in the model", fix: "Add it to the model.")
    }
    let defect = object.tracking.defect
    if object.owningGraph !== self || defect == .forgotten {
      throw ObjectError(table, object.rowID, .wrongContext)
    }
    if defect == .deleted && !mayBeDeleted { throw ObjectError(table, object.rowID, .deleted) }
  }

  func id<T>(of object: Managed<T>, mayBeDeleted: Bool = false) throws -> ObjectID<T> {
    try check(object, mayBeDeleted: mayBeDeleted)
    return object.objectID
  }

  /// Notes that a clean object is about to be set, and returns whether it may be.
  func willEdit(_ object: AnyManaged) -> Bool {
    guard object.tracking.defect == nil, let fields = object.rowFields else {
      deferringFailure { try check(object) }
      return false
    }
    unflushed.appendInBulk(object)
    if unflushed.count > RowEditor.bulkSize, object.tracking.isCurrent,
      let batch = editBatch(of: fields.table) ?? startBatch(fields)
    {
      (object.tracking.place, object.tracking.state) = (object.keepValue(in: batch), .edited)
      return true
    }
    let values = object.cleanRow.values
    (object.tracking.state, object.tracking.values) = (.edited, values)
    if fields.reusesEncodings {
      let value = object.erasedValue
      object.tracking.makeExtras().cleanValue = value
    }
    if isMain, let value = object.valueWithTransients { earlierTransients.append((object, value)) }
    return true
  }

  func editBatch(of table: TableSchema) -> EditBatch? {
    editBatches.isEmpty ? nil : editBatches[table.number]
  }

  /// Returns nil unless edits to the entity can be flushed without their rows.
  private func startBatch(_ fields: RowFields) -> EditBatch? {
    guard fields.defersRows, editor.canRecordInBulk(in: fields.table) else { return nil }
    if editBatches.isEmpty { editBatches = model.tables.map { _ in nil } }
    editBatches[fields.table.number] = EditBatch(fields)
    return editBatches[fields.table.number]
  }

  func didEdit(_ object: AnyManaged) {
    // The other side of a one-to-one relationship is read straight from its struct.
    guard !isOperating || object.rowTable?.hasCoupledColumns == true else { return }
    deferringFailure { try operate(flush) }
  }

  /// Makes the objects show the rows that the editor has changed.
  ///
  /// - Parameter shown: The place in the journal of a change that its object shows already.
  func syncObjects(showing shown: Int? = nil) throws {
    if !isMain && registry.isEmpty { syncedCount = editor.journal.count }
    while syncedCount < editor.journal.count {
      if syncedCount == shown && !isMain && !hasLoadedRelationships {
        syncedCount += 1
        continue
      }
      let change = editor.journal[syncedCount]
      if syncedCount != shown, let object = registry[change.id, change.table] {
        try show(change.new, in: object, only: change.isInsertion ? nil : change.columns)
      }
      syncedCount += 1
      noteRelinking(change)
    }
  }

  func noteRelinking(_ change: RowChange) {
    guard isMain || hasLoadedRelationships else { return }
    // A loaded row gives way to a pending one, so other updates leave it usable.
    if change.touches(change.table.linkColumns)
      || editor.changes[change.table.number]?.rows.rows[change.id] == nil
    {
      linkEpoch += 1
    }
    guard isMain else { return }
    change.forEachRelinkedOwner { table, owner, relationship in
      signal(registry[owner, model.tables[table]], relationships: [relationship])
    }
  }

  /// Makes a clean object show a row, or some of its columns, or with nil that it is deleted.
  func show(_ row: Row?, in object: AnyManaged, only: ColumnSet? = nil) throws {
    guard let table = object.rowTable else { return }
    if (row == nil) != (object.tracking.defect == .deleted) {
      object.tracking.defect = row == nil ? .deleted : nil
      if isMain { signal(object, columns: []) }
    }
    guard let row else { return }
    guard object.tracking.signals != nil else { return try object.overwrite(with: row, only: only) }
    let changed = table.differences(object.cleanRow, row).filter { only?.contains($0) ?? true }
    guard !changed.isEmpty else { return }
    try object.overwrite(with: row, only: only)
    signal(object, columns: changed)
  }

  /// Puts the main graph's objects back as they were before the operation that has failed.
  func revertObjects() {
    // These rows were all shown before, so they can be shown again.
    deferringFailure {
      for object in unflushed {
        let earlier = object.tracking.state == .edited ? object.cleanRow : nil
        // With nothing kept of its clean state, the object is compared as it is now.
        (object.tracking.state, object.tracking.place, object.tracking.values) = (.clean, -1, nil)
        try show(earlier, in: object)
      }
      for change in editor.journal.reversed() {
        noteRelinking(change)
        guard let object = registry[change.id, change.table] else { continue }
        try show(change.old, in: object, only: change.isDeletion ? nil : change.columns)
      }
      for (object, value) in earlierTransients.reversed() {
        try object.restoreTransients(from: value)
      }
    }
  }
}
