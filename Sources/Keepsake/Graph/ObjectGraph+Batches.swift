/// The setting of one property, for every object of a batch update.
public struct Assignment<T: Entity>: Sendable {
  let key: PropertyKey
  let value: StoredValue

  /// Sets an attribute or a to-one relationship to a value.
  public static func set<Value>(_ property: WritableKeyPath<T, Value>, to value: Value)
    -> Assignment
  {
    Assignment(key: PropertyKey(property), value: StoredValue(encoding: value))
  }

  /// Sets an optional attribute or a to-one relationship to a value or to nil.
  public static func set<Value>(_ property: WritableKeyPath<T, Value?>, to value: Value?)
    -> Assignment
  {
    Assignment(key: PropertyKey(property), value: value.map(StoredValue.init(encoding:)) ?? .null)
  }
}

extension ObjectGraph {
  /// Deletes the objects that a query chooses, with their delete rules, and returns how many.
  @discardableResult
  public func delete<T>(_ query: Query<T>) throws -> Int {
    try edit { editor in
      let request = try query.request(in: model)
      let rows = try editor.source().rows(request)
      try editor.delete(rows, in: request.table)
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
    return try updateRows(of: query) { $0 = try binding.row($0, editedBy: edit) }
  }

  func update<T>(_ query: Query<T>, assignments: [Assignment<T>]) throws -> Int {
    let resolver = try query.resolver(in: model)
    let values = try assignments.map { (column: try resolver.column($0.key), value: $0.value) }
    return try updateRows(of: query) { row in
      for (column, value) in values { row.values[column] = value }
    }
  }

  private func updateRows<T>(of query: Query<T>, _ change: (inout Row) throws -> Void) throws -> Int
  {
    try edit { editor in
      let request = try query.request(in: model)
      let table = request.table
      let count = editor.journal.count
      // All new rows are made first, so that a closure that throws changes nothing.
      let rows = try editor.source().rows(request)
      let changes = try rows.compactMap { old in
        var new = old
        try change(&new)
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
