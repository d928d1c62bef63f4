import Keepsake

extension StoreTransfer {
  /// Copies the links and orders that the objects' own rows do not hold.
  func copyLinks(of entity: FlatEntity, to builder: StoreBuilder) throws {
    let table = try table(of: entity)
    for side in entity.relationships where side.description.isToMany {
      guard let links = layout.links[side.origin.subject] else { continue }
      try checkMinimum(of: side, links)
      let back = entities.inverse(of: side)
      let isInRows = back?.description.isToMany == false
      if isInRows && !side.description.isOrdered { continue }
      // One side writes the links of a many-to-many pair.
      if let back, !isInRows, back.origin.subject < side.origin.subject { continue }
      func rank(_ side: FlatRelationship?, _ window: String) -> String {
        side?.description.isOrdered == true ? "row_number() OVER (PARTITION BY \(window))" : "0"
      }
      let sql = """
        SELECT owner, member, \(kindLookup("near.owner", in: side.origin.entity)), \
        \(kindLookup("near.member", in: side.destination)), \
        \(rank(side, "owner ORDER BY place, member")), \
        \(rank(back, "member ORDER BY inversePlace, owner")) FROM (\(links.sql)) near
        """
      let owners = layout.kinds(of: side.origin.entity)
      let members = layout.kinds(of: side.destination)
      let ownerOffset = offsets[entity.name] ?? 0
      let memberOffset = offsets[side.description.destination] ?? 0
      try store.database.forEachRow(sql) { row in
        let owner = row[2].asInteger.map(owners.contains) == true ? row[0].asInteger : nil
        let member = row[3].asInteger.map(members.contains) == true ? row[1].asInteger : nil
        if let owner, let member {
          try builder.link(
            ownerOffset + owner, to: memberOffset + member, by: side.description.name, of: table,
            ranks: (row[4].asInteger ?? 0, row[5].asInteger ?? 0))
        } else if isInRows {
          // The member's own row has been reported.
        } else if let back, let member {
          try handleBrokenLink(back, from: member, to: row[0])
        } else {
          let target = owner == nil ? StoredValue.null : row[1]
          // With no inverse, the members of a deleted owner keep its key, and nothing can read it.
          if owner == nil && back == nil { return markLossy(side) }
          try handleBrokenLink(side, from: row[0].asInteger ?? 0, to: target)
        }
      }
    }
  }

  /// The new model cannot hold a subentity's minimum count, so it is checked in the source.
  private func checkMinimum(of side: FlatRelationship, _ links: LinkSource) throws {
    let entity = side.origin.entity
    guard side.minimumCount > 0, !entity.isRoot, let table = layout.tables[entity.root] else {
      return
    }
    try store.database.forEachRow(
      """
      SELECT Z_PK FROM \(table.sqlName) WHERE Z_ENT IN \(layout.kinds(of: entity).sqlList) AND Z_PK \
      NOT IN (SELECT owner FROM (\(links.sql)) GROUP BY owner HAVING count(*) >= \(side.minimumCount))
      """
    ) {
      try fail(
        entity, $0[0].asInteger ?? 0, [side.origin.name], .invalidCount,
        allowed: "at least \(side.minimumCount)", bound: .lower)
    }
  }
}
