extension ObjectGraph {
  /// Reads again all the objects that the program holds. Their unsaved changes stay.
  public func refresh() throws {
    try operate { try refresh(registry.objects) }
  }

  /// Reads an object again.
  ///
  /// - Parameters:
  ///   - object: An object of this graph.
  ///   - discardingChanges: Whether to drop its unsaved edits, or its deletion, as well. What was
  ///     deleted with it stays deleted.
  public func refresh<T>(_ object: Managed<T>, discardingChanges: Bool = false) throws {
    try refresh(id(of: object, mayBeDeleted: true), discardingChanges: discardingChanges)
  }

  func refresh<T>(_ id: ObjectID<T>, discardingChanges: Bool) throws {
    let table = try model.binding(for: T.self).table
    try edit { editor in
      try editor.pin()
      if discardingChanges, let edit = editor.changes[table.number]?.edits[id.number] {
        if let visible = edit.visible, let underlying = edit.underlying {
          try editor.update(visible, to: underlying, in: table)
        } else {
          try editor.record(table, old: edit.visible, new: edit.underlying)
        }
        editor.changes.edit(table) { $0.set(nil, for: id.number) }
        // Its relationships may now be out of step, which the save will mend.
        editor.changes.hasMoved = true
        touch()
      }
      try syncObjects()
      try refresh(registry[id.number, table].map { [$0] } ?? [])
    }
  }

  /// Brings the main graph's objects up to date with the store, if the context is set to.
  ///
  /// - Parameter suspectsOtherWriters: Whether the store may have changed without a new version.
  func mergeCommits(suspectsOtherWriters: Bool = false) throws {
    guard isMain, watch != nil, host.settings.mergesAutomatically else { return }
    try operate {
      let underlay = try editor.pin()
      let stamp = Stamp(version: try underlay.reader.version(), revisions: [])
      if suspectsOtherWriters { heldStamp = nil }
      guard stamp != heldStamp else { return }
      if let saves = heldStamp.flatMap({ underlay.saves(from: $0, to: stamp) }) {
        for save in saves { try refresh(touchedBy: save.changes) }
      } else {
        try refresh(registry.objects)
      }
      heldStamp = stamp
    }
  }

  func refresh(touchedBy changes: ChangeSet) throws {
    linkEpoch += 1
    for (table, entry) in changes.entities {
      try reload(entry.rowIDs.compactMap { registry[$0, table] })
      for (owner, relationships) in entry.relinked {
        signal(registry[owner, table], relationships: relationships)
      }
    }
  }

  private func refresh(_ objects: [AnyManaged]) throws {
    linkEpoch += 1
    try reload(objects)
    for object in objects {
      signal(object, relationships: object.rowTable?.relationships.indices ?? 0..<0)
    }
  }

  private func reload(_ objects: [AnyManaged]) throws {
    guard !objects.isEmpty else { return }
    let source = try source()
    for object in objects {
      guard let table = object.rowTable else { continue }
      try show(source.row(object.rowID, in: table), in: object)
    }
  }
}
