extension GraphOperation {
  /// Whether all that must hold at the end of an operation does. Debug builds check it.
  ///
  /// It reads nothing from the store, and looks only at what the operation has touched.
  var invariantsHold: Bool {
    unflushed.isEmpty && editor.journal.allSatisfy(isRecordedConsistently)
      && graph.objects.keptAlive.allSatisfy(showsItsPendingRow)
  }

  /// A table's visible rows are those that its edits give.
  private func isRecordedConsistently(_ change: RowChange) -> Bool {
    guard let table = editor.changes[change.table.number],
      let edit = table.disputableEdits[change.id]
    else {
      return true
    }
    return edit.visible == table.row(change.id)
  }

  private func showsItsPendingRow(_ object: AnyManaged) -> Bool {
    guard case .clean = object.state, let schema = object.rowFields?.table else { return false }
    guard let table = editor.changes[schema.number], table.hides(object.rowID) else { return true }
    guard let row = table.row(object.rowID) else { return object.presence != .present }
    guard object.presence == .present, let shown = object.cleanRow else { return false }
    return schema.differences(row, shown).allSatisfy { column in
      // Each encoding of a value that cannot be stored equals only itself.
      if case .unstorable = row.values[column], case .unstorable = shown.values[column] {
        true
      } else {
        false
      }
    }
  }
}
