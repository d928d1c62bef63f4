/// A save sets the pending changes aside as a layer of their own. What the main actor edits while
/// it is under way goes into a new layer on top, so is neither lost nor taken for saved.
extension ObjectGraph {
  /// An operation that is withdrawn if the save after it fails.
  struct Attempt: Sendable {
    fileprivate let changes: PendingChanges
    fileprivate let undoHistory: UndoHistory
    fileprivate var journal: [RowChange] = []
  }

  func attempt<Result>(_ body: () throws -> Result) throws -> (Result, Attempt) {
    var attempt = Attempt(changes: editor.changes, undoHistory: undoHistory)
    let result = try operate {
      let result = try body()
      try flush()
      attempt.journal = editor.journal
      return result
    }
    return (result, attempt)
  }

  /// Sets aside the pending changes, and returns them. `finishSave` or `abandonSave` must follow.
  func beginSave() -> SaveLevel {
    var changes = editor.changes
    changes.landing = Landing()
    saving = changes
    editor.changes = PendingChanges()
    publish([], movesSave: true)
    let settings = host.settings
    return SaveLevel(changes: changes, policy: settings.mergePolicy, author: settings.author)
  }

  /// - Parameter save: Nil if there was nothing to save.
  func finishSave(_ save: PreparedSave?) {
    guard let sent = saving.take() else { return }
    // The rules' edits are part of what later edits were made on, not someone else's changes.
    for change in save?.hookEdits ?? [] {
      guard let new = change.new, var edit = editor.changes[change.table.number]?.edits[change.id]
      else { continue }
      edit.base = edit.base?.patched(change.columns, from: new)
      editor.changes.edit(change.table) { $0.set(edit, for: change.id) }
    }
    publish([], movesSave: true)
    linkEpoch += 1
    guard let save, save.wasAltered else { return }
    // What was saved is not just what the context showed.
    let touched = sent.rowChanges + save.rows
    host.noteReplaced(touched)
    guard isMain else { return }
    deferringFailure {
      try operate {
        try refresh(touchedBy: ChangeSet(touched, model: model))
        for table in sent.tables {
          try table.edits.visit { id, edit in
            guard edit.underlying == nil, let object = registry[id, table.schema] else { return }
            try show(source().row(id, in: table.schema), in: object)
          }
        }
      }
    }
  }

  /// Makes the changes that were set aside pending again, apart from those of `attempt`.
  ///
  /// - Parameter mayHaveLanded: Whether the store may hold them in spite of the failure.
  func abandonSave(withdrawing attempt: Attempt?, mayHaveLanded: Bool) {
    guard let sent = saving.take() else { return }
    let later = editor.changes
    var changes = attempt?.changes ?? sent
    changes.landing = nil
    if mayHaveLanded { changes.doubtInsertions() }
    var reversals: [RowChange] = []
    if !later.isEmpty || later.hasTransients {
      changes.absorb(later, madeOn: sent)
      (changes.stamp, changes.hasMoved) = (.unknown, true)
    }
    if let attempt {
      if sent.revision != attempt.changes.revision {
        undoHistory.withdraw(sent.revision, restoring: attempt.undoHistory)
      }
      let net = attempt.journal.coalesced()
      reversals = net.compactMap { change in
        // A property that has been set again since keeps its later value.
        let since = later[change.table.number]?.edits[change.id]
        guard let since, !change.isInsertion else { return change.inverted }
        guard since.deletedWith == nil, let old = change.old, !change.isDeletion else { return nil }
        let shown = since.latest
        return RowChange(
          table: change.table, old: shown,
          new: shown.patched(change.columns.subtracting(since.changed), from: old))
      }
      if !later.isEmpty {
        reversals += changes.clearLinks(to: Set(net.filter { $0.isInsertion }.map(\.key)))
      }
    }
    editor.changes = changes
    publish(reversals, movesSave: true)
    guard isMain else { return }
    deferringFailure {
      for change in reversals {
        noteRelinking(change)
        guard let object = registry[change.id, change.table] else { continue }
        try show(change.new, in: object, only: change.isInsertion ? nil : change.columns)
      }
    }
    sendQueuedSignals()
  }

  /// Takes in the save of a child context, as one operation.
  func receive(_ level: SaveLevel) throws -> PreparedSave {
    level.changes.landing?.expectInParent(after: host.makeRevision())
    do {
      return try takeIn(level)
    } catch {
      level.changes.landing?.callOff()
      throw error
    }
  }

  private func takeIn(_ level: SaveLevel) throws -> PreparedSave {
    try edit { editor in
      let lower = try editor.pin()
      let underlay = try lower.adding(&editor.changes)
      let save = try PreparedSave([level], onto: underlay, model: model, makeID: host.makeID)
      editor.changes.absorb(save.changes)
      editor.changes.stamp = try lower.stamp()
      editor.journal += save.rows
      touch()
      return save
    }
  }
}
