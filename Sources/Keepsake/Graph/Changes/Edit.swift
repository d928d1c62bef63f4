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
  var visible: Row? {
    deletedWith != nil || (underlying == nil && base != nil) ? nil : latest
  }

  /// The row as this context alone would have it.
  var mine: Row? { deletedWith != nil ? nil : base?.patched(changed, from: latest) ?? latest }

  mutating func move(onto row: Row?) {
    underlying = row
    if let row, base != nil { latest = row.patched(changed, from: latest) }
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
