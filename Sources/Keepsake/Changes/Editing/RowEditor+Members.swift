extension RowEditor {
  /// Returns what a relationship holds for each of several owners that has anything there.
  func members(of owners: [Row], _ relationship: RelationshipSchema) throws -> [Int64: [Row]] {
    var result: [Int64: [Row]] = [:]
    try forEachMember(of: owners, relationship) { result[$0, default: []].append($1) }
    return result
  }

  /// Passes each owner's ID with each of its members, in its order or else by ID. Members are loaded
  /// nowhere else.
  func forEachMember(
    of owners: [Row], _ relationship: RelationshipSchema, _ body: (Int64, Row) throws -> Void
  ) throws {
    let destination = model.tables[relationship.destination]
    let ids = owners.map { $0.id }
    var pairs: [(owner: Int64, member: Int64)] = []
    var rows: [Row]?
    switch relationship.storage {
    case .foreignKey(let column, nil):
      return try source().forEach(in: destination, where: column, isIn: ids) {
        try body($0.number(column), $0)
      }
    case .foreignKey(let column, let order?):
      // The members' own column says who they are; the links only put them in order.
      let members = try self.rows(in: destination, where: column, isIn: ids)
      let places = Dictionary(
        zip(try linkedPairs(of: ids, order).map { [$0, $1] }, 0...), uniquingKeysWith: min)
      pairs = members.map { (place: places[[$0.number(column), $0.id]] ?? .max, row: $0) }
        .sorted { $0.place < $1.place }.map { ($0.row.number(column), $0.row.id) }
      rows = members
    case .links(let links): pairs = try linkedPairs(of: ids, links)
    case .toOne(let column):
      pairs = owners.compactMap { owner in owner.values[column].integer.map { (owner.id, $0) } }
    }
    let found =
      try rows ?? self.rows(in: destination, where: nil, isIn: Set(pairs.map(\.member)).sorted())
    let byID = Dictionary(found.lazy.map { ($0.id, $0) }) { first, _ in first }
    for (owner, member) in pairs { try byID[member].map { try body(owner, $0) } }
  }

  /// Counts an owner's members without reading them.
  ///
  /// - Parameters:
  ///   - member: The only one to look for, or nil for all.
  ///   - limit: The number at which to stop.
  func countMembers(
    of owner: Int64, in table: TableSchema, relationship: Int, only member: Int64?, limit: Int?
  ) throws -> Int {
    let path = ColumnPath(scope: 0, start: table)
    guard let (all, each) = model.members(of: path, relationship: relationship, scope: 0) else {
      return 0
    }
    var request = all.request(owner: owner)
    let isMember = member.map {
      all.table.condition(each.links.first?.column, equals: .integer($0))
    }
    request.filter = .allOf([request.filter, all.filter, isMember ?? .always])
    request.limit = limit
    return try source().count(request)
  }

  private func linkedPairs(of owners: [Int64], _ links: LinkAccess) throws -> [(Int64, Int64)] {
    let key = links.position ?? links.member
    return try rows(in: model.tables[links.table], where: links.owner, isIn: owners)
      .sorted { ($0.number(key), $0.id) < ($1.number(key), $1.id) }
      .map { ($0.number(links.owner), $0.number(links.member)) }
  }

  /// Adds a member, at the end if there is an order. Adding one that is there changes nothing.
  func add(_ member: Int64, to owner: Int64, _ relationship: RelationshipSchema) throws {
    switch relationship.storage {
    case .toOne: break
    case .foreignKey(let column, _):
      try setOwner(.integer(owner), of: member, in: relationship.destination, column) { _ in true }
    case .links(let links):
      try addLink(owner, member, links)
      if links.isMutual { try addLink(member, owner, links) }
    }
  }

  /// Removes a member. Removing one that is not there changes nothing.
  func remove(_ member: Int64, from owner: Int64, _ relationship: RelationshipSchema) throws {
    switch relationship.storage {
    case .toOne: break
    case .foreignKey(let column, _):
      try setOwner(.null, of: member, in: relationship.destination, column) {
        $0 == .integer(owner)
      }
    case .links(let links):
      try removeLink(owner, member, links)
      if links.isMutual { try removeLink(member, owner, links) }
    }
  }

  private func setOwner(
    _ owner: StoredValue, of member: Int64, in table: Int, _ column: Int,
    if shouldReplace: (StoredValue) -> Bool
  ) throws {
    guard let old = try row(member, in: table), shouldReplace(old.values[column]) else { return }
    var new = old
    new.values[column] = owner
    try update(old, to: new, in: model.tables[table])
  }

  func link(_ owner: Int64, _ member: Int64, _ links: LinkAccess) throws -> Row? {
    try source().first(linkRequest(owner, member, links))
  }

  private func linkRequest(_ owner: Int64, _ member: Int64, _ links: LinkAccess) -> FetchRequest {
    let table = model.tables[links.table]
    return FetchRequest(
      table,
      where: .all([
        table.condition(links.owner, equals: .integer(owner)),
        table.condition(links.member, equals: .integer(member)),
      ]))
  }

  private func addLink(_ owner: Int64, _ member: Int64, _ links: LinkAccess) throws {
    guard try link(owner, member, links) == nil else { return }
    let table = model.tables[links.table]
    // A link that this context removed is put back, so that the two cancel out.
    let hasRemovals = changes[links.table]?.hasEdits == true
    let removed = hasRemovals ? try base().source.first(linkRequest(owner, member, links)) : nil
    var row = try removed ?? Row(id: makeID(), values: table.columns.map { _ in .null })
    row.values[links.owner] = .integer(owner)
    row.values[links.member] = .integer(member)
    for (side, id) in [(links, owner), (links.inverse, member)] {
      guard let position = side.position else { continue }
      let end = try endPosition(of: id, side)
      // A link that was last, and still would be, keeps its position.
      if removed == nil || row.number(position) <= end - Self.positionGap {
        row.values[position] = .integer(end)
      }
    }
    if removed == nil { try insert(row, in: table) } else { try record(table, old: nil, new: row) }
  }

  private func removeLink(_ owner: Int64, _ member: Int64, _ links: LinkAccess) throws {
    try record(model.tables[links.table], old: link(owner, member, links), new: nil)
  }

  /// Gives the member of an ordered one-to-many relationship a place under its owner alone.
  func placeInOrder(_ member: Row, under owner: StoredValue, _ order: LinkAccess) throws {
    let table = model.tables[order.table]
    for link in try rows(in: table, where: order.member, isIn: [member.id])
    where link.values[order.owner] != owner {
      try record(table, old: link, new: nil)
    }
    if let owner = owner.integer { try addLink(owner, member.id, order) }
  }
}

extension Row {
  /// The value of a column of a link, all of which are integers.
  func number(_ column: Int) -> Int64 {
    if case .integer(let number) = values[column] { number } else { 0 }
  }
}
