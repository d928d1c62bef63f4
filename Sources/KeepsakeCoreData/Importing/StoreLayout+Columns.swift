import Keepsake

/// What a column of an entity's table is for. Each case has the subject of a property.
enum ColumnRole: Hashable {
  /// An attribute's value, or the key of a to-one relationship's target.
  case value(String)
  /// The owner's key, in a member of a to-many relationship that has no inverse.
  case owner(String)
  /// The place of a member in an ordered relationship.
  case order(String)
}

extension StoreLayout {
  /// A column that the model calls for.
  private struct Claim {
    let role: ColumnRole
    let subject: String
    let base: String
    /// The entity whose rows use the column.
    let entity: SourceEntity
    var type = "INTEGER"
  }

  mutating func matchColumns(of entity: FlatEntity) throws {
    guard let table = tables[entity.root.name], let present = store.tables[table] else { return }
    let claims = claims(in: entity)
    var names = StoreNames()
    let predicted = claims.map { names.next($0.base) }
    let groups = Dictionary(grouping: claims.indices) { claims[$0].base }
    var unused = Set(present.keys)
    for (place, claim) in claims.enumerated() {
      let group = groups[claim.base] ?? []
      var column = predicted[place]
      if group.contains(where: { $0 != place && overlap(claims[$0].entity, claim.entity) }) {
        notes.append(
          ConversionNote(
            claim.subject,
            "shares its column's name with another property. It was read from \(column), going "
              + "by the order of their names; check its values."))
      } else if group.count > 1 {
        // Siblings use different rows, so the data shows which of the numbered columns is whose.
        let options = group.map { predicted[$0] }.filter { present[$0] != nil }
        let rows = kinds(of: claim.entity)
        let ordered = options.filter { $0 == column } + options.filter { $0 != column }
        column =
          try ordered.first { try store.hasValues(in: $0, of: table, kinds: rows) }
          ?? ordered.first ?? column
      }
      guard let type = present[column] else {
        differences.append("The store has no column \(column) for \(claim.subject).")
        continue
      }
      if type != claim.type { doubts += 1 }
      columns[claim.role] = column
      unused.remove(column)
    }
    for column in unused.sorted() { try account(for: column, in: table) }
  }

  private func overlap(_ a: SourceEntity, _ b: SourceEntity) -> Bool {
    a.ancestry.contains(b.name) || b.ancestry.contains(a.name)
  }

  /// A column that the model does not explain rules the version out, if it has anything to lose.
  private mutating func account(for column: String, in table: String) throws {
    if column.hasPrefix("Z_FOK_") {
      doubts += 1
      notes.append(
        ConversionNote("\(table).\(column)", "is an order that the model does not have."))
    }
    // Core Data's own start with "Z_", or with "Z1_" and the like for the entity of a link's target.
    guard !column.dropFirst().drop(while: \.isNumber).hasPrefix("_") else { return }
    if ["ZCKRECORDID", "ZCKRECORDSYSTEMFIELDS"].contains(column) {
      notes.append(ConversionNote("\(table).\(column)", "belongs to CloudKit, and is left out."))
    } else if try store.hasValues(in: column, of: table) {
      differences.append("The model has no property for the column \(table).\(column).")
    } else {
      doubts += 1
      notes.append(ConversionNote("\(table).\(column)", "is not in the model, and is empty."))
    }
  }

  /// In the order in which Core Data numbers the columns whose names clash.
  private func claims(in entity: FlatEntity) -> [Claim] {
    var claims: [Claim] = []
    for attribute in entity.storedAttributes {
      claims += attribute.origins.map {
        Claim(
          role: .value($0.subject), subject: $0.subject, base: "Z" + $0.element.name.uppercased(),
          entity: $0.entity, type: attribute.description.type.declaredType)
      }
    }
    func add(_ role: ColumnRole, _ base: String, _ side: FlatRelationship, _ user: SourceEntity) {
      claims.append(
        Claim(role: role, subject: side.origin.subject, base: base.uppercased(), entity: user))
    }
    for side in entity.relationships where !side.description.isToMany {
      add(.value(side.origin.subject), "Z" + side.origin.name, side, side.origin.entity)
      if let back = model.entities.inverse(of: side), back.description.isOrdered {
        add(.order(back.origin.subject), "Z_FOK_" + side.origin.name, back, side.origin.entity)
      }
    }
    for side in model.entities.lazy.flatMap(\.relationships)
    where side.description.destination == entity.name && side.description.isToMany
      && side.description.inverse == nil
    {
      guard let number = numbers[side.origin.entity.name] else { continue }
      let name = "\(number)\(side.origin.name)"
      let subject = side.origin.subject
      add(.owner(subject), "Z" + name, side, side.destination)
      if side.description.isOrdered {
        add(.order(subject), "Z_FOK_" + name, side, side.destination)
      }
    }
    return claims.sorted {
      (numbers[$0.entity.name] ?? 0, $0.subject) < (numbers[$1.entity.name] ?? 0, $1.subject)
    }
  }
}

extension AttributeType {
  /// The type that Core Data declares for a column.
  fileprivate var declaredType: String {
    switch self {
    case .float, .double: "FLOAT"
    case .decimal: "DECIMAL"
    case .date: "TIMESTAMP"
    case .string, .url: "VARCHAR"
    case .data, .uuid: "BLOB"
    default: "INTEGER"
    }
  }
}
