/// Turns a step of an undo history into the edits that reverse it.
final class StepReversal {
  private let editor: RowEditor
  private let history: UndoHistory
  private lazy var ownDeletions = history.deletedRows

  init(editor: RowEditor, history: UndoHistory) {
    self.editor = editor
    self.history = history
  }

  /// Reverses a step by new edits, which touch only what it changed. What others have deleted since
  /// stays deleted.
  func reverse(_ step: [RowChange], _ direction: UndoHistory.Direction) throws {
    let objects = step.filter { $0.table.role == .entity }
    let restored = try objects.filter {
      try $0.isDeletion && editor.row($0.id, in: $0.table.number) == nil
    }
    for change in restored { try bringBack(change) }
    // Removals go first, since a link may have been replaced by another between the same objects.
    let links = step.filter { $0.table.role == .links }
    for change in links.filter({ $0.isInsertion }) + links.filter({ !$0.isInsertion }) {
      try reverse(link: change)
    }
    for change in restored {
      // Setting its links afresh brings their other sides into step.
      guard let shown = try editor.row(change.id, in: change.table.number) else { continue }
      var blank = shown
      for column in change.table.linkColumns { blank.values[column] = .null }
      try editor.record(
        change.table, old: shown, new: blank, columns: change.table.differences(shown, blank))
      try restore(change.table.linkColumns, of: shown, in: change.table)
    }
    for change in objects where !change.isDeletion {
      if let old = change.old { try restore(change.columns, of: old, in: change.table) }
    }
    let added = objects.filter { $0.isInsertion }
    // The step itself lists all that goes, so no cascade may reach what its objects merely link to.
    // Nor does such a link deny taking back an insertion.
    for change in added {
      try clearLinks(of: change, ruledBy: direction == .undo ? [.cascade, .deny] : [.cascade])
    }
    for change in added {
      if let row = try editor.row(change.id, in: change.table.number) {
        try editor.delete([row], in: change.table)
      }
    }
  }

  /// Brings back a deleted row, with what others have changed since if the deletion is unsaved.
  private func bringBack(_ change: RowChange) throws {
    let table = change.table
    guard let old = change.old, let edit = editor.changes[table.number]?.edits[change.id],
      let base = edit.base, let underlying = edit.underlying,
      case let theirs = table.differences(base, underlying).subtracting(edit.changed),
      !theirs.isEmpty
    else { return try editor.record(table, old: nil, new: change.old) }
    let row = table.applying(edit.changed, from: old, to: old.patched(theirs, from: underlying))
    try editor.record(table, old: nil, new: row)
    let mine = table.differences(base, row).subtracting(theirs)
    let rest = Edit(base: base, underlying: underlying, latest: row, changed: mine)
    editor.changes.edit(table) { $0.set(rest.isVoid ? nil : rest, for: change.id) }
  }

  private func clearLinks(of change: RowChange, ruledBy rules: [DeleteRule]) throws {
    for relationship in change.table.relationships where rules.contains(relationship.deleteRule) {
      guard case .toOne(let column) = relationship.storage,
        let shown = try editor.row(change.id, in: change.table.number)
      else { continue }
      var cleared = shown
      cleared.values[column] = .null
      try editor.update(shown, to: cleared, in: change.table)
    }
  }

  private func restore(_ columns: ColumnSet, of old: Row, in table: TableSchema) throws {
    guard let shown = try editor.row(old.id, in: table.number) else { return }
    var new = shown.patched(columns, from: old)
    for column in columns where try !canRestoreLink(column, of: new, in: table) {
      new.values[column] = .null
    }
    try editor.update(shown, to: new, in: table)
  }

  private func reverse(link change: RowChange) throws {
    let table = change.table
    guard let either = change.old ?? change.new else { return }
    let shown = try editor.source().first(
      FetchRequest(table, where: table.condition([0, 1], match: either)))
    guard let old = change.old else { return try editor.record(table, old: shown, new: nil) }
    if let shown {
      try editor.update(shown, to: shown.patched(change.columns, from: old), in: table)
    } else if change.isDeletion,
      try [0, 1].allSatisfy({ try canRestoreLink($0, of: old, in: table) })
    {
      try editor.record(table, old: nil, new: old)
    }
  }

  /// A link to what an earlier step deleted, which a `deny` rule leaves in place, comes back as it
  /// was, since undoing further brings back its target.
  private func canRestoreLink(_ column: Int, of row: Row, in table: TableSchema) throws -> Bool {
    try editor.leadsSomewhere(column, of: row, in: table)
      || table.target(of: column, in: row).map(ownDeletions.contains) == true
  }
}
