extension ObjectGraph {
  /// Inserts an object, whose ID is final from now on.
  @discardableResult
  @inlinable
  public func insert<T: Entity>(_ value: T) -> Managed<T> {
    let (fields, id) = prepareToInsert(T.self)
    let object = Managed(value, graph: self, id: id, fields: fields, state: .inserted)
    didInsert(object)
    return object
  }

  @usableFromInline
  func prepareToInsert(_ type: any Entity.Type) -> (RowFields?, Int64) {
    deferringFailure { (try model.rowFields(for: type), try host.makeID()) } ?? (nil, 0)
  }

  @usableFromInline
  func didInsert(_ object: AnyManaged) {
    guard let fields = object.rowFields else { return }
    deferringFailure {
      try operate { operation in
        operation.register(object, fields)
        operation.unflushed.append(object)
        if fields.table.hasCoupledColumns { try operation.flush() }
      }
    }
  }

  /// Deletes an object, and applies its delete rules. Deleting it again is harmless.
  ///
  /// A `deny` rule is judged when the context is saved.
  public func delete<T>(_ object: Managed<T>) throws {
    try delete(objects: CollectionOfOne<AnyManaged>(object))
  }

  /// Deletes objects, and applies their delete rules.
  public func delete<T>(_ objects: some Sequence<Managed<T>>) throws {
    // A lazy sequence may itself edit objects, so it is gone through before anything is deleted.
    try operate { _ in
      var seen: Set<Int64> = []
      let all: [AnyManaged] = Array(objects)
      try delete(objects: all.filter { $0.owningGraph !== self || seen.insert($0.rowID).inserted })
    }
  }

  /// - Parameter objects: Different objects of one entity.
  private func delete(objects: some Collection<AnyManaged>) throws {
    try edit { editor in
      for object in objects { try object.check(belongsTo: self, mayBeDeleted: true) }
      guard let table = objects.first?.rowFields?.table, let operation else { return }
      var deletions: [RowChange] = []
      var areCurrent = true
      for object in objects where object.presence != .deleted {
        areCurrent = areCurrent && operation.standsForItsRow(object)
        let deletion = RowChange(
          table: table, id: object.rowID, old: operation.image(of: object), new: nil)
        if let deletion { deletions.append(deletion) }
      }
      try areCurrent
        ? editor.delete(deletions) : editor.delete(seenAs: deletions.compactMap(\.old), in: table)
    }
  }

  /// Deletes the object with this ID, if there is one.
  public func delete<T>(_ id: ObjectID<T>) throws {
    try edit { editor in
      let table = try model.rowFields(for: T.self).table
      if let row = try editor.row(id.number, in: table.number) {
        try editor.delete([row], in: table)
      }
    }
  }

  /// Deletes an object as a snapshot shows it. If it has changed since, the save has a conflict.
  public func delete<T>(_ snapshot: Snapshot<T>) throws {
    try edit { editor in
      let fields = try model.rowFields(for: T.self)
      guard let shown = try editor.row(snapshot.objectID.number, in: fields.table.number) else {
        return
      }
      try editor.delete(seenAs: [fields.row(of: snapshot, near: shown)], in: fields.table)
    }
  }

  /// Edits an object as a snapshot shows it. If it has changed since, the save has a conflict.
  ///
  /// - Returns: The object as the graph now shows it.
  @discardableResult
  public func update<T>(_ snapshot: Snapshot<T>, _ edit: (inout T) throws -> Void) throws
    -> Snapshot<T>
  {
    try operate { operation in
      let fields = try model.rowFields(for: T.self)
      let table = fields.table
      let id = snapshot.objectID
      let shown = try operation.source().row(id.number, in: table)
      // A merge policy may bring a deleted object back, but must not make one up.
      guard
        try shown != nil
          || host.mayHaveExisted(table.key(id.number), in: operation.editor.base().reader)
      else { throw try notFound(id) }
      let base = fields.row(of: snapshot, near: shown)
      var value = snapshot.wrappedValue
      try edit(&value)
      let (edited, columns) = fields.edit(base, from: snapshot.wrappedValue, to: &value)
      try self.edit { editor in
        let change = RowChange(table: table, old: base, new: edited, columns: columns)
        if let change { try editor.update(madeToEarlierRow: change) }
        guard fields.hasTransients else { return }
        editor.changes.edit(table) { $0.transients.set(value, for: id.number) }
        try objects[id.number, table]?.restoreTransients(from: value)
      }
      return try self.snapshot(with: id) ?? Snapshot(objectID: id, wrappedValue: value)
    }
  }

  /// Whether an object has been deleted, here or, as far as the graph has seen, elsewhere.
  public func isDeleted<T>(_ object: Managed<T>) -> Bool {
    if object.reportsAccess { object.reportAccess(to: nil) }
    return object.presence == .deleted || object.presence == .deletedElsewhere
  }

  /// Has the object of a row, if there is one, show a change that this context has made to it.
  func show(_ change: RowChange, isShown: Bool = false) throws {
    upkeep?.signalOwners(of: change)
    guard !isShown, let object = objects[change.id, change.table] else { return }
    guard let row = change.new else { return object.setPresence(.deleted) }
    try object.show(row, only: change.isInsertion ? nil : change.columns)
  }
}

extension RowFields {
  /// The row that a snapshot was read from. Where that cannot be told from `shown`, it is the same.
  fileprivate func row<T>(of snapshot: Snapshot<T>, near shown: Row?) -> Row {
    var value = snapshot.wrappedValue
    guard let shown else { return Row(id: snapshot.objectID.number, values: values(of: &value)) }
    return edit(shown, from: nil, to: &value).row
  }
}

extension RowEditor {
  /// Deletes the rows that were seen in these states, where they still exist.
  fileprivate func delete(seenAs bases: [Row], in table: TableSchema) throws {
    var found: [(deletion: RowChange, base: Row)] = []
    for base in bases {
      if let deletion = RowChange(table: table, old: try row(base.id, in: table.number), new: nil) {
        found.append((deletion, base))
      } else if !hasDeleted(table.key(base.id)) {
        // Someone else has deleted it too, so an edit of it has nothing left to conflict over.
        try discardChange(of: base.id, in: table)
      }
    }
    try delete(found.map(\.deletion)) { found[$0].base }
  }
}
