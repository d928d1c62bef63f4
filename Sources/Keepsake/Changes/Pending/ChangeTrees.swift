/// The pending changes to one table, sorted and indexed for queries. A row with no edit is an insertion.
struct ChangeTrees: Sendable {
  /// The inserted and updated rows, as the context shows them.
  private(set) var rows: RowTable
  private(set) var edits = SortedMap<Int64, Edit>()

  /// The number of rows beneath that are replaced or deleted.
  private(set) var replacedCount = 0

  /// The number of edits whose row is visible.
  private var updatedCount = 0

  /// Every column that an edit has set, or nil if one has ever added or removed a row.
  private var editedColumns: ColumnSet? = ColumnSet()

  /// The box is shared only by copies that hide the same rows, so that what one reader finds serves all.
  private(set) var hiddenRuns = Locked(HiddenRuns())

  init(_ schema: TableSchema) { rows = RowTable(schema) }

  var schema: TableSchema { rows.schema }
  var isEmpty: Bool { rows.rows.isEmpty && edits.isEmpty }

  /// Whether the row with this ID, if there is one beneath the context, is replaced or deleted.
  func hides(_ id: Int64) -> Bool { edits[id] != nil || rows.rows[id] != nil }

  /// Whether some visible row has no edit.
  private var hasInsertions: Bool { rows.rows.count > updatedCount }

  /// The number of rows that are changed.
  var size: Int { edits.count + rows.rows.count - updatedCount }

  /// False if it is certain that the same rows are shown as beneath, with the same values in `columns`.
  func mayAlter(_ columns: ColumnSet) -> Bool {
    hasInsertions || (!edits.isEmpty && editedColumns?.intersects(columns) != false)
  }

  /// Passes each row that comes, goes, or differs in `columns`, as it is beneath and as it is shown.
  func forEachChange(altering columns: ColumnSet, _ body: (_ old: Row?, _ new: Row?) -> Void) {
    edits.visit { _, edit in
      if edit.updatedColumns?.intersects(columns) != false { body(edit.underlying, edit.visible) }
    }
    forEachInsertion { body(nil, $0) }
  }

  func forEachInsertion(_ body: (Row) throws -> Void) rethrows {
    guard hasInsertions else { return }
    try rows.rows.visit { id, values in
      if edits[id] == nil { try body(Row(id: id, values: values)) }
    }
  }

  /// The changes as they stand against the state beneath.
  var rowChanges: [RowChange] {
    var result: [RowChange] = []
    result.reserveCapacity(size)
    edits.visit { if let change = $1.change(in: schema) { result.append(change) } }
    forEachInsertion {
      if let change = RowChange(table: schema, old: nil, new: $0) { result.append(change) }
    }
    return result
  }

  /// From the least ID of an insertion to the greatest.
  var insertedSpan: ClosedRange<Int64>? {
    func end(reversed: Bool) -> Int64? {
      var found: Int64?
      func anywhere(_: Int64) -> Int { 0 }
      rows.rows.scan(reversed: reversed, position: anywhere) { id, _ in
        if edits[id] == nil { found = id }
        return found == nil
      }
      return found
    }
    guard hasInsertions, let first = end(reversed: false), let last = end(reversed: true) else {
      return nil
    }
    return first...last
  }

  /// The IDs of the rows that these changes and an earlier copy of them may show differently.
  func ids(differingIn other: ChangeTrees) -> [Int64] {
    rows.rows.keys(differingIn: other.rows.rows) { $0.storage == $1.storage }
      + edits.keys(differingIn: other.edits) { _, _ in true }
  }

  /// Sets the edit of a row, or with nil drops whatever is pending for it.
  mutating func set(_ edit: Edit?, for id: Int64) {
    let old = if let edit { edits.set(edit, for: id) } else { edits.remove(id) }
    replacedCount += (edit?.underlying == nil ? 0 : 1) - (old?.underlying == nil ? 0 : 1)
    updatedCount += (edit?.isVisible == true ? 1 : 0) - (old?.isVisible == true ? 1 : 0)
    if let edit { editedColumns = edit.updatedColumns.flatMap { editedColumns?.union($0) } }
    rows.set(edit?.visible, for: id)
    Locked.modifyPrivately(&hiddenRuns) { runs in
      if old != nil && edit == nil { runs = HiddenRuns() }
    }
  }

  mutating func insert(_ change: RowChange) {
    rows.set(change.new, for: change.id)
  }

  /// Records a change to a row as it is shown.
  ///
  /// - Parameters:
  ///   - change: Its columns may hold what they did before, if `base` is stale.
  ///   - base: The state from which the change was made, if that may be older than what is shown.
  ///   - cause: For a deletion, the object whose deletion led to it.
  mutating func record(_ change: RowChange, base: Row? = nil, cause: RowKey? = nil) {
    let id = change.id
    let old = change.old
    let new = change.new
    let columns = change.columns
    guard let latest = new ?? old else { return }
    let deletedWith = new == nil ? cause ?? schema.key(id) : nil
    guard var edit = edits[id] else {
      if rows.rows[id] != nil { return rows.set(new, for: id) }
      let edit = Edit(
        base: base ?? old, underlying: old, latest: latest, changed: columns,
        deletedWith: deletedWith)
      return set(edit, for: id)
    }
    if let base, let old, let known = edit.base {
      edit.base = known.patched(schema.differences(base, old).subtracting(edit.changed), from: base)
    }
    if old == nil && base == nil {
      // The row is brought back, as by an undo.
      edit.changed = edit.underlying.map { schema.differences($0, latest) } ?? ColumnSet()
      if edit.underlying == nil { edit.base = nil }
    }
    for column in columns {
      let isAsBefore = [edit.base, edit.underlying].allSatisfy { row in
        row.map { schema.columns[column].isSame($0.values[column], latest.values[column]) } ?? false
      }
      if isAsBefore { edit.changed.remove(column) } else { edit.changed.insert(column) }
    }
    edit.latest = latest
    edit.deletedWith = deletedWith
    set(edit.isVoid ? nil : edit, for: id)
  }
}
