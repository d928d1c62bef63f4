/// What one bulk upsert changed, kept with the pending changes so that a save that fails can name
/// the value at fault.
struct BulkUpsert: Sendable {
  /// In the order in which they were made, with those that followed in other rows.
  let changes: [RowChange]
  /// For each change, the position of the value that made it.
  let positions: [Int]
}

extension PendingChanges {
  mutating func note(_ upsert: BulkUpsert) {
    if !upsert.changes.isEmpty { upserts.set(upsert, for: upserts.count) }
  }
}
