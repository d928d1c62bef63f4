extension ObjectGraph {
  /// An operation that is withdrawn if the save after it fails.
  struct Attempt: Sendable {
    fileprivate let changes: PendingChanges
    fileprivate let undoHistory: UndoHistory
    fileprivate var journal: [RowChange] = []
  }

  func attempt<Result>(_ body: (GraphOperation) throws -> Result) throws -> (Result, Attempt) {
    var attempt = Attempt(changes: layers.pending, undoHistory: undoHistory)
    let result = try operate { operation in
      let result = try body(operation)
      try operation.flush()
      attempt.journal = operation.editor.journal
      return result
    }
    return (result, attempt)
  }

  /// Sets aside the pending changes, and returns them. `finishSave` or `abandonSave` must follow.
  func beginSave() -> SaveLevel {
    let settings = host.settings
    return SaveLevel(
      changes: layers.beginSave(), policy: settings.mergePolicy, author: settings.author)
  }

  /// - Parameter save: Nil if there was nothing to save.
  func finishSave(_ save: PreparedSave?) {
    guard let sent = layers.saving else { return }
    var later = layers.pending
    // The rules' edits are part of what later edits were made on, not someone else's changes.
    for change in save?.hookEdits ?? [] {
      guard let new = change.new, var edit = later[change.table.number]?.edits[change.id] else {
        continue
      }
      edit.base = edit.base?.patched(change.columns, from: new)
      later.edit(change.table) { $0.set(edit, for: change.id) }
    }
    layers.endSave(leaving: later, edits: [])
    guard let save, save.wasAltered else { return }
    // What was saved is not just what the context showed.
    let touched = sent.rowChanges + save.rows
    host.noteReplaced(touched)
    upkeep?.reload(touched, andRowsOf: sent, in: self)
  }

  /// Makes the changes that were set aside pending again, apart from those of `attempt`.
  ///
  /// - Parameter mayHaveLanded: Whether the store may hold them in spite of the failure.
  func abandonSave(withdrawing attempt: Attempt?, mayHaveLanded: Bool) {
    guard let sent = layers.saving else { return }
    let later = layers.pending
    var changes = attempt?.changes ?? sent
    changes.receipt = nil
    if mayHaveLanded { changes.doubtInsertions() }
    if !later.isEmpty || later.hasTransients {
      changes.absorb(later, madeOn: sent)
      changes.footing = .lost
    }
    var effects: [RowChange] = []
    if let attempt {
      effects = changes.withdraw(attempt.journal, from: sent, keeping: later)
      if sent.revision != attempt.changes.revision {
        undoHistory.withdraw(sent.revision, restoring: attempt.undoHistory)
      }
    }
    layers.endSave(leaving: changes, edits: effects)
    guard let upkeep, attempt != nil else { return }
    // The objects are first put back without reading, which may be what has failed.
    deferringFailure {
      for change in effects { try show(change) }
      try operate { try $0.showTransients(ofRowsIn: sent) }
    }
    upkeep.reload(effects, andRowsOf: sent, in: self)
  }

  /// Takes in the save of a child context, as one operation.
  ///
  /// - Parameter author: This context's author or, if it has none, that of its nearest ancestor.
  func receive(_ level: SaveLevel, author: String?) throws -> PreparedSave {
    var level = level
    level.author = level.author ?? author
    level.changes.receipt?.expectInParent(after: host.makeRevision())
    do {
      return try edit { editor in
        let base = try editor.base()
        var changes = editor.changes
        let save = try PreparedSave([level], onto: base.adding(&changes), model: model, ids: host)
        changes.absorb(save.changes, from: level, author: author, model: model)
        changes.footing = .known(try base.record())
        try editor.replaceChanges(with: changes, effects: save.rows)
        try operation?.showTransients(ofRowsIn: level.changes)
        return save
      }
    } catch {
      level.changes.receipt?.callOff()
      throw error
    }
  }
}
