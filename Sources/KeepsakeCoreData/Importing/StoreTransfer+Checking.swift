import Keepsake

extension StoreTransfer {
  /// Fills a new store, validates it, and compares it with the source.
  func run(_ builder: StoreBuilder) throws -> CoreDataImport {
    for entity in entities { try copyObjects(of: entity, to: builder) }
    report(0.6)
    for entity in entities { try copyLinks(of: entity, to: builder) }
    for (place, entity) in entities.enumerated() {
      let found = try builder.failures(in: table(of: entity)) {
        report(0.7 + 0.29 * (Double(place) + $0) / Double(entities.count))
      }
      for failure in found { try record(failure, of: entity) }
    }
    try checkForFailures()
    return try compareCounts(builder)
  }

  /// Restates a failure with the source's keys.
  private func record(_ failure: ObjectValidationError.Failure, of entity: FlatEntity) throws {
    let offset = offsets[entity.name] ?? 0
    var reason = failure.reason
    if case .notUnique(let other) = reason {
      reason = .notUnique(other: StoreBuilder.objectID(entity.root.name, other.number - offset))
    }
    let properties = failure.properties.map { name in
      entity.attributes.first { $0.description.name == name }?.origins[0].name
        ?? entity.relationships.first { $0.description.name == name }?.origin.name ?? name
    }
    try fail(
      entity.root, failure.object.number - offset, properties, reason, allowed: failure.allowed,
      bound: failure.brokenBound)
  }

  private func compareCounts(_ builder: StoreBuilder) throws -> CoreDataImport {
    var result = CoreDataImport(model: layout.model, notes: layout.notes, offsets: offsets)
    var mismatches: [String] = []
    func compare(_ subject: String, _ copied: Int, with sql: String?) throws -> Int {
      let expected = Int(try sql.map(store.number) ?? 0)
      if copied != expected { mismatches.append("\(subject) has \(copied) of \(expected).") }
      return copied
    }
    for entity in entities {
      let table = try table(of: entity)
      let source = layout.tables[entity.root.name]?.sqlName
      for member in entity.members {
        let copied = try builder.count(
          in: table, where: entity.kindAttribute.map { _ in (0, .text(member.name)) })
        let number = layout.numbers[member.name].map(String.init) ?? "NULL"
        result.objectCounts[member.name] = try compare(
          member.name, copied,
          with: source.map { "SELECT count(*) FROM \($0) WHERE Z_ENT = \(number)" })
      }
      for side in entity.relationships {
        let subject = side.origin.subject
        let copied = try builder.countLinks(side.description.name, of: table)
        var sql = layout.links[subject].map { "SELECT count(*) FROM (\($0.sql)) near" }
        let pair = [subject, entities.inverse(of: side)?.origin.subject ?? subject]
        if let all = sql, !lossy.isDisjoint(with: pair) {
          let dropped = try store.number(all) - Int64(copied)
          result.notes.append(
            ConversionNote(subject, "had links with a missing end, which are left out: \(dropped).")
          )
          let ends = [("near.owner", side.origin.entity), ("near.member", side.destination)]
            .map { "\(kindLookup($0, in: $1)) IN \(layout.kinds(of: $1).sqlList)" }
          sql = "\(all) WHERE \(ends.joined(separator: " AND "))"
        }
        result.linkCounts[subject] = try compare(subject, copied, with: sql)
      }
    }
    guard mismatches.isEmpty else {
      throw CoreDataError(.countMismatch(mismatches), path: store.path)
    }
    return result
  }
}
