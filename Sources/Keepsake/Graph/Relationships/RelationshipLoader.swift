/// Follows relationships for one operation, with as few queries as it can.
///
/// Members always come from ``RowEditor/forEachMember(of:_:_:)``. Reading ahead asks it for more owners
/// at once, and prefetching fills a ``RowCache`` beneath it.
final class RelationshipLoader {
  private struct Key: Hashable {
    let table: Int
    let relationship: Int
    var owner: Int64 = 0
  }

  private let editor: RowEditor
  private let objects: IdentityMap
  private var cached: CachedStore?
  private var readAheads: [Key: ReadAhead] = [:]

  /// The `[Managed]` that has been made for each owner, as of `journalCount` changes.
  private var lists: [Key: Any] = [:]
  private var journalCount: Int

  init(editor: RowEditor, objects: IdentityMap) {
    self.editor = editor
    self.objects = objects
    journalCount = editor.journal.count
  }

  /// Returns the members of a to-many relationship. The objects must have been flushed.
  func members<T>(
    of owner: AnyManaged, in table: TableSchema, relationship number: Int,
    make: (Row) throws -> Managed<T>
  ) throws -> [Managed<T>] {
    dropChangedLists()
    let key = Key(table: table.number, relationship: number, owner: owner.rowID)
    let relationship = table.relationships[number]
    let walk = Key(table: table.number, relationship: number)
    let ahead = readAheads[walk, default: ReadAhead()].owners(
      visiting: objects.ids(from: owner.rowID, in: table))
    if let known = lists[key] as? [Managed<T>] { return known }
    try adoptRows(prefetchedWith: owner)
    func load(_ owners: some Collection<Int64>, atMost most: Int) throws -> [Managed<T>] {
      var found = Dictionary(uniqueKeysWithValues: owners.lazy.map { ($0, [Managed<T>]()) })
      var last = (owner: found[found.startIndex].key, place: found.startIndex)
      var count = 0
      try editor.forEachMember(of: owners.map { Row(id: $0, values: []) }, relationship) {
        id, row in
        count += 1
        guard count <= most else { throw ReadAhead.TooManyMembers() }
        let member = try make(row)
        if id != last.owner, let place = found.index(forKey: id) { last = (id, place) }
        found.values[last.place].append(member)
      }
      for (id, members) in found {
        lists[Key(table: key.table, relationship: number, owner: id)] = members
      }
      readAheads[walk]?.noteMembers(count)
      return found[key.owner] ?? []
    }
    do {
      if !ahead.isEmpty, let most = readAheads[walk]?.rowLimit {
        return try load(ahead, atMost: most)
      }
    } catch  where !(error is CancellationError) {
      // The fault may lie with an owner that nobody will ask about. If not, it is met again below.
      readAheads[walk]?.isWorthwhile = false
    }
    return try load([key.owner], atMost: .max)
  }

  /// Reads a chain of relationships for many objects, with a query or two for each step.
  func prefetch(_ chain: some Collection<Int>, of owners: [Row], in table: TableSchema) throws {
    guard let number = chain.first, !owners.isEmpty else { return }
    let relationship = table.relationships[number]
    var ids = owners.map(\.id)
    if case .toOne(let column) = relationship.storage {
      ids = owners.compactMap { $0.values[column].integer }
    }
    try load(relationship, of: ids)
    guard chain.count > 1 else { return }
    var seen: Set<Int64> = []
    let members = try editor.members(of: owners, relationship).values.joined()
    try prefetch(
      Array(chain.dropFirst()), of: members.filter { seen.insert($0.id).inserted },
      in: editor.model.tables[relationship.destination])
  }

  /// Uses the rows that an earlier operation prefetched with an object, if the store is as it was.
  func adoptRows(prefetchedWith object: AnyManaged) throws {
    guard cached == nil, let cache = object.held?.prefetched else { return }
    guard try cache.state == editor.base().id().stored else {
      object.held?.prefetched = nil
      return
    }
    try install(cache)
  }

  /// Stops reading through the cache, and returns it.
  func finish() -> RowCache? {
    guard let cached else { return nil }
    editor.readStore(through: cached.store)
    return cached.cache
  }

  /// Fills the cache with all that loading the members will ask the store.
  ///
  /// - Parameter ids: The owners or, for a to-one relationship, the objects that it leads to.
  private func load(_ relationship: RelationshipSchema, of ids: [Int64]) throws {
    let cached = try cached ?? install(RowCache(of: editor.base().id().stored))
    func load(_ table: Int, where column: Int?, isIn values: [Int64]) throws {
      try cached.cache.load(
        editor.model.tables[table], where: column, isIn: values, from: cached.store)
    }
    switch relationship.storage {
    case .toOne: try load(relationship.destination, where: nil, isIn: ids)
    case .foreignKey(let column, let order):
      try load(relationship.destination, where: column, isIn: ids)
      if let order { try load(order.table, where: order.owner, isIn: ids) }
    case .links(let links):
      try load(links.table, where: links.owner, isIn: ids)
      let rows = ids.flatMap {
        cached.cache.rows(in: links.table, where: links.owner, equals: $0) ?? []
      }
      try load(relationship.destination, where: nil, isIn: rows.map { $0.number(links.member) })
    }
  }

  @discardableResult
  private func install(_ cache: RowCache) throws -> CachedStore {
    let store = CachedStore(cache: cache, store: try editor.base().store)
    editor.readStore(through: store)
    cached = store
    return store
  }

  private func dropChangedLists() {
    defer { journalCount = editor.journal.count }
    guard !lists.isEmpty else { return }
    for change in editor.journal[journalCount...] {
      change.forEachRelinkedOwner { lists[Key(table: $0, relationship: $2, owner: $1)] = nil }
      // A link that denies a deletion stays, though the object is no longer a member.
      guard change.isInsertion || change.isDeletion else { continue }
      let isDenied = change.table.references.contains {
        $0.rule == .deny && editor.model.tables[$0.table].role == .links
      }
      if isDenied { lists = [:] }
    }
  }
}
