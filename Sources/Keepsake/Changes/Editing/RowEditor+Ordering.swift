/// The order of a to-many relationship is a number in each link. The numbers are far apart, so a
/// member can nearly always be put between two others without touching them.
extension RowEditor {
  static let positionGap: Int64 = 1 << 24

  /// The position for a new last member.
  func endPosition(of owner: Int64, _ links: LinkAccess) throws -> Int64 {
    guard links.position != nil else { return 0 }
    func lastFirst() -> FetchRequest {
      var request = orderRequest(owner, links)
      request.order[0].isDescending = true
      return request
    }
    return try linkOrders.lastPosition(of: owner, links, request: lastFirst, in: self)
      &+ Self.positionGap
  }

  /// Puts an object at a position among an owner's members, adding it if it is not one and may be.
  func place(
    _ member: Int64, at position: Int, under owner: Int64, in table: TableSchema,
    _ relationship: RelationshipSchema,
    mustBeMember: Bool
  ) throws {
    let name = relationship.name
    guard let order = relationship.order else {
      throw ObjectError(table, owner, .notOrdered(property: name))
    }
    let outOfRange = ObjectError(table, owner, .positionOutOfRange(property: name))
    if try link(owner, member, order) == nil {
      guard !mustBeMember else {
        throw ObjectError(
          model.tables[relationship.destination], member, .notAMember(property: name))
      }
      // Checked first, so that a wrong position changes nothing.
      guard
        try position == 0
          || position > 0 && !links(at: position - 1..<position, of: owner, relationship).isEmpty
      else { throw outOfRange }
      try add(member, to: owner, relationship)
    }
    guard let link = try link(owner, member, order), try move(link, to: position, relationship)
    else {
      throw outOfRange
    }
  }

  /// Moves a link so that it has `index` others before it, and returns false if there are too few.
  private func move(_ link: Row, to index: Int, _ relationship: RelationshipSchema) throws -> Bool {
    guard let links = relationship.order, let position = links.position, index >= 0 else {
      return false
    }
    let table = model.tables[links.table]
    // With no room between the neighbours, ever more of them are spread out along with the link.
    var reach = 0
    while true {
      let first = max(index - reach, 0)
      let wanted = max(first - 1, 0)..<index.addingWithoutOverflow(reach + 1)
      var rows = try self.links(
        at: wanted, of: link.number(links.owner), relationship, skipping: link)
      guard wanted.lowerBound + rows.count >= index else { return false }
      let upper = rows.count == wanted.count ? rows.removeLast().number(position) : nil
      let lower = first > 0 ? rows.removeFirst().number(position) : nil
      if reach == 0, lower.map({ $0 < link.number(position) }) ?? true,
        upper.map({ link.number(position) < $0 }) ?? true
      {
        return true
      }
      rows.insert(link, at: index - first)
      let slots = Int64(rows.count + 1)
      let start = lower ?? (upper ?? 0) &- slots * Self.positionGap
      let step = upper.map { ($0 &- start) / slots } ?? Self.positionGap
      // A wider stretch must leave more room, or it would soon have to be spread out again.
      if step > Int64(reach) {
        for (place, row) in rows.enumerated() {
          try set(position, of: row, in: table, to: .integer(start &+ step * Int64(place + 1)))
        }
        return true
      }
      reach = max(reach * 2, 1)
    }
  }

  private func links(
    at indices: Range<Int>, of owner: Int64, _ relationship: RelationshipSchema,
    skipping skipped: Row? = nil
  ) throws -> [Row] {
    guard let order = relationship.order else { return [] }
    return try linkOrders.links(
      at: indices, of: owner, order, skipping: skipped, request: orderRequest(owner, order),
      in: self
    ) { try withoutStrays($0, of: owner, order, relationship) }
  }

  /// Leaves out the links to objects that are gone or have another owner, which stay until a save.
  private func withoutStrays(
    _ links: [Row], of owner: Int64, _ order: LinkAccess, _ relationship: RelationshipSchema
  ) throws -> [Row] {
    var columns = ColumnSet()
    if case .foreignKey(let column, _) = relationship.storage { columns.insert(column) }
    var members: Set<Int64> = []
    try source().forEach(
      in: model.tables[relationship.destination], where: nil,
      isIn: Set(links.map { $0.number(order.member) }).sorted(), reading: columns
    ) { row in
      if columns.allSatisfy({ row.values[$0] == .integer(owner) }) { members.insert(row.id) }
    }
    return links.filter { members.contains($0.number(order.member)) }
  }

  private func orderRequest(_ owner: Int64, _ links: LinkAccess) -> FetchRequest {
    let table = model.tables[links.table]
    return FetchRequest(
      table, where: table.condition(links.owner, equals: .integer(owner)),
      order: [SortKey(operand: table.operand(links.position))])
  }
}
