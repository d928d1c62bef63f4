/// A pending change to a row that exists, or once existed, beneath a context.
struct Edit: Sendable {
  /// The row that the change was made to. Nil if the change brings a deleted row back.
  var base: Row?
  /// The row as it now is beneath the context. Nil if it is not there.
  var underlying: Row?
  /// The row as this context last saw it.
  var latest: Row
  /// The columns that this context has set.
  var changed: ColumnSet
  /// For a deletion, the object whose deletion led to it, which may be the row itself.
  var deletedWith: RowKey?

  /// The row that the context shows: its own changes over the current state of the rest.
  var visible: Row? { isVisible ? latest : nil }
  var isVisible: Bool { deletedWith == nil && (underlying != nil || base == nil) }

  /// The columns in which the row may differ from the one beneath, or nil if it comes or goes.
  var updatedColumns: ColumnSet? { isVisible && base != nil ? changed : nil }

  /// The row as this context alone would have it.
  var mine: Row? { deletedWith != nil ? nil : base.map { applied(to: $0) } ?? latest }

  /// Whether nothing is left to save: the row is as it was, or was brought back and deleted again.
  var isVoid: Bool {
    deletedWith != nil ? base == nil && underlying == nil : base != nil && changed.isEmpty
  }

  /// Returns some version of the row with the columns that this context has set.
  func applied(to row: Row, except spared: ColumnSet = ColumnSet()) -> Row {
    row.patched(changed.subtracting(spared), from: latest)
  }

  /// Returns the edit as it stands once the row beneath has become `row`.
  func moved(onto row: Row?, in table: TableSchema) -> Edit {
    var edit = self
    edit.underlying = row
    guard let row, base != nil else { return edit }
    edit.latest = table.applying(changed, from: latest, to: row)
    guard !table.embeddedValues.isEmpty else { return edit }
    edit.changed = changed.union(table.differences(row, edit.latest))
    return edit
  }

  /// What saving the edit would do to the row beneath.
  func change(in table: TableSchema) -> RowChange? {
    base == nil
      ? RowChange(table: table, old: underlying, new: visible)
      : RowChange(table: table, old: underlying, new: visible, columns: changed)
  }
}

extension Edit {
  /// Creates an edit that puts a whole row in place, whatever is beneath.
  init(restoring row: Row, over underlying: Row?) {
    self.init(base: nil, underlying: underlying, latest: row, changed: ColumnSet())
  }
}

extension TableSchema {
  func key(_ id: Int64) -> RowKey { RowKey(table: number, id: id) }

  /// The row that a column of `row` links to, if it is a link and is set.
  func target(of column: Int, in row: Row) -> RowKey? {
    guard let table = columns[column].destination, let id = row.values[column].integer else {
      return nil
    }
    return RowKey(table: table, id: id)
  }
}
