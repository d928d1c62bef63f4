/// What a save did.
public struct SaveResult: Sendable {
  /// The objects that were saved.
  public let changes: ChangeSet
  /// The conflicts that the merge policy settled.
  public let resolvedConflicts: [MergeConflict]
}

/// A context's pending changes, with the policy by which to save them.
struct SaveLevel: Sendable {
  var changes: PendingChanges
  var policy = MergePolicy.error
  var author: String?

  /// The author of the change to one row, which may have come from a child context.
  func author(of row: RowKey) -> String? {
    guard let table = changes[row.table] else { return author }
    return table.author(of: row.id, own: author)
  }
}

/// Changes that have been merged with, and found valid in, the state that they are saved to.
final class PreparedSave: Sendable {
  /// The changes, based on that state.
  let changes: PendingChanges
  let rows: [RowChange]
  /// The edits that `beforeSave` rules made.
  let hookEdits: [RowChange]
  /// Whether the saved rows may be other than the changes that any one context sent.
  let wasAltered: Bool
  /// The outcome for each level, innermost first. The last is for all that is saved.
  let results: [SaveResult]

  /// Prepares a save of one context or, through each other, of a chain of them.
  ///
  /// - Parameter levels: At least one context's changes, followed by those of its ancestors in turn.
  init(_ levels: [SaveLevel], onto base: BaseState, model: ObjectModel, ids: any IDAuthority) throws
  {
    var levels = levels
    var beneath = [base]
    for place in levels.indices.dropFirst().reversed() {
      levels[place - 1].author = levels[place - 1].author ?? levels[place].author
      beneath.append(try beneath[beneath.count - 1].adding(&levels[place].changes))
    }
    beneath.reverse()
    var results: [SaveResult] = []
    var conflicts: [MergeConflict] = []
    func tracing<Result>(_ place: Int, _ body: () throws -> Result) throws -> Result {
      try UpsertPositions.tracing(levels[place].changes, model: model, body)
    }
    func merged(_ place: Int) throws -> RowEditor {
      let lower = beneath[place]
      var changes = levels[place].changes
      try changes.noteTakenIDs(in: lower.source)
      let editor = RowEditor(model: model, changes: changes, ids: ids) { lower }
      conflicts += try Merge(editor, policy: levels[place].policy) {
        try ids.mayHaveExisted($0, in: base.reader)
      }.conflicts
      return editor
    }
    for place in levels.indices.dropLast() {
      let editor = try tracing(place) { try merged(place) }
      let rows = editor.changes.rowChanges
      let summary = ChangeSet(rows, model: model)
      try tracing(place) { try Validator.validate(rows, summary, in: editor, linksOnly: true) }
      results.append(SaveResult(changes: summary, resolvedConflicts: conflicts))
      let child = levels[place]
      let author = levels[place + 1].author
      levels[place + 1].changes.absorb(editor.changes, from: child, author: author, model: model)
      levels[place + 1].changes.footing = .known(try beneath[place + 1].record())
    }

    let last = levels.count - 1
    let editor = try tracing(last) { try merged(last) }
    let mergeCount = editor.journal.count
    try tracing(last) { try editor.runHooks(for: levels[last]) }
    var rows = editor.changes.rowChanges
    if try editor.keepUnknownParts(in: rows) { rows = editor.changes.rowChanges }
    changes = editor.changes
    hookEdits = Array(editor.journal[mergeCount...])
    wasAltered =
      levels.count > 1 || changes.hasMoved || !editor.journal.isEmpty || !conflicts.isEmpty
    self.rows = rows
    let summary = ChangeSet(rows, model: model)
    try tracing(last) { try Validator.validate(rows, summary, in: editor) }
    self.results = results + [SaveResult(changes: summary, resolvedConflicts: conflicts)]
  }
}

extension RowEditor {
  fileprivate func runHooks(for level: SaveLevel) throws {
    for table in changes.tables {
      let schema = table.schema
      guard let binding = model.binding(of: schema), binding.hasHooks else { continue }
      try table.rows.rows.visit { id, _ in
        guard let row = changes[schema.number]?.rows[id] else { return }
        let edited = try binding.applyingHooks(
          to: row, replacing: table.edits[id]?.underlying, author: level.author(of: schema.key(id)))
        try update(row, to: edited, in: schema)
      }
    }
  }
}
