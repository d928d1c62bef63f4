extension StoreAPI {
  /// One stored object or link: its ID, and a value for each column of its table.
  public struct Row: Sendable, Equatable {
    /// The number of the object's ID.
    public var id: Int64
    /// The values, in the order of ``TableSchema/columns``.
    public var values: [StoredValue]

    /// Creates a row.
    public init(id: Int64, values: [StoredValue]) {
      self.id = id
      self.values = values
    }

    /// Whether this is an unchanged copy of the other row, which takes no look at the values.
    func sharesValues(with other: Row) -> Bool { values.storage == other.values.storage }

    /// Returns this row with `columns` taken from `other`.
    func patched(_ columns: ColumnSet, from other: Row) -> Row {
      var row = self
      for column in columns { row.values[column] = other.values[column] }
      return row
    }
  }
}

/// Identifies a row. Its ID alone would not, in a stack with several stores.
struct RowKey: Hashable {
  let table: Int
  let id: Int64
}
