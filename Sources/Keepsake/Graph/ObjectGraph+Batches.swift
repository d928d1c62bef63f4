extension ObjectGraph {
  /// Deletes the objects that a query chooses, with their delete rules, and returns how many.
  @discardableResult
  public func delete<T>(_ query: Query<T>) throws -> Int {
    try edit { editor in
      let query = try query.resolved(in: model)
      let rows = try QueryRunner(editor.source()).rows(query)
      try editor.delete(rows, in: query.request.table)
      return rows.count
    }
  }

  /// Sets properties of the objects that a query chooses, and returns how many it chose.
  @discardableResult
  public func update<T>(_ query: Query<T>, _ assignments: Assignment<T>...) throws -> Int {
    try update(query, assignments: assignments)
  }

  /// Edits the value of each object that a query chooses, and returns how many it chose.
  @discardableResult
  public func update<T>(_ query: Query<T>, _ edit: (inout T) throws -> Void) throws -> Int {
    let binding = try model.binding(for: T.self)
    return try updateRows(of: query) { row, _ in row = try binding.row(row, editedBy: edit) }
  }

  func update<T>(_ query: Query<T>, assignments: [Assignment<T>]) throws -> Int {
    let resolver = try query.resolver(in: model)
    let table = resolver.table
    let settings = try assignments.flatMap { try $0.settings(resolver) }
    let columns = settings.map(\.column)
    return try updateRows(of: query, computing: settings.map(\.value)) { row, values in
      for (column, value) in zip(columns, values) {
        guard !value.isNull || table.columns[column].isOptional else {
          let reason = QueryError.Reason.unsupported("cannot be set to nil; give a default with ??")
          throw QueryError(table.name, table.columns[column].name, reason)
        }
        row.values[column] = value
      }
    }
  }

  private func updateRows<T>(
    of query: Query<T>, computing operands: [Operand] = [],
    _ change: (inout Row, [StoredValue]) throws -> Void
  ) throws -> Int {
    try edit { editor in
      let query = try query.resolved(in: model)
      let table = query.request.table
      let count = editor.journal.count
      // All new rows are made first, so that a closure that throws changes nothing.
      var rows: [(Row, [StoredValue])] = []
      try QueryRunner(editor.source()).forEach(query, computing: operands) { rows.append(($0, $1)) }
      let changes = try rows.compactMap { old, values in
        var new = old
        try change(&new, values)
        return RowChange(table: table, old: old, new: new)
      }
      try operation?.flush()
      // The closure, or a one-to-one link of an earlier row, may have changed a row meanwhile.
      let mayHaveChanged = table.hasCoupledColumns || editor.journal.count != count
      for change in changes {
        if !mayHaveChanged {
          try editor.update(change)
        } else if let shown = try editor.row(change.id, in: table.number), let new = change.new {
          try editor.update(shown, to: shown.patched(change.columns, from: new), in: table)
        }
      }
      return rows.count
    }
  }
}
