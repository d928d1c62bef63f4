/// Carries data across within a transition's working model.
extension MigrationSession {
  static let mostObjectsListed = 1_000

  func locate(_ item: SchemaItem) throws -> (table: TableSchema, property: Property?) {
    let table = try model.existingTable(named: item.entity)
    return (table, item.property.flatMap(table.property))
  }

  /// Whether an entity has objects, or a property has a value or a link in any.
  func holdsData(_ item: SchemaItem) throws -> Bool {
    var (table, property) = try locate(item)
    var column = property?.column
    if let holder = property?.relationship.flatMap({ table.relationships[$0].ownerColumn }) {
      table = model.tables[holder.table]
      column = holder.column
    }
    let filter = column.map { Condition.not(table.condition($0, equals: .null)) } ?? .always
    return try transaction.count(FetchRequest(table, where: filter, limit: 1)) > 0
  }

  /// Whether an attribute is nil in any object, other than as part of a value that is.
  func holdsNil(_ item: SchemaItem) throws -> Bool {
    let (table, property) = try locate(item)
    guard let column = property?.column else { return false }
    let isThere = table.enclosingColumn(of: column).map { table.condition($0, equals: .present) }
    let filter = Condition.all([table.condition(column, equals: .null), isThere ?? .always])
    return try transaction.count(FetchRequest(table, where: filter, limit: 1)) > 0
  }

  /// Gives attributes of one entity their defaults, where they are null, and returns whether any was.
  @discardableResult
  func fill(_ names: [String], of entity: String) throws -> Bool {
    guard !names.isEmpty else { return false }
    var hasFilled = false
    let table = try model.existingTable(named: entity)
    let columns = names.compactMap { table.property(named: $0)?.column }
    let fills = columns.map { column in
      (
        column: column,
        make: table.columns[column].makePartDefault
          ?? model.entities[table.number].attributes[column].makeDefault
      )
    }
    try rewrite(table, where: .any(columns.map { table.condition($0, equals: .null) })) { row in
      for (column, make) in fills
      where row.values[column].isNull && !table.isWithinNil(column, in: { row.values[$0] }) {
        row.values[column] = make()
        hasFilled = true
        guard case .unstorable(let value) = row.values[column] else { continue }
        throw ModelError(
          entity, table.columns[column].name,
          "has a default that cannot be stored: \(value.reason)", fix: "Change it.")
      }
    }
    return hasFilled
  }

  /// Carries a property's values over from its retired self, and returns the objects where that failed.
  func convert(_ item: SchemaItem) throws -> [AnyObjectID] {
    let (table, property) = try locate(item)
    guard let property, let retired = table.property(named: property.name.retired) else {
      return []
    }
    var misfits: [AnyObjectID] = []
    let key = item.retired
    func note(_ id: Int64) {
      unread[key, default: IDSet()].insert(id)
      if misfits.count < Self.mostObjectsListed { misfits.append(table.objectID(id)) }
    }
    if let from = retired.relationship, let to = property.relationship {
      try relink(table.relationships[from], as: table.relationships[to], in: table, onMisfit: note)
    } else if let from = retired.column, let to = property.column {
      let old = table.columns[from]
      let new = table.columns[to]
      written.insert(table.name)
      if old.type == .codable, let value = table.embeddedValue(at: to) {
        try unpack(from, into: value, of: table, onMisfit: note)
        return misfits
      }
      try rewrite(table, where: .always) { row in
        let converted = row.values[from].migrated(from: old.type, to: new.type)
        if let converted { row.values[to] = converted } else { note(row.id) }
      }
    }
    return misfits
  }

  private func relink(
    _ old: RelationshipSchema, as new: RelationshipSchema, in table: TableSchema,
    onMisfit: (Int64) -> Void
  ) throws {
    let graph = ObjectGraph(host: self)
    try forEachBatch(of: FetchRequest(table)) { owners in
      try graph.edit { editor in
        let members = try editor.members(of: owners, old)
        for owner in owners {
          var fits = true
          for member in members[owner.id] ?? []
          where try !editor.link(member.id, to: owner.id, new, in: table) { fits = false }
          if !fits { onMisfit(owner.id) }
        }
        guard old.order != nil, new.order != nil else { return }
        // Some of the links may have been made already from the other side, in its order.
        for (owner, linked) in try editor.members(of: owners, new) {
          let now = linked.map(\.id)
          let wanted = (members[owner] ?? []).map(\.id).filter(Set(now).contains)
          guard !now.starts(with: wanted) else { continue }
          for (position, member) in wanted.enumerated() {
            try editor.place(member, at: position, under: owner, in: table, new, mustBeMember: true)
          }
        }
      }
      try write(graph)
    }
  }

  func rewrite(
    _ table: TableSchema, where filter: Condition, _ change: (inout Row) throws -> Void
  ) throws {
    try forEachBatch(of: FetchRequest(table, where: filter)) { rows in
      let changes = try rows.compactMap { old in
        var new = old
        try change(&new)
        return RowChange(table: table, old: old, new: new)
      }
      try transaction.write(changes)
    }
  }
}

extension RowEditor {
  /// Links two objects unless that would break a link that either has, and returns whether it did.
  fileprivate func link(
    _ member: Int64, to owner: Int64, _ relationship: RelationshipSchema, in table: TableSchema
  ) throws -> Bool {
    func isFree(_ id: Int64, in table: Int, _ column: Int?, for other: Int64) throws -> Bool {
      try column.flatMap { try row(id, in: table)?.values[$0].integer }.map { $0 == other } ?? true
    }
    switch relationship.storage {
    case .links: break
    case .foreignKey(let column, _):
      guard try isFree(member, in: relationship.destination, column, for: owner) else {
        return false
      }
    case .toOne(let column):
      guard try isFree(owner, in: table.number, column, for: member),
        try isFree(
          member, in: relationship.destination, table.columns[column].partnerColumn, for: owner),
        let old = try row(owner, in: table.number)
      else { return false }
      var new = old
      new.values[column] = .integer(member)
      try update(old, to: new, in: table)
    }
    try add(member, to: owner, relationship)
    return true
  }
}

extension StoredValue {
  /// The value in another type, or nil if something would be lost. Text that spells a value exactly
  /// loses nothing, and neither does the reverse.
  fileprivate func migrated(from old: AttributeType, to new: AttributeType) -> StoredValue? {
    if let value = converted(from: old, to: new) { return value }
    guard ![old, new].contains(where: { $0 == .codable || $0 == .data }) else { return nil }
    if new == .string { return .text(plainText(as: old)) }
    if old == .bool || new == .bool, old.isNumber || new.isNumber {
      return converted(from: old == .bool ? .int64 : old, to: new == .bool ? .int64 : new)
        .flatMap { $0.fits(new) ? $0 : nil }
    }
    guard case .text(let text) = self, let value = StoredValue(plainText: text, as: new) else {
      return nil
    }
    return value.plainText(as: new) == text ? value : nil
  }
}
