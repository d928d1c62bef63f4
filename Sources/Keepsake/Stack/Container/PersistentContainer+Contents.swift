extension PersistentContainer {
  /// Returns all that is stored.
  package func contents() throws -> StoreContents {
    let base = try coordinator.beginReading()
    defer { coordinator.endReading(base.reader) }
    var contents = StoreContents(model: model)
    for table in model.tables { contents.tables.apply(try base.source.insertions(for: table)) }
    contents.nextID = try coordinator.makeID()
    return contents
  }

  /// Fills an empty store.
  package nonisolated(nonsending) func load(_ contents: StoreContents) async throws {
    try await coordinator.write { [model] _ in
      let rows = try model.tables.flatMap(contents.tables.insertions)
      return (Write(rows: rows, nextID: contents.nextID), ())
    }
  }
}

extension RowSource {
  fileprivate func insertions(for table: TableSchema) throws -> [RowChange] {
    try rows(FetchRequest(table)).compactMap { RowChange(table: table, old: nil, new: $0) }
  }
}
