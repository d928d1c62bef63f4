/// Keeps each embedded value of a row whole, where columns are set one by one.
extension TableSchema {
  /// The embedded value whose presence a column holds.
  func embeddedValue(at column: Int?) -> EmbeddedColumns? {
    embeddedValues.first { $0.presence == column }
  }

  /// The column of the innermost embedded value that a column is a part of.
  func enclosingColumn(of column: Int) -> Int? {
    embeddedValues.last { $0.parts.contains(column) }?.presence
  }

  /// Whether a column is a part of an embedded value that is nil in a row.
  func isWithinNil(_ column: Int, in value: (Int) -> StoredValue) -> Bool {
    enclosingColumn(of: column).map { value($0).isNull } ?? false
  }

  /// The columns, with the parts of any embedded value among them.
  func withParts(_ columns: ColumnSet) -> ColumnSet {
    embeddedValues.reduce(columns) { $0.contains($1.presence) ? $0.union($1.parts) : $0 }
  }

  /// Returns a row in which a value that has been set to nil has no parts left, and one that was nil is
  /// there if a part of it has been set.
  ///
  /// - Parameters:
  ///   - row: The row.
  ///   - set: The columns that have been set in it.
  ///   - source: Where the other parts of such a value come from, if it has them. Defaults do otherwise.
  func completing(_ row: Row, afterSetting set: ColumnSet, from source: Row? = nil) -> Row {
    var row = row
    for value in embeddedValues where set.intersects(value.all) {
      if !row.values[value.presence].isNull {
        guard set.contains(value.presence) else { continue }
        fill(value, of: &row) {
          !columns[$0].isOptional || columns[$0].constraints.contains(.required)
        }
      } else if !set.contains(value.presence),
        value.parts.contains(where: { set.contains($0) && !row.values[$0].isNull })
      {
        row.values[value.presence] = .present
        if let source, source.values[value.presence] == .present {
          row = row.patched(value.parts.subtracting(set), from: source)
        } else {
          fill(value, of: &row) {
            !set.contains($0) && !set.intersects(embeddedValue(at: $0)?.parts ?? ColumnSet())
          }
        }
      } else {
        for column in value.all { row.values[column] = .null }
      }
    }
    return row
  }

  /// Does the same for the new row of an update.
  func completing(_ change: RowChange) -> RowChange {
    guard !embeddedValues.isEmpty, let old = change.old, let new = change.new else { return change }
    let whole = completing(new, afterSetting: change.columns)
    let columns = change.columns.union(differences(new, whole))
    return RowChange(table: self, old: old, new: whole, columns: columns) ?? change
  }

  /// Returns a row with the columns that have been set in another version of it.
  ///
  /// An embedded value is taken whole if it has been set to nil or from it, or if it has been edited and
  /// `row` lacks it. Clearing a link is no such edit, since a delete rule does that.
  func applying(_ set: ColumnSet, from edited: Row, to row: Row) -> Row {
    guard !embeddedValues.isEmpty else { return row.patched(set, from: edited) }
    var taken = set
    for value in embeddedValues where row.values[value.presence].isNull {
      let isEdited = value.parts.contains {
        set.contains($0) && !(linkColumns.contains($0) && edited.values[$0].isNull)
      }
      if isEdited { taken.insert(value.presence) }
    }
    return completing(
      row.patched(withParts(taken), from: edited),
      afterSetting: ColumnSet(embeddedValues.map(\.presence)))
  }

  /// Gives its default to each chosen part that is nil, unless it is within a value that is.
  func fill(_ value: EmbeddedColumns, of row: inout Row, where isChosen: (Int) -> Bool) {
    for column in value.parts
    where row.values[column].isNull && !isWithinNil(column, in: { row.values[$0] })
      && isChosen(column)
    {
      row.values[column] = columns[column].makePartDefault?() ?? .null
    }
  }
}
