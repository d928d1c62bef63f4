extension ObjectGraph {
  /// Reads again all the objects that the program holds. Their unsaved changes stay.
  public func refresh() throws {
    try operate { try $0.reload(objects.all) }
  }

  /// Reads an object again.
  ///
  /// - Parameters:
  ///   - object: An object of this graph.
  ///   - discardingChanges: Whether to drop its unsaved edits, or its deletion, as well. What was
  ///     deleted with it stays deleted.
  public func refresh<T>(_ object: Managed<T>, discardingChanges: Bool = false) throws {
    try object.check(belongsTo: self, mayBeDeleted: true)
    try refresh(object.objectID, discardingChanges: discardingChanges)
  }

  func refresh<T>(_ id: ObjectID<T>, discardingChanges: Bool) throws {
    let table = try model.rowFields(for: T.self).table
    try operate { operation in
      if discardingChanges { try edit { try $0.discardChange(of: id.number, in: table) } }
      try operation.reload(objects[id.number, table].map { [$0] } ?? [])
    }
  }

  /// Discards the changes that have not been saved, apart from any that are being saved just now.
  public func rollback() {
    deferredFailure = nil
    deferringFailure {
      try edit { editor in
        if editor.changes.hasEdits { upkeep?.catchUp(editor) }
        let discarded = editor.changes
        try editor.replaceChanges(
          with: PendingChanges(), effects: discarded.rowChanges.compactMap(\.inverted))
        for table in discarded.tables {
          try table.edits.visit { id, edit in
            try objects[id, table.schema]?.show(
              stored: edit.underlying ?? edit.base, exists: edit.underlying != nil)
          }
        }
        try operation?.showTransients(ofRowsIn: discarded)
        operation?.undoEffect = .clearsHistory
      }
    }
  }

  /// Rolls back, and forgets the objects that the program still holds.
  func reset() {
    rollback()
    for object in objects.all { object.presence = .detached }
    objects.removeAll()
  }
}

extension GraphOperation {
  /// Gives the objects whose transient properties some changes set the values that a fetch would.
  func showTransients(ofRowsIn changes: PendingChanges) throws {
    for table in changes.tables {
      try table.transients.visit { id, _ in
        try graph.objects[id, table.schema]?.restoreTransients(
          from: transients(of: id, in: table.schema))
      }
    }
  }

  /// Makes objects show their rows and relationships as they are now.
  ///
  /// - Parameter sparesUnreadable: Whether an object whose row cannot be decoded is left as it is.
  func reload(_ objects: [AnyManaged], relationships: Bool = true, sparesUnreadable: Bool = false)
    throws
  {
    guard !objects.isEmpty else { return }
    let source = try source()
    for object in objects {
      guard let table = object.rowFields?.table else { continue }
      let row = try source.row(object.rowID, in: table)
      do {
        try object.show(stored: row, exists: row != nil)
      } catch let error as ObjectError where sparesUnreadable {
        guard case .unreadable = error.reason else { throw error }
      }
      guard relationships else { continue }
      object.held?.prefetched = nil
      object.signal(relationships: table.relationships.indices)
    }
  }
}

extension AnyManaged {
  /// Shows what is beneath the context: a row, or the last that is known of one that is gone.
  fileprivate func show(stored row: Row?, exists: Bool) throws {
    let before = presence
    if let row { try show(row) }
    if !exists { setPresence(before == .present ? .deletedElsewhere : before) }
  }
}
