extension ObjectGraph {
  /// Inserts an object, whose ID is final from now on.
  @discardableResult
  @inlinable
  public func insert<T: Entity>(_ value: T) -> Managed<T> {
    let (fields, id) = prepareToInsert(T.self)
    let object = Managed(value, graph: self, id: id, fields: fields)
    didInsert(object)
    return object
  }

  @usableFromInline
  func prepareToInsert(_ type: any Entity.Type) -> (RowFields?, Int64) {
    deferringFailure { (try model.rowFields(for: type), try host.makeID()) } ?? (nil, 0)
  }

  @usableFromInline
  func didInsert(_ object: AnyManaged) {
    guard object.rowFields != nil else { return }
    register(object, values: nil)
    object.tracking.state = .new
    unflushed.append(object)
    didEdit(object)
  }

  /// Deletes an object, and applies its delete rules. Deleting it again is harmless.
  ///
  /// A `deny` rule is judged when the context is saved.
  public func delete<T>(_ object: Managed<T>) throws {
    try deleteOne(object)
  }

  private func deleteOne(_ object: AnyManaged) throws {
    try edit { editor in
      try check(object, mayBeDeleted: true)
      guard object.tracking.defect == nil, let table = object.rowTable else { return }
      guard object.tracking.isCurrent else {
        return try editor.delete(seenAs: [object.cleanRow], in: table)
      }
      let count = editor.journal.count
      try editor.delete(object.cleanRow, in: table)
      try show(nil, in: object)
      try syncObjects(showing: count)
    }
  }

  /// Deletes objects, and applies their delete rules.
  public func delete<T>(_ objects: some Sequence<Managed<T>>) throws {
    try edit { editor in
      let table = try model.binding(for: T.self).table
      var (rows, areCurrent) = ([Row](), true)
      for object in objects {
        try check(object, mayBeDeleted: true)
        areCurrent = areCurrent && object.tracking.isCurrent
        if object.tracking.defect == nil { rows.append(object.cleanRow) }
      }
      if rows.count > 1 {
        var seen: Set<Int64> = []
        rows.removeAll { !seen.insert($0.id).inserted }
      }
      if areCurrent {
        try editor.delete(rows, in: table)
      } else {
        try editor.delete(seenAs: rows, in: table)
      }
    }
  }

  /// Deletes the object with this ID, if there is one.
  public func delete<T>(_ id: ObjectID<T>) throws {
    try edit { editor in
      let table = try model.binding(for: T.self).table
      if let row = try editor.row(id.number, in: table.number) {
        try editor.delete([row], in: table)
      }
    }
  }

  /// Deletes an object as a snapshot shows it. If it has changed since, the save has a conflict.
  public func delete<T>(_ snapshot: Snapshot<T>) throws {
    try edit { editor in
      let binding = try model.binding(for: T.self)
      let row = binding.row(snapshot.objectID.number, from: snapshot.wrappedValue)
      try editor.delete(seenAs: [row], in: binding.table)
    }
  }

  /// Edits an object as a snapshot shows it. If it has changed since, the save has a conflict.
  ///
  /// - Returns: The object as the graph now shows it.
  @discardableResult
  public func update<T>(_ snapshot: Snapshot<T>, _ edit: (inout T) throws -> Void) throws
    -> Snapshot<T>
  {
    var value = snapshot.wrappedValue
    try edit(&value)
    return try self.edit { editor in
      let (binding, id) = (try model.binding(for: T.self), snapshot.objectID)
      // A merge policy may bring a deleted object back, but must not make one up.
      guard
        try editor.row(id.number, in: binding.table.number) != nil
          || mayHaveExisted(binding.table.key(id.number))
      else { throw try notFound(id) }
      let base = binding.row(id.number, from: snapshot.wrappedValue)
      try editor.update(
        from: base, to: binding.row(from: value, editing: snapshot.wrappedValue, of: base),
        in: binding.table)
      if binding.hasTransients {
        editor.changes.edit(binding.table) { $0.transients.set(value, for: id.number) }
        try registry[id.number, binding.table]?.restoreTransients(from: value)
      }
      touch()
      return try self.snapshot(with: id) ?? Snapshot(objectID: id, wrappedValue: value)
    }
  }

  private func mayHaveExisted(_ row: RowKey) throws -> Bool {
    let (id, unused) = (row.id, host.unusedIDs)
    guard id > 0, !unused.contains(id), !host.isUnsavedElsewhere(row) else { return false }
    // Other stacks on the store may have been given higher IDs.
    let reader = try editor.pin().reader
    return try id < unused.lowerBound || id < (try? reader.inspected())?.nextID() ?? .max
  }

  /// Whether an object has been deleted, here or, as far as the graph has seen, elsewhere.
  public func isDeleted<T>(_ object: Managed<T>) -> Bool {
    if object.reportsAccess { object.reportAccess(to: nil) }
    return object.tracking.defect == .deleted
  }

  /// Whether there are changes that have not been saved.
  public var hasChanges: Bool {
    if isOperating { deferringFailure(flush) }
    return !editor.changes.isEmpty || saving?.isEmpty == false
  }

  /// The insertions, updates and deletions that have not been saved.
  public var pendingChanges: ChangeSet {
    if isOperating { deferringFailure(flush) }
    return ChangeSet(layers: (saving.map { [$0] } ?? []) + [editor.changes], model: model)
  }

  /// Discards the changes that have not been saved, apart from any that are being saved just now.
  public func rollback() {
    deferredFailure = nil
    deferringFailure {
      try edit { editor in
        let discarded = editor.changes
        editor.changes = PendingChanges()
        editor.journal += discarded.rowChanges.compactMap(\.inverted)
        for table in discarded.tables {
          try table.edits.visit { id, edit in
            if let object = registry[id, table.schema] { try show(edit.underlying, in: object) }
          }
          try table.transients.visit { id, _ in
            try registry[id, table.schema]?.restoreTransients(from: nil)
          }
        }
        touch()
        clearsUndoHistory = true
      }
    }
  }

  /// Rolls back, and forgets the objects that the program still holds.
  func reset() {
    rollback()
    for object in registry.objects { object.tracking.defect = .forgotten }
    registry.removeAll()
  }
}

extension RowEditor {
  /// Deletes the rows that were seen in these states, where they still exist.
  fileprivate func delete(seenAs bases: [Row], in table: TableSchema) throws {
    let found = try bases.compactMap { base in try row(base.id, in: table.number).map { ($0, base) }
    }
    try delete(found.map(\.0), in: table, bases: found.map(\.1))
  }
}

extension ChangeSet {
  /// The net effect of a context's layers of changes, outermost first.
  init(layers: [PendingChanges], model: ObjectModel) {
    let changes = layers.flatMap(\.rowChanges)
    self.init(layers.count > 1 ? changes.coalesced() : changes, model: model)
  }
}
