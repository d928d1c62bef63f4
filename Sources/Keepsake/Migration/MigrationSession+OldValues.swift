/// Keeps track, object by object, of the old values that a stage would lose without having seen them.
extension MigrationSession {
  /// Notes every object that holds something in a retired property, none of which is carried over.
  func noteHolders(of retired: SchemaItem) throws {
    let (table, property) = try locate(retired)
    try transaction.forEachBatch(of: FetchRequest(table)) { rows in
      let members = try members(of: rows, in: retired)
      for row in rows {
        let isEmpty = property?.column.map { row.values[$0].isNull } ?? (members?[row.id] == nil)
        if !isEmpty { unread[retired, default: IDSet()].insert(row.id) }
      }
    }
  }

  /// Notes that an object's old value has been read. A link is then known from both of its ends.
  func noteReading(_ property: String, of object: DynamicObject) {
    let item = SchemaItem(object.table.name, property)
    unread[item.retired]?.remove(object.objectID.number)
    guard model.entities.relationship(item.retired) != nil else { return }
    let sides = [
      model.entities.inverse(of: item.retired), model.entities.inverse(of: item)?.retired,
    ]
    for case let side? in sides where unread[side]?.isEmpty == false {
      readMembers[side, default: IDSet()].insert(object.objectID.number)
    }
  }

  /// The first of the objects that still exist, and whose old value would be lost unread.
  func objectsWithUnreadValues(in item: SchemaItem) throws -> [AnyObjectID] {
    guard let ids = unread[item.retired], !ids.isEmpty else { return [] }
    let table = try locate(item.retired).table
    let known = readMembers[item.retired] ?? IDSet()
    var objects: [AnyObjectID] = []
    try transaction.forEachBatch(of: FetchRequest(table)) { rows in
      guard objects.count < Self.mostObjectsListed else { return }
      let owners = rows.filter { ids.contains($0.id) }
      let (old, new) = try (members(of: owners, in: item.retired), members(of: owners, in: item))
      for owner in owners {
        let kept = Set(new?[owner.id]?.map(\.id) ?? [])
        let lost = old?[owner.id]?.filter { !kept.contains($0.id) && !known.contains($0.id) }
        if old == nil || lost?.isEmpty == false { objects.append(table.objectID(owner.id)) }
      }
    }
    return Array(objects.prefix(Self.mostObjectsListed))
  }

  /// What a property holds for each of some objects, or nil if it is not a relationship.
  private func members(of owners: [Row], in item: SchemaItem) throws -> [Int64: [Row]]? {
    let (table, property) = try locate(item)
    let editor = RowEditor(model: model, ids: self) { self.base }
    return try property?.relationship.map {
      try editor.members(of: owners, table.relationships[$0])
    }
  }
}

/// A set of IDs that takes a few bits for each, since they mostly follow one another.
struct IDSet {
  private var words: [Int64: UInt64] = [:]

  var isEmpty: Bool { words.isEmpty }

  func contains(_ id: Int64) -> Bool { words[id >> 6, default: 0] & Self.bit(id) != 0 }

  mutating func insert(_ id: Int64) {
    words[id >> 6, default: 0] |= Self.bit(id)
  }

  mutating func remove(_ id: Int64) {
    let rest = words[id >> 6, default: 0] & ~Self.bit(id)
    words[id >> 6] = rest == 0 ? nil : rest
  }

  private static func bit(_ id: Int64) -> UInt64 { 1 << UInt64(id & 63) }
}
