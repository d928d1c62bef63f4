import Foundation

/// Carries data into embedded values.
extension MigrationSession {
  /// Takes the JSON in one column apart into the embedded value that has its presence in another.
  func unpack(
    _ json: Int, into value: EmbeddedColumns, of table: TableSchema, onMisfit: (Int64) -> Void
  )
    throws
  {
    let target = JSONParts.Target(
      entity: model.entities[table.number], table: table, name: table.columns[value.presence].name)
    try rewrite(table, where: .always) { row in
      let data = Data.decode(row.values[json]) ?? Data("null".utf8)
      do {
        let parts = try jsonDecoder.decode(JSONParts.self, from: data, configuration: target)
        for column in value.all { row.values[column] = parts.values[column] ?? .null }
      } catch {
        onMisfit(row.id)
        if let misfit = error as? JSONParts.Misfit { unpackingFaults.insert(misfit.description) }
      }
    }
  }

  /// Makes every embedded value of an entity whole by the description that it is to have: there if a part
  /// of it is, and with a default for each part that needs a value. It returns whether any was not.
  func completeEmbeddedValues(of entity: EntityDescription) throws -> Bool {
    let table = try model.existingTable(named: entity.name)
    func needsValue(_ column: Int) -> Bool {
      entity.attribute(table.columns[column].name)?.needsValue ?? false
    }
    func isNull(_ column: Int) -> Condition { table.condition(column, equals: .null) }
    var hasChanged = false
    func mend(where filter: Condition, _ change: (inout Row) -> Void) throws {
      try rewrite(table, where: filter) { row in
        let old = row
        change(&row)
        hasChanged = hasChanged || row != old
      }
    }
    for value in table.embeddedValues
    where entity.attribute(table.columns[value.presence].name) != nil {
      // What is about to be dropped says nothing.
      let kept = value.parts.filter { entity.propertyNames.contains(table.columns[$0].name) }
      try mend(where: .all([isNull(value.presence), .any(kept.map { .not(isNull($0)) })])) {
        $0.values[value.presence] = .present
      }
      if needsValue(value.presence) {
        // A value that may no longer be nil takes its whole default, with the parts that may be.
        try mend(where: isNull(value.presence)) { row in
          guard !table.isWithinNil(value.presence, in: { row.values[$0] }) else { return }
          row.values[value.presence] = .present
          table.fill(value, of: &row, where: kept.contains)
        }
      }
      let needed = kept.filter {
        table.enclosingColumn(of: $0) == value.presence && needsValue($0)
          && table.embeddedValue(at: $0) == nil
      }
      try mend(where: .all([.not(isNull(value.presence)), .any(needed.map(isNull))])) {
        table.fill(value, of: &$0, where: needed.contains)
      }
    }
    if hasChanged { written.insert(entity.name) }
    return hasChanged
  }
}
