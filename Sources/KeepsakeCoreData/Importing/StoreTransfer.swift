import Keepsake

/// Streams the objects and links of a Core Data store into a new store.
final class StoreTransfer {
  /// With the most entities, keys up to this leave room for every later ID.
  private static let keyLimit: Int64 = 1 << 48
  private static let failureLimit = 1_000

  let layout: StoreLayout
  let dropsBrokenLinks: Bool
  let report: (Double) -> Void
  /// An object's ID is its primary key plus the offset of its entity.
  private(set) var offsets: [String: Int64] = [:]
  private(set) var failures: [ObjectValidationError.Failure] = []
  /// The subjects of the relationships that have had a link left out.
  private(set) var lossy: Set<String> = []
  private var rowCount: Int64 = 0
  private var rowsDone: Int64 = 0

  var store: SourceStore { layout.store }
  var entities: [FlatEntity] { layout.model.entities }

  init(_ layout: StoreLayout, dropsBrokenLinks: Bool, progress: @escaping (Double) -> Void) throws {
    self.layout = layout
    self.dropsBrokenLinks = dropsBrokenLinks
    report = progress
    for table in layout.joinTables { try store.checkIsSound(table) }
    var offset: Int64 = 0
    for entity in entities {
      guard let table = layout.tables[entity.root.name] else { continue }
      try store.checkIsSound(table)
      let last = try store.number("SELECT max(Z_PK) FROM \(table.sqlName)")
      guard last <= Self.keyLimit,
        try store.number("SELECT count(*) FROM \(table.sqlName) WHERE Z_PK < 1") == 0
      else { throw store.refusal("the table \(table) has a primary key out of range") }
      offsets[entity.name] = offset
      offset += last
      rowCount += try store.number("SELECT count(*) FROM \(table.sqlName)")
    }
  }

  func table(of entity: FlatEntity) throws -> StoreAPI.TableSchema {
    guard let table = layout.model.objectModel.tables.first(where: { $0.name == entity.name })
    else { throw store.refusal("\(entity.name) has no table") }
    return table
  }

  func fail(
    _ entity: SourceEntity, _ key: Int64, _ properties: [String],
    _ reason: ObjectValidationError.Reason, allowed: String? = nil,
    bound: ObjectValidationError.Bound? = nil
  ) throws {
    let object = StoreBuilder.objectID(entity.root, key)
    failures.append(
      StoreBuilder.failure(of: object, properties, reason, allowed: allowed, bound: bound))
    if failures.count >= Self.failureLimit { try checkForFailures() }
  }

  func checkForFailures() throws {
    guard !failures.isEmpty else { return }
    var seen: Set<String> = []
    // A value that could not be read has a stand-in, which may break further rules.
    let distinct = failures.filter { seen.insert("\($0.object) \($0.properties)").inserted }
      .sorted { ($0.entity, $0.object.number) < ($1.entity, $1.object.number) }
    throw CoreDataError(.invalidObjects(distinct), path: store.path)
  }

  /// SQL for the entity number of the row that has a key, which is null if there is no such row.
  func kindLookup(_ key: String, in entity: SourceEntity) -> String {
    layout.tables[entity.root].map {
      "(SELECT far.Z_ENT FROM \($0.sqlName) far WHERE far.Z_PK = \(key))"
    } ?? "NULL"
  }

  func markLossy(_ side: FlatRelationship) { lossy.insert(side.origin.subject) }

  /// Reports a link whose target is missing or of the wrong entity, unless such links are dropped.
  func handleBrokenLink(_ side: FlatRelationship, from key: Int64, to target: StoredValue) throws {
    markLossy(side)
    if dropsBrokenLinks { return }
    let missing = target.asInteger.map { StoreBuilder.objectID(side.destination.name, $0) }
    try fail(
      side.origin.entity, key, [side.origin.name], missing.map { .missingTarget($0) } ?? .unreadable
    )
  }

  func copyObjects(of entity: FlatEntity, to builder: StoreBuilder) throws {
    guard let source = layout.tables[entity.root.name], let offset = offsets[entity.name] else {
      return
    }
    let table = try table(of: entity)
    let plan = RowPlan(entity, table: table, transfer: self)
    let converter = ValueConverter(storePath: store.path)
    let sql =
      "SELECT \(plan.selection.joined(separator: ", ")) FROM \(source.sqlName) near ORDER BY 1"
    try store.database.forEachRow(sql) { raw in
      let key = raw[0].asInteger ?? 0
      guard key > 0, key <= Self.keyLimit else { throw store.refusal("\(source) is damaged") }
      guard let kind = raw[1].asInteger.flatMap({ plan.kinds[$0] }) else {
        return try fail(entity.root, key, ["Z_ENT"], .unreadable)
      }
      var values = [StoredValue](repeating: .null, count: table.columns.count)
      if entity.kindAttribute != nil { values[0] = .text(kind.name) }
      for field in kind.fields {
        let value: StoredValue
        do {
          value = try read(field, raw, key, converter)
          if value.isNull && field.origin.isRequired {
            throw ValueConverter.Unfit(reason: .required)
          }
        } catch let unfit as ValueConverter.Unfit {
          try fail(entity.root, key, [field.origin.name], unfit.reason)
          let column = table.columns[field.column]
          values[field.column] = column.isOptional ? .null : .zero(of: column.type)
          continue
        }
        values[field.column] = value
      }
      try builder.insert(StoreAPI.Row(id: offset + key, values: values), in: table)
      rowsDone += 1
      if rowsDone % 512 == 0 { report(0.6 * Double(rowsDone) / Double(max(rowCount, rowsDone))) }
    }
  }

  private func read(
    _ field: RowPlan.Field, _ raw: [StoredValue], _ key: Int64, _ converter: ValueConverter
  ) throws -> StoredValue {
    let value = raw[field.source]
    switch field.content {
    case .attribute(let type, let isExternal):
      return try converter.convert(value, to: type, isExternal: isExternal)
    case .link(let side, let kinds):
      if value.isNull || value == .integer(0) { return .null }
      if let target = value.asInteger, let offset = offsets[side.description.destination],
        raw[field.source + 1].asInteger.map(kinds.contains) == true
      {
        return .integer(offset + target)
      }
      try handleBrokenLink(side, from: key, to: value)
      return .null
    }
  }
}
