import Foundation

extension SQLiteTransaction {
  func reshape(from old: ObjectModel, to new: ObjectModel, _ mappings: [TableMapping]) throws {
    connection.forgetStatements()
    connection.interruptOnCancellation()
    // A migration goes through each page once, so a large cache would only cost memory.
    try connection.execute("PRAGMA cache_size = -4096")
    for table in old.tables where !mappings.contains(where: { $0.old === table }) {
      try connection.execute("DROP TABLE \(SQLSchema.quote(table.name))")
    }
    // Names may be changing hands, so every table that is on the move first steps aside.
    for mapping in mappings { try connection.execute(SQLReshaping(mapping).preparation) }
    for mapping in mappings {
      try connection.execute(SQLReshaping(mapping).completion)
      try renameSpellings(mapping)
    }
    statistics?.noteReshaping(of: new.tables)
    shape = Shape(
      new, schema: shape.schema, migrations: shape.migrations, versionOffset: shape.versionOffset)
  }

  func record(_ schema: StoredSchema) throws {
    // A change that lets open stacks go on has not shut this one out either.
    guard try connection.storedSchema() == shape.schema else { throw connection.error(.migrated) }
    try connection.upgradeFormat()
    try connection.record(schema)
    guard !schema.suitsStacks(on: shape.schema) else { return }
    try connection.run("UPDATE keepsake_state SET migrations = migrations + 1")
  }

  /// `_spelling` goes by column name, so it must follow renames and lose what is dropped.
  private func renameSpellings(_ mapping: TableMapping) throws {
    guard let old = mapping.old, old.hasText, mapping.new.hasText else { return }
    let names = zip(mapping.sources, mapping.new.columns).compactMap { source, column in
      source.map { (old: old.columns[$0].name, new: column.name) }
    }
    guard
      old.columns.contains(where: { column in
        column.isText && !names.contains { $0 == (column.name, column.name) }
      })
    else { return }
    let table = SQLSchema.quote(mapping.new.name)
    let next =
      "SELECT _id, _spelling FROM \(table) WHERE _id > ? AND _spelling IS NOT NULL ORDER BY _id LIMIT 1"
    var last: Int64 = 0
    while true {
      let json: Data? = try connection.withStatement(.text(next), next) { statement in
        try statement.bind(.integer(last))
        guard try statement.step() else { return nil }
        last = statement.integer(at: 0)
        return Data.decode(statement.value(at: 1, type: .codable, isOptional: false))
      }
      guard let json else { return }
      let spellings = try SQLRowLayout.spellings(in: json, of: last, in: mapping.new)
      let renamed = Dictionary(
        uniqueKeysWithValues: names.compactMap { old, new in spellings[old].map { (new, $0) } })
      try connection.run(
        "UPDATE \(table) SET _spelling = ? WHERE _id = ?", SQLRowLayout.encode(renamed),
        .integer(last))
    }
  }
}

/// The SQL that turns one table into another.
private struct SQLReshaping {
  private let mapping: TableMapping
  private let name: String
  /// Whether the table only gains optional columns, which SQLite does without touching a row.
  private let isInPlace: Bool
  private let aside: String?

  init(_ mapping: TableMapping) {
    self.mapping = mapping
    name = SQLSchema.quote(mapping.new.name)
    let old = mapping.old?.columns ?? []
    isInPlace =
      mapping.sources.count { $0 != nil } == old.count
      && zip(mapping.sources, mapping.new.columns).allSatisfy { source, column in
        source.map { SQLSchema.definition(old[$0]) == SQLSchema.definition(column) }
          ?? column.isOptional
      }
    let stays = isInPlace && mapping.old?.name == mapping.new.name
    aside = mapping.old == nil || stays ? nil : "keepsake_aside_\(mapping.new.number)"
  }

  var preparation: String {
    guard let old = mapping.old else { return "" }
    let kept =
      aside == nil ? mapping.new.sqlIndexes.map { SQLSchema.indexName($0, of: mapping.new) } : []
    let dropped = old.indexes.filter { !kept.contains(SQLSchema.indexName($0, of: old)) }
    return dropped.map { SQLSchema.dropIndex($0, of: old) }.joined()
      + (aside.map { "ALTER TABLE \(SQLSchema.quote(old.name)) RENAME TO \($0);" } ?? "")
  }

  var completion: String { table + SQLSchema.createIndexes(mapping.new) }

  private var table: String {
    guard let old = mapping.old else { return SQLSchema.createTable(mapping.new) }
    let columns = zip(mapping.sources, mapping.new.columns)
    guard let aside, !isInPlace else {
      let added =
        columns.filter { $0.0 == nil }.map { SQLSchema.definition($1) }
        + (mapping.new.hasText && !old.hasText ? ["_spelling TEXT"] : [])
      return (aside.map { "ALTER TABLE \($0) RENAME TO \(name);" } ?? "")
        + added.map { "ALTER TABLE \(name) ADD COLUMN \($0);" }.joined()
    }
    let values =
      ["t._id"]
      + mapping.sources.map { $0.map { "t.\(SQLSchema.quote(old.columns[$0].name))" } ?? "NULL" }
      + (mapping.new.hasText ? [old.hasText ? "t._spelling" : "NULL"] : [])
    return SQLSchema.createTable(mapping.new)
      + "INSERT OR ROLLBACK INTO \(name) SELECT \(values.joined(separator: ", ")) FROM \(aside) t; DROP TABLE \(aside);"
  }
}
