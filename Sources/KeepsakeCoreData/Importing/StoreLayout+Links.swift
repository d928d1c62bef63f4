import Keepsake

/// The links of a relationship, as a query for `owner`, `member`, `place` and `inversePlace`.
struct LinkSource {
  let sql: String

  init(
    table: String, owner: String, member: String, place: String? = nil,
    inversePlace: String? = nil, kinds: Set<Int64>? = nil
  ) {
    // Old stores write zero for no object.
    sql = """
      SELECT \(owner.sqlName) AS owner, \(member.sqlName) AS member, \
      \(place?.sqlName ?? "NULL") AS place, \(inversePlace?.sqlName ?? "NULL") AS inversePlace \
      FROM \(table.sqlName) WHERE \(owner.sqlName) <> 0 AND \(member.sqlName) <> 0\
      \(kinds.map { " AND Z_ENT IN \($0.sqlList)" } ?? "")
      """
  }

  /// For a relationship that is its own inverse: each link in both directions, once.
  init(mirroring links: LinkSource) {
    sql = """
      SELECT owner, member, coalesce(max(place), max(mirrored)) AS place, NULL AS inversePlace \
      FROM (SELECT owner, member, place, NULL AS mirrored FROM (\(links.sql)) \
      UNION ALL SELECT member, owner, NULL, inversePlace FROM (\(links.sql))) GROUP BY owner, member
      """
  }
}

extension StoreLayout {
  mutating func matchLinks() throws {
    for side in model.entities.flatMap(\.relationships) {
      guard let home = tables[side.origin.entity.root] else { continue }
      let subject = side.origin.subject
      let back = model.entities.inverse(of: side)
      if !side.description.isToMany {
        links[subject] = columns[.value(subject)].map {
          LinkSource(table: home, owner: "Z_PK", member: $0, kinds: kinds(of: side.origin.entity))
        }
      } else if let back, back.description.isToMany {
        matchJoinTable(side, back)
      } else if let table = tables[side.destination.root],
        let key = columns[back.map { .value($0.origin.subject) } ?? .owner(subject)]
      {
        links[subject] = LinkSource(
          table: table, owner: key, member: "Z_PK", place: columns[.order(subject)],
          kinds: kinds(of: back?.origin.entity ?? side.destination))
      }
    }
    for table in allJoinTables where !joinTables.contains(table) {
      doubts += 1
      if try store.number("SELECT 1 FROM \(table.sqlName) LIMIT 1") == 1 {
        differences.append("The model has no relationship for the table \(table).")
      }
    }
  }

  private var allJoinTables: [String] {
    store.tables.keys.filter { $0.hasPrefix("Z_") && $0.dropFirst(2).first?.isNumber == true }
      .sorted()
  }

  private mutating func matchJoinTable(_ side: FlatRelationship, _ back: FlatRelationship) {
    guard tables[side.destination.root] != nil else { return }
    func name(_ side: FlatRelationship, numberedFor entity: SourceEntity) -> String {
      "Z_\(numbers[entity.name] ?? 0)\(side.origin.name.uppercased())"
    }
    func unnumbered(_ name: String) -> String { String(name.dropFirst(2).drop(while: \.isNumber)) }
    let isMutual = side.origin.subject == back.origin.subject
    let likely = [side, back].map { name($0, numberedFor: $0.origin.entity) }
    var found: [(rank: Int, table: String, owner: String, member: String)] = []
    for table in allJoinTables {
      let present = (store.tables[table] ?? [:]).keys.sorted()
      // The closest name wins: the exact one, one with a suffix, or one with an outdated number.
      func column(_ wanted: String, except other: String? = nil) -> (rank: Int, name: String)? {
        let rest = present.filter { $0 != other }
        if rest.contains(wanted) { return (0, wanted) }
        return rest.first { $0.isNumbered(wanted) }.map { (0, $0) }
          ?? rest.first { $0.hasPrefix("Z_") && unnumbered($0) == unnumbered(wanted) }.map {
            (2, $0)
          }
      }
      guard let member = column(name(side, numberedFor: side.destination)),
        let owner = column(
          isMutual ? "REFLEXIVE" : name(back, numberedFor: back.destination), except: member.name)
      else { continue }
      let rank = member.rank + owner.rank + (likely.contains(table) ? 0 : 1)
      found.append((rank, table, owner.name, member.name))
    }
    guard let best = found.min(by: { $0.rank < $1.rank }),
      found.count(where: { $0.rank == best.rank }) == 1
    else { return differences.append("The store has no table for \(side.origin.subject).") }
    let present = (store.tables[best.table] ?? [:]).keys.sorted()
    func place(of column: String) -> String? {
      let wanted = column == "REFLEXIVE" ? "FOK_REFLEXIVE" : "Z_FOK_" + column.dropFirst(2)
      return present.first { $0.isNumbered(wanted) || (wanted.isNumbered($0) && $0.count > 6) }
    }
    if side.description.isOrdered && place(of: best.member) == nil {
      differences.append("The store has no order for \(side.origin.subject).")
    } else if !side.description.isOrdered && place(of: best.member) != nil {
      doubts += 1
      notes.append(
        ConversionNote(side.origin.subject, "has an order that the model does not have."))
    }
    let source = LinkSource(
      table: best.table, owner: best.owner, member: best.member, place: place(of: best.member),
      inversePlace: place(of: best.owner))
    links[side.origin.subject] = isMutual ? LinkSource(mirroring: source) : source
    joinTables.insert(best.table)
  }
}
