/// A context's pending changes to one table. A row with no edit is an insertion.
struct TableChanges: Sendable {
  /// The inserted and updated rows, as the context shows them.
  var rows: RowTable { list?.unpacked.ownRows ?? ownRows }
  var edits: SortedMap<Int64, Edit> {
    if let list, list.hasEdits { list.unpacked.ownEdits } else { ownEdits }
  }
  /// The last value of each object that has transient properties and has been set.
  var transients = SortedMap<Int64, any Sendable>()

  /// False only if every edit is based on the row that is beneath it.
  private(set) var mayConflict = false

  private var ownRows: RowTable
  private var ownEdits = SortedMap<Int64, Edit>()
  /// If this is set, it holds all the changes.
  private var list: List?

  /// Changes that came in bulk. They are mostly saved with no look at any one of them, so they are
  /// put into trees only when something asks for those.
  private final class List: Sendable {
    let changes: [RowChange]
    let hasEdits: Bool
    private let trees = Locked<TableChanges?>(nil)

    init(_ changes: [RowChange]) {
      (self.changes, hasEdits) = (changes, changes.indices.contains { !changes[$0].isInsertion })
    }

    var unpacked: TableChanges {
      trees.withLock { trees in
        if let trees { return trees }
        var made = TableChanges(changes[0].table)
        for change in changes {
          if change.isInsertion, let row = change.new {
            made.insert(row)
          } else {
            made.record(
              change.id, old: change.old, new: change.new, columns: change.columns, base: nil,
              cause: nil)
          }
        }
        trees = made
        return made
      }
    }
  }

  init(_ schema: TableSchema) { ownRows = RowTable(schema) }

  var schema: TableSchema { ownRows.schema }
  var isEmpty: Bool { list == nil && ownRows.rows.isEmpty && ownEdits.isEmpty }
  /// Whether any stored row is changed.
  var hasEdits: Bool { list?.hasEdits ?? !ownEdits.isEmpty }

  /// About how many rows are changed.
  var size: Int { list?.changes.count ?? max(ownRows.rows.count, ownEdits.count) }
  /// The changes, if they are at hand as a list.
  var listed: [RowChange]? { list?.changes }

  /// Takes changes to different rows, of which there is at least one, in place of none.
  mutating func start(with changes: [RowChange]) { list = List(changes) }

  private mutating func unpack() {
    guard let trees = list.take()?.unpacked else { return }
    (ownRows, ownEdits) = (trees.ownRows, trees.ownEdits)
  }

  /// Whether the row with this ID, if there is one beneath the context, is replaced or deleted.
  func hides(_ id: Int64) -> Bool { edits[id] != nil || rows.rows[id] != nil }

  /// Whether the value that a row shows in a column comes from these changes.
  func sets(_ column: Int, of id: Int64) -> Bool {
    guard rows.rows[id] != nil else { return false }
    return edits[id].map { $0.base == nil || $0.changed.contains(column) } ?? true
  }

  /// Sets the edit of a row, or with nil drops whatever is pending for it.
  mutating func set(_ edit: Edit?, for id: Int64) {
    unpack()
    if let edit { ownEdits.set(edit, for: id) } else { ownEdits.remove(id) }
    if let edit, !mayConflict { mayConflict = edit.base != edit.underlying }
    ownRows.set(edit?.visible, for: id)
  }

  mutating func insert(_ row: Row) {
    unpack()
    ownRows.set(row, for: row.id)
  }

  /// Records that a row, shown so far as `old`, is now `new`.
  ///
  /// - Parameters:
  ///   - columns: The columns that were set. They may hold what `old` does, if `base` is stale.
  ///   - base: The state from which the change was made, if that may be older than `old`.
  ///   - cause: For a deletion, the object whose deletion led to it.
  mutating func record(
    _ id: Int64, old: Row?, new: Row?, columns: ColumnSet, base: Row?, cause: RowKey?
  ) {
    unpack()
    if let old, base == nil, ownEdits[id] == nil, ownRows.rows[id] == nil {
      // The first change to a stored row, which is by far the commonest case.
      let deletedWith = new == nil ? cause ?? schema.key(id) : nil
      ownEdits.set(
        Edit(
          base: old, underlying: old, latest: new ?? old, changed: columns, deletedWith: deletedWith
        ), for: id)
      if new != nil { ownRows.set(new, for: id) }
      return
    }
    guard let latest = new ?? old else { return }
    let deletedWith = new == nil ? cause ?? schema.key(id) : nil
    guard var edit = ownEdits[id] else {
      if ownRows.rows[id] != nil { return ownRows.set(new, for: id) }
      let edit = Edit(
        base: base ?? old, underlying: old, latest: latest, changed: columns,
        deletedWith: deletedWith)
      return set(edit, for: id)
    }
    if let base, let old, let known = edit.base {
      edit.base = known.patched(schema.differences(base, old).subtracting(edit.changed), from: base)
    }
    if old == nil && base == nil {
      edit.changed = edit.underlying.map { schema.differences($0, latest) } ?? ColumnSet()
      if edit.underlying == nil { edit.base = nil }
    }
    for column in columns {
      let isAsBefore = [edit.base, edit.underlying].allSatisfy { row in
        row.map { schema.isSame($0, latest, in: column) } ?? false
      }
      if isAsBefore { edit.changed.remove(column) } else { edit.changed.insert(column) }
    }
    (edit.latest, edit.deletedWith) = (latest, deletedWith)
    let isVoid =
      new == nil
      ? edit.base == nil && edit.underlying == nil : edit.base != nil && edit.changed.isEmpty
    set(isVoid ? nil : edit, for: id)
  }

  func forEachInsertion(_ body: (Row) throws -> Void) rethrows {
    try rows.rows.visit { id, values in
      if edits[id] == nil { try body(Row(id: id, values: values)) }
    }
  }
}
