/// Gives out the IDs of new rows, and knows something of those that it has.
protocol IDAuthority {
  func makeID() throws -> Int64

  /// The IDs that are set aside for objects yet to be inserted.
  var unusedIDs: Range<Int64> { get }

  /// Whether a row is the unsaved insertion of a context whose changes are not in sight.
  func isUnsavedElsewhere(_ row: RowKey) -> Bool
}

extension IDAuthority {
  /// Whether a row that is not there may have been deleted, rather than being made up or unsaved.
  func mayHaveExisted(_ row: RowKey, in store: any StoreReader) throws -> Bool {
    let unused = unusedIDs
    guard row.id > 0, !unused.contains(row.id), !isUnsavedElsewhere(row) else { return false }
    // Other stacks on the store may have been given higher IDs.
    return try row.id < unused.lowerBound || row.id < store.nextID() ?? .max
  }
}
