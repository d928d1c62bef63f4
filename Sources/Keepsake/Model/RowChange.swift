/// The insertion, update or deletion of one row.
public struct RowChange: Sendable {
  /// The table that holds the row.
  public let table: TableSchema
  /// The row's ID.
  public let id: Int64
  /// For an update, the columns that differ.
  public let columns: ColumnSet
  private let oldValues: [StoredValue]?
  private let newValues: [StoredValue]?
  /// Stands in for both rows of an update that is one of many.
  private let entry: EditBatch.Entry?

  /// The row before the change, or nil for an insertion.
  public var old: Row? {
    (oldValues ?? entry?.values(setting: ColumnSet())).map { Row(id: id, values: $0) }
  }

  /// The row after the change, or nil for a deletion.
  public var new: Row? {
    (newValues ?? entry?.values(setting: columns)).map { Row(id: id, values: $0) }
  }

  /// Creates the change from `old` to `new`, or nil if they are the same.
  public init?(table: TableSchema, old: Row?, new: Row?) {
    var columns = ColumnSet()
    if let old, let new { columns = table.differences(old, new) }
    self.init(table: table, old: old, new: new, columns: columns)
  }

  init?(table: TableSchema, old: Row?, new: Row?, columns: ColumnSet) {
    guard let id = new?.id ?? old?.id, old == nil || new == nil || !columns.isEmpty else {
      return nil
    }
    (self.table, self.id, self.columns) = (table, id, columns)
    (oldValues, newValues, entry) = (old?.values, new?.values, nil)
  }

  init(table: TableSchema, id: Int64, columns: ColumnSet, _ entry: EditBatch.Entry) {
    (self.table, self.id, self.columns) = (table, id, columns)
    (oldValues, newValues, self.entry) = (nil, nil, entry)
  }

  // What follows never has to make a row, as `old` and `new` may.

  var isInsertion: Bool { oldValues == nil && entry == nil }
  var isDeletion: Bool { newValues == nil && entry == nil }

  func oldValue(_ column: Int) -> StoredValue? {
    oldValues?[column] ?? entry?.value(column, setting: ColumnSet())
  }

  func newValue(_ column: Int) -> StoredValue? {
    newValues?[column] ?? entry?.value(column, setting: columns)
  }

  /// The row after the change, in which only the `wanted` columns need be right.
  ///
  /// - Parameter spare: Memory that may be used for the result, and so again for the next.
  func new(reading wanted: ColumnSet, spare: inout [StoredValue]) -> Row? {
    guard let entry else { return new }
    if spare.count != table.columns.count {
      spare = Array(repeating: .null, count: table.columns.count)
    }
    entry.read(wanted, setting: columns, into: &spare)
    return Row(id: id, values: spare)
  }

  var key: RowKey { RowKey(table: table.number, id: id) }

  /// Whether the change can alter what is read from any of `columns`.
  func touches(_ columns: ColumnSet) -> Bool {
    isInsertion || isDeletion || self.columns.intersects(columns)
  }

  var inverted: RowChange? { RowChange(table: table, old: new, new: old, columns: columns) }
}

extension [RowChange] {
  /// The net effect of a sequence of changes: at most one for each row.
  func coalesced() -> [RowChange] {
    guard count > 1 else { return self }
    var places: [RowKey: Int] = [:]
    var net: [(table: TableSchema, old: Row?, new: Row?, columns: ColumnSet, isWhole: Bool)] = []
    for change in self {
      let isWhole = change.isInsertion || change.isDeletion
      if let place = places[change.key] {
        net[place].new = change.new
        net[place].columns = net[place].columns.union(change.columns)
        net[place].isWhole = net[place].isWhole || isWhole
      } else {
        places[change.key] = net.count
        net.append((change.table, change.old, change.new, change.columns, isWhole))
      }
    }
    return net.compactMap { table, old, new, columns, isWhole in
      guard let old, let new, !isWhole else { return RowChange(table: table, old: old, new: new) }
      // Other columns may differ too, through changes that someone else made in between.
      return RowChange(table: table, old: old, new: old.patched(columns, from: new))
    }
  }
}
