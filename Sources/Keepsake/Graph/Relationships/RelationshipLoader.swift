/// Follows relationships for one operation, with as few queries as it can.
///
/// Members always come from ``RowEditor/forEachMember(of:_:_:)``. Reading ahead asks it for more owners
/// at once, and prefetching fills a ``RowCache`` beneath it.
final class RelationshipLoader {
  /// What is known of one relationship of one table.
  private final class Walk {
    var readAhead = ReadAhead()
    /// The owner that was last counted, if its members have not been read since.
    var counted: Int64?
    /// For how many owners in a row a count was followed by a read, as in `Array(members)`.
    var countsThatWereRead = 0
    /// The members of each owner, as of `journalCount` changes.
    var lists: [Int64: ArraySlice<AnyManaged>] = [:]
  }

  private struct Key: Hashable {
    let table: Int
    let relationship: Int
  }

  private let editor: RowEditor
  private let objects: IdentityMap
  private var cached: CachedStore?
  private var walks: [Key: Walk] = [:]
  private var journalCount: Int

  init(editor: RowEditor, objects: IdentityMap) {
    self.editor = editor
    self.objects = objects
    journalCount = editor.journal.count
  }

  /// Returns the members of a to-many relationship. The objects must have been flushed.
  func members(
    of owner: AnyManaged, in table: TableSchema, relationship number: Int,
    maker: () throws -> (Row) throws -> AnyManaged
  ) throws -> ArraySlice<AnyManaged> {
    let walk = walk(Key(table: table.number, relationship: number))
    if walk.counted == owner.rowID {
      walk.counted = nil
      walk.countsThatWereRead += 1
    }
    let place = objects.place(of: owner.rowID, in: table)
    let aheadCount = walk.readAhead.ownerCount(visiting: place ?? 0)
    if let known = walk.lists[owner.rowID] { return known }
    try adoptRows(prefetchedWith: owner)
    let make = try maker()
    func load(_ owners: [Int64], atMost most: Int) throws {
      var members: [AnyManaged] = []
      var runs: [(owner: Int64, start: Int)] = []
      var current: Int64?
      try editor.forEachMember(
        of: owners.map { Row(id: $0, values: []) }, table.relationships[number]
      ) { id, row in
        guard members.count < most else { throw ReadAhead.TooManyMembers() }
        if current != id { runs.append((id, members.count)) }
        current = id
        members.append(try make(row))
      }
      for id in owners { walk.lists[id] = [] }
      for (place, (id, start)) in runs.enumerated() {
        let run = members[start..<(place + 1 < runs.count ? runs[place + 1].start : members.count)]
        // Links come mingled, so an owner may have a run for each member. Its list grows in place.
        if walk.lists[id]?.isEmpty == false {
          walk.lists[id]?.append(contentsOf: run)
        } else {
          walk.lists[id] = run
        }
      }
      walk.readAhead.noteMembers(members.count)
    }
    do {
      if let place, aheadCount > 0 {
        let destination = table.relationships[number].destination
        let batch = ReadAhead.Batch(
          owners: objects.ids(from: place, in: table, atMost: aheadCount), start: place,
          membersStart: objects.endPlace(inTable: destination))
        if let passed = walk.readAhead.advance(to: batch) {
          for id in passed.owners { walk.lists[id] = nil }
          objects.freeUnheld(from: passed.membersStart, inTable: destination)
        }
        try load(batch.owners, atMost: walk.readAhead.rowLimit)
      }
    } catch  where !(error is CancellationError) {
      // The fault may lie with an owner that nobody will ask about. If not, it is met again below.
      walk.readAhead.isWorthwhile = false
    }
    if walk.lists[owner.rowID] == nil { try load([owner.rowID], atMost: .max) }
    return walk.lists[owner.rowID] ?? []
  }

  /// Has the store count the members, or returns nil if they are at hand or are about to be read.
  func count(
    of owner: AnyManaged, in table: TableSchema, relationship number: Int, only member: Int64?,
    limit: Int?
  ) throws -> Int? {
    try adoptRows(prefetchedWith: owner)
    let walk = walk(Key(table: table.number, relationship: number))
    guard walk.lists[owner.rowID] == nil, walk.countsThatWereRead < 3,
      let (rows, column) = table.relationships[number].ownerColumn,
      cached?.cache.rows(in: rows, where: column, equals: owner.rowID) == nil
    else { return nil }
    let count = try editor.countMembers(
      of: owner.rowID, in: table, relationship: number, only: member, limit: limit)
    if count > 0, member == nil {
      if walk.counted != nil { walk.countsThatWereRead = 0 }
      walk.counted = owner.rowID
    }
    return count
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

  /// Returns what is known of a relationship, less the lists that edits have since changed.
  private func walk(_ key: Key) -> Walk {
    for change in editor.journal[(walks.isEmpty ? editor.journal.count : journalCount)...] {
      change.forEachRelinkedOwner { walks[Key(table: $0, relationship: $2)]?.lists[$1] = nil }
      // A link that denies a deletion stays, though the object is no longer a member.
      guard change.isInsertion || change.isDeletion else { continue }
      let isDenied = change.table.references.contains {
        $0.rule == .deny && editor.model.tables[$0.table].role == .links
      }
      if isDenied { for walk in walks.values { walk.lists = [:] } }
    }
    journalCount = editor.journal.count
    if let known = walks[key] { return known }
    let walk = Walk()
    walks[key] = walk
    return walk
  }
}
