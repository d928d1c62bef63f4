extension StoreAPI.MemoryTables {
  /// Does what ``StoreAPI/StoreTransaction/reshape(from:to:_:)`` asks.
  public mutating func reshape(to model: ObjectModel, _ mappings: [StoreAPI.TableMapping]) {
    var tables = MemoryTables(model: model)
    for mapping in mappings {
      guard let source = mapping.old else { continue }
      var rows = self[source].rows
      if mapping.sources != Array(source.columns.indices) {
        self[source].rows.visit { id, values in
          rows.set(mapping.sources.map { $0.map { values[$0] } ?? .null }, for: id)
        }
      }
      tables[mapping.new] = RowTable(mapping.new, rows: rows, buildsIndexes: false)
    }
    self = tables
  }
}
