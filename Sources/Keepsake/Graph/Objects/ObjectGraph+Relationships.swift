/// The rows that one relationship of one object leads to, and what was loaded beyond them.
///
/// An object keeps rows, not objects, since objects that held each other would never be freed.
struct LoadedRelationship {
  let rows: [Row]
  /// The graph's `linkEpoch` when the rows were loaded.
  let epoch: Int
  /// The graph's `operationCount` then.
  let operation: Int
  /// The next step of a prefetched chain: its relationship, and what that holds for each row.
  var next: [(relationship: Int, byOwner: [Int64: LoadedRelationship])] = []
}

extension ObjectGraph {
  func target<T>(
    _ id: ObjectID<T>, of owner: AnyManaged, _ key: @autoclosure () -> PropertyKey
  ) throws -> Managed<T>? {
    guard owner.tracking.extras?.related.isEmpty == false, let table = owner.rowTable,
      let number = model.binding(of: table)?.property(for: key())?.relationship
    else { return try object(with: id) }
    return try operate {
      let found: [Managed<T>]? = try loaded(number, of: owner).map(objects)
      return try found?.first ?? object(with: id)
    }
  }

  func members<T>(
    of owner: AnyManaged, in table: TableSchema, relationship number: Int,
    load: ObjectMaker<T>.Load
  ) throws -> [Managed<T>] {
    try check(owner, mayBeDeleted: true)
    if let loaded = try loaded(number, of: owner) { return try objects(for: loaded) }
    let (id, relationship, maker) = (
      owner.rowID, table.relationships[number], try ObjectMaker<T>(self)
    )
    if let walk = walk(along: number, from: table) {
      return try walk.members(of: id, in: self) { try load(maker, $0, nil) }
    }
    var (objects, rows) = ([Managed<T>](), [Row]())
    if case .foreignKey(let column, nil) = relationship.storage {
      let members = maker.fields.table
      let request = FetchRequest(members, where: members.condition(column, equals: .integer(id)))
      objects = try load(maker, request) { rows.appendInBulk($0) }
    } else {
      rows = try editor.members(of: [Row(id: id, values: [])], relationship)[id] ?? []
      objects = try rows.map(maker.object)
    }
    keep(
      LoadedRelationship(rows: rows, epoch: linkEpoch, operation: operationCount), as: number,
      in: owner)
    return objects
  }

  /// Loads a chain of relationships for many objects, with a query or two for each step.
  func prefetch(_ chain: [Int], of owners: [AnyManaged], in table: TableSchema) throws {
    guard let number = chain.first else { return }
    if chain.count == 1, try readsDirectly, let walk = walk(along: number, from: table) {
      return walk.expect(owners.map { $0.rowID })
    }
    let isToOne = if case .toOne = table.relationships[number].storage { true } else { false }
    let rows = owners.map { isToOne ? $0.cleanRow : Row(id: $0.rowID, values: []) }
    let byOwner = try load(chain[...], for: rows, in: table)
    for owner in owners { keep(byOwner[owner.rowID], as: number, in: owner) }
  }

  private func load(
    _ chain: ArraySlice<Int>, for owners: [Row], in table: TableSchema
  ) throws -> [Int64: LoadedRelationship] {
    let relationship = table.relationships[chain[chain.startIndex]]
    let members = try editor.members(of: owners, relationship)
    let rest = chain.dropFirst()
    let next = try rest.first.map { number in
      var seen: Set<Int64> = []
      let rows = members.values.joined().filter { seen.insert($0.id).inserted }
      return [(number, try load(rest, for: rows, in: model.tables[relationship.destination]))]
    }
    var result: [Int64: LoadedRelationship] = [:]
    for owner in owners {
      result[owner.id] = LoadedRelationship(
        rows: members[owner.id] ?? [], epoch: linkEpoch, operation: operationCount, next: next ?? []
      )
    }
    return result
  }

  private func keep(_ loaded: LoadedRelationship?, as number: Int, in owner: AnyManaged) {
    guard var loaded else { return }
    if let known = owner.tracking.extras?.related[number], known.epoch == loaded.epoch {
      loaded.next += known.next.filter { old in
        !loaded.next.contains { $0.relationship == old.relationship }
      }
    }
    owner.tracking.makeExtras().related[number] = loaded
    hasLoadedRelationships = true
  }

  private func loaded(_ relationship: Int, of owner: AnyManaged) throws -> LoadedRelationship? {
    try flush()
    return owner.tracking.extras?.related[relationship].flatMap { $0.epoch == linkEpoch ? $0 : nil }
  }

  private func objects<T>(for loaded: LoadedRelationship) throws -> [Managed<T>] {
    let maker = try ObjectMaker<T>(self)
    let table = maker.fields.table
    let pending = editor.changes[table.number]
    // Rows from an earlier operation may be out of date, so their objects are held as its survivors are.
    let heldWeakly = registry.holdsWeakly
    registry.holdsWeakly = heldWeakly || loaded.operation != operationCount
    defer { registry.holdsWeakly = heldWeakly }
    return try loaded.rows.map { row in
      let known = registry[row.id, table] as? Managed<T>
      let object = try known ?? maker.object(for: pending?.rows[row.id] ?? row)
      for (number, byOwner) in loaded.next { keep(byOwner[row.id], as: number, in: object) }
      return object
    }
  }
}
