/// Settles an editor's pending changes against the state beneath them.
///
/// Afterwards each edit is based on that state, and holds only what differs from it.
struct Merge {
  /// An edit of a row that someone else has changed too, and the columns that they have.
  private typealias MovedEdit = (table: TableSchema, edit: Edit, theirs: ColumnSet)

  let editor: RowEditor
  let policy: MergePolicy

  /// Whether a row that is not there may have been once, rather than being made up or unsaved.
  let mayHaveExisted: (RowKey) throws -> Bool

  /// At most one for each object, in the order in which they were found.
  private(set) var conflicts: [MergeConflict] = []
  private var reported: Set<AnyObjectID> = []

  /// The deletions that something conflicts with, each as the object that it started from.
  var contestedDeletions: Set<RowKey> = []

  var model: ObjectModel { editor.model }

  /// Merges, or throws a ``MergeConflictError`` if that is the policy.
  init(
    _ editor: RowEditor, policy: MergePolicy, mayHaveExisted: @escaping (RowKey) throws -> Bool
  ) throws {
    self.editor = editor
    self.policy = policy
    self.mayHaveExisted = mayHaveExisted
    try editor.base()
    let moved = findMovedEdits()
    if editor.changes.hasMoved { try findLinksToOwnDeletions() }
    if policy == .error && !conflicts.isEmpty { throw MergeConflictError(conflicts: conflicts) }

    if policy == .rollback { contestCascades(reaching: moved) }
    let kept = policy == .rollback ? try withdrawContestedDeletions() : []
    for (table, edit, theirs) in moved { try resolve(edit.latest.id, in: table, theirs: theirs) }
    if policy != .error { try settleLinksToTheirDeletions() }
    let changes = editor.changes
    if changes.hasMoved || !changes.withdrawn.isEmpty || !moved.isEmpty || !conflicts.isEmpty {
      try editor.restoreIntegrity(alsoAround: kept + moved.map { $0.table.key($0.edit.latest.id) })
    }
  }

  mutating func report(_ conflict: MergeConflict) {
    if reported.insert(conflict.object).inserted { conflicts.append(conflict) }
  }

  private mutating func findMovedEdits() -> [MovedEdit] {
    var moved: [MovedEdit] = []
    for table in editor.changes.tables {
      let schema = table.schema
      table.disputableEdits.visit { _, edit in
        var theirs = ColumnSet()
        switch (edit.base, edit.underlying) {
        case (nil, nil): return
        case (let base?, let underlying?):
          theirs = schema.differences(base, underlying)
          if theirs.isEmpty { return }
        case (nil, let underlying?): theirs = schema.differences(edit.latest, underlying)
        case (_?, nil): break
        }
        moved.append((schema, edit, theirs))
        let agree = edit.underlying == nil ? edit.deletedWith != nil : theirs.isEmpty
        guard schema.role == .entity, !agree else { return }
        report(MergeConflict(edit, theirs: theirs, in: schema, model: model))
        if let cause = edit.deletedWith { contestedDeletions.insert(cause) }
      }
    }
    return moved
  }

  private func resolve(_ id: Int64, in table: TableSchema, theirs: ColumnSet) throws {
    guard let edit = editor.changes[table.number]?.edits[id] else { return }
    // If either side has set an embedded value to nil or from it, its parts do not combine.
    let theirs = table.embeddedValues.reduce(theirs) { all, value in
      theirs.union(edit.changed).contains(value.presence) && theirs.intersects(value.all)
        ? all.union(value.all) : all
    }
    // Changes to links always combine.
    let row: Row? =
      switch table.role == .links ? .objectTrump : policy {
      case .rollback: edit.underlying
      case .overwrite: edit.mine.map { table.applying(edit.changed, from: edit.latest, to: $0) }
      case .storeTrump where edit.deletedWith == nil:
        edit.underlying.map { edit.applied(to: $0, except: theirs) }
      default: edit.visible
      }
    editor.changes.edit(table) { $0.set(nil, for: id) }
    let columns = RowChange(table: table, old: edit.underlying, new: row)?.columns
    try editor.record(
      table, old: edit.underlying, new: row, columns: columns ?? ColumnSet(),
      cause: edit.deletedWith)
  }

  /// An object whose change is dropped has its stored links again. A deletion that would cascade
  /// along one of those is dropped as well.
  private mutating func contestCascades(reaching moved: [MovedEdit]) {
    guard !conflicts.isEmpty else { return }
    var deleted: [RowKey: [(table: TableSchema, edit: Edit)]] = [:]
    for table in editor.changes.tables {
      table.edits.visit { _, edit in
        if let cause = edit.deletedWith { deleted[cause, default: []].append((table.schema, edit)) }
      }
    }
    var waiting = moved.map { (table: $0.table, edit: $0.edit) }
    for cause in contestedDeletions { waiting += deleted[cause] ?? [] }
    while let (table, edit) = waiting.popLast() {
      guard table.role == .entity, let stored = edit.underlying else { continue }
      for column in table.linkColumns {
        guard let target = table.target(of: column, in: stored),
          let cause = editor.changes[target.table]?.edits[target.id]?.deletedWith,
          model.tables[target.table].references.contains(where: {
            $0.table == table.number && $0.column == column && $0.rule == .cascade
          }), contestedDeletions.insert(cause).inserted
        else { continue }
        waiting += deleted[cause] ?? []
      }
    }
  }

  /// An object that is kept after all keeps what was deleted with it, and the links to it.
  private func withdrawContestedDeletions() throws -> [RowKey] {
    guard !contestedDeletions.isEmpty else { return [] }
    var rows: [RowKey] = []
    for table in editor.changes.tables {
      table.edits.visit { id, edit in
        guard let cause = edit.deletedWith, contestedDeletions.contains(cause) else { return }
        rows.append(table.schema.key(id))
        editor.changes.edit(table.schema) { $0.set(nil, for: id) }
      }
    }
    let kept = Set(rows)
    for table in editor.changes.tables {
      try table.edits.visit { id, edit in
        for column in edit.changed where table.schema.linkColumns.contains(column) {
          guard let stored = edit.underlying,
            let target = table.schema.target(of: column, in: stored), kept.contains(target),
            let row = try editor.row(id, in: table.schema.number), row.values[column].isNull
          else { continue }
          try editor.set(column, of: row, in: table.schema, to: .integer(target.id))
        }
      }
    }
    return rows
  }
}
