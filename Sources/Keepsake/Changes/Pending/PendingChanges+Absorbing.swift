extension PendingChanges {
  /// Takes in changes that were made on top of these.
  mutating func absorb(_ upper: PendingChanges) {
    absorb(upper, madeOn: self)
  }

  /// Takes in changes that were made on top of `seen`, which is these changes and perhaps more that
  /// have since been withdrawn. It reads nothing, so it cannot fail.
  mutating func absorb(_ upper: PendingChanges, madeOn seen: PendingChanges) {
    withdrawn.merge(upper.withdrawn) { $1 }
    upper.upserts.visit { note($1) }
    for table in upper.tables {
      let schema = table.schema
      let seen = seen[schema.number]
      edit(schema) { lower in
        if lower.isEmpty && lower.transients.isEmpty && seen?.isEmpty != false {
          lower = table
          return
        }
        table.trees.forEachInsertion { row in
          if let change = RowChange(table: schema, old: nil, new: row) { lower.insert(change) }
        }
        table.transients.visit { lower.transients.set($1, for: $0) }
        table.edits.visit { id, edit in
          var old = edit.underlying
          var base = edit.base
          if lower.hides(id) {
            old = lower.row(id)
            base = nil
          } else if seen?.hides(id) == true {
            old = seen?.edits[id]?.underlying
            base = seen?.edits[id]?.base
          }
          // The row that was edited has been withdrawn.
          if old == nil && base == nil && edit.base != nil { return }
          var columns =
            edit.base == nil
            ? old.map { schema.differences($0, edit.latest) } ?? ColumnSet() : edit.changed
          let new = old.map { schema.applying(columns, from: edit.latest, to: $0) } ?? edit.latest
          if let old, !schema.embeddedValues.isEmpty {
            columns = columns.union(schema.differences(old, new))
          }
          let change = RowChange(
            table: schema, old: old, new: edit.deletedWith == nil ? new : nil, columns: columns)
          if let change { lower.record(change, base: base, cause: edit.deletedWith) }
        }
      }
    }
  }

  /// Takes back the changes of one operation from a save that has failed, keeping those made since.
  ///
  /// - Parameters:
  ///   - journal: What the operation did to these changes, so that they became `sent`.
  ///   - later: The changes made on top of `sent`, which these must have absorbed.
  /// - Returns: How that alters what the context shows.
  mutating func withdraw(
    _ journal: [RowChange], from sent: PendingChanges, keeping later: PendingChanges
  )
    -> [RowChange]
  {
    let net = journal.coalesced()
    var effects = net.compactMap { change -> RowChange? in
      let beneath = sent[change.table.number]?.edits[change.id].map(\.underlying) ?? change.old
      let shown = later.row(change.key, else: sent.row(change.key, else: change.new))
      return RowChange(table: change.table, old: shown, new: row(change.key, else: beneath))
    }
    guard !later.isEmpty else { return effects }
    for change in net { withdrawn[change.key] = .failedSave }
    effects += clearLinks(to: Set(net.lazy.filter(\.isInsertion).map(\.key)))
    return effects
  }

  /// Clears the pending links to objects that will never exist, and returns those changes.
  private mutating func clearLinks(to keys: Set<RowKey>) -> [RowChange] {
    var cleared: [RowChange] = []
    for table in tables where !keys.isEmpty {
      let schema = table.schema
      table.rows.rows.visit { id, values in
        let old = Row(id: id, values: values)
        let columns = ColumnSet(
          schema.linkColumns.filter { schema.target(of: $0, in: old).map(keys.contains) == true })
        if columns.isEmpty { return }
        var new: Row? = schema.role == .links ? nil : old
        for column in columns { new?.values[column] = .null }
        guard let change = RowChange(table: schema, old: old, new: new) else { return }
        edit(schema) { $0.record(change) }
        cleared.append(change)
      }
    }
    return cleared
  }
}
