/// A Codable attribute is written whole, by a type that may not know all that the stored value holds.
extension RowEditor {
  /// Puts back into each changed value what its type has passed over, and adds the fields that a later
  /// release needs. It returns whether that changed any.
  func keepUnknownParts(in changes: [RowChange]) throws -> Bool {
    let count = journal.count
    for (table, run) in changes.byTable where !table.codableColumns.isEmpty {
      for change in run where !change.isDeletion && change.touches(table.codableColumns) {
        guard let image = change.newImage else { continue }
        var whole: [Int: StoredValue] = [:]
        for column in table.codableColumns
        where change.isInsertion || change.columns.contains(column) {
          whole[column] = table.columns[column].completing(
            image[column], from: change.oldImage?[column] ?? .null)
        }
        guard !whole.isEmpty, let shown = change.new else { continue }
        var row = shown
        for (column, value) in whole { row.values[column] = value }
        try update(shown, to: row, in: table)
      }
    }
    return journal.count > count
  }
}

extension ColumnSchema {
  /// Returns nil if the edited value is complete as it is.
  fileprivate func completing(_ edited: StoredValue, from stored: StoredValue) -> StoredValue? {
    var whole = keepingUnknownParts(of: stored, in: edited)
    if case .fields(let shape) = addition, let json = whole ?? JSON(stored: edited) {
      let filled = shape.filling(Set(shape.defaults.keys), in: json)
      if filled != json { whole = filled }
    }
    return whole?.stored
  }

  private func keepingUnknownParts(of stored: StoredValue, in edited: StoredValue) -> JSON? {
    guard let coding, let shape, !edited.isNull, case let seen = coding.rewritten(stored),
      seen != stored,
      !isSame(seen, stored), !isSame(seen, edited), let before = JSON(stored: stored),
      let seen = JSON(stored: seen), let after = JSON(stored: edited)
    else { return nil }
    let whole = UnknownParts(of: before, seenAs: seen, shape: shape).added(to: after)
    // A decoder of one's own may prefer an old key to the one that has just been written.
    return whole != after && isSame(coding.rewritten(whole.stored), coding.rewritten(edited))
      ? whole : nil
  }
}
