/// The members that one operation has loaded for an unordered one-to-many relationship.
///
/// Code that has followed a relationship from many objects is likely to go on with those that were
/// fetched after them. Their members are then read ahead, with one query for ever more owners.
final class RelationshipWalk {
  fileprivate let owners: TableSchema
  fileprivate let relationship: Int
  private let members: TableSchema
  private let column: Int
  /// A `[Managed]` by the ID of its owner, as of the graph's `linkEpoch`.
  private var lists: [Int64: Any] = [:]
  private var epoch = 0
  private var memberCount = 0
  private var visitCount = 0
  /// What is to be prefetched when the relationship is next followed.
  private var expected: [(owners: [Int64], chain: [Int])] = []
  /// False once reading ahead has proved to be in vain.
  private var readsAhead = true

  /// The number of owners whose members are loaded one by one.
  private static let warmUp = 32

  fileprivate init(owners: TableSchema, relationship: Int, members: TableSchema, column: Int) {
    (self.owners, self.relationship, self.members, self.column) = (
      owners, relationship, members, column
    )
  }

  /// Has the members of these owners loaded together, and a chain of relationships from them.
  func expect(_ owners: [Int64], then chain: [Int]) { expected.append((owners, chain)) }

  func members<T>(
    of owner: Int64, in graph: ObjectGraph, load: (FetchRequest) throws -> [Managed<T>]
  ) throws -> [Managed<T>] {
    if epoch != graph.linkEpoch {
      readsAhead = readsAhead && lists.count <= Self.warmUp
      (lists, memberCount, visitCount, epoch) = ([:], 0, 0, graph.linkEpoch)
    }
    visitCount += 1
    graph.hasLoadedRelationships = true
    do {
      for (ids, chain) in exchange(&expected, with: []) {
        let objects = try loadTogether(ids, from: graph.source(), atMost: nil, load)
        if !chain.isEmpty { try graph.prefetch(chain, of: objects ?? [], in: members) }
      }
      if lists[owner] == nil { try readAhead(from: owner, in: graph, load) }
    } catch {
      // The fault may lie in a row that nobody will ask for. If not, it is met again below.
      readsAhead = false
    }
    if let known = lists[owner] as? [Managed<T>] { return known }
    let objects = try load(
      FetchRequest(members, where: members.condition(column, equals: .integer(owner))))
    lists[owner] = objects
    memberCount += objects.count
    return objects
  }

  private func readAhead<T>(
    from owner: Int64, in graph: ObjectGraph, _ load: (FetchRequest) throws -> [Managed<T>]
  ) throws {
    // Owners may not be visited in the order in which they came, so what is loaded keeps pace with visits.
    let room = visitCount * 4 - lists.count
    guard readsAhead, lists.count >= Self.warmUp, room >= visitCount, try graph.readsDirectly else {
      return
    }
    let ids = graph.registry.ids(from: owner, in: owners).prefix(room).prefix { lists[$0] == nil }
    guard ids.count >= Self.warmUp else { return }
    // One of these owners may have far more members than all so far.
    let most = 8 * memberCount + 1_024
    let objects = try loadTogether(Array(ids), from: graph.source(), atMost: most, load)

    readsAhead = objects != nil
  }

  /// Returns the members that it has loaded, or nil if there would be more than `most`.
  private func loadTogether<T>(
    _ wanted: [Int64], from source: any RowSource, atMost most: Int?,
    _ load: (FetchRequest) throws -> [Managed<T>]
  ) throws -> [Managed<T>]? {
    let ids = wanted.filter { lists[$0] == nil }.sorted()
    let requests = try conditions(for: ids, in: source).map {
      FetchRequest(members, where: $0, order: [SortKey(operand: members.operand(column))])
    }
    if var room = most {
      for request in requests {
        room -= try source.count(FetchRequest(members, where: request.filter, limit: room + 1))
        if room < 0 { return nil }
      }
    }
    let objects = try requests.count == 1 ? load(requests[0]) : requests.flatMap(load)
    lists.reserveCapacity(lists.count + ids.count)
    var next = 0
    func pass(through id: Int64) -> Int {
      while next < objects.count, objects[next].storedValue(column).integer ?? id <= id {
        next += 1
      }
      return next
    }
    // Within a range, there may also be links to owners that are gone.
    for id in ids { lists[id] = Array(objects[pass(through: id - 1)..<pass(through: id)]) }

    memberCount += objects.count
    return objects
  }

  /// Conditions that choose the members of some owners, whose IDs are in order.
  private func conditions(for ids: [Int64], in source: any RowSource) throws -> [Condition] {
    guard let first = ids.first, let last = ids.last else { return [] }
    // A range is much quicker than a list.
    let between = FetchRequest(
      owners, where: owners.condition(nil, isWithin: first...last), limit: ids.count + 1)
    return try source.count(between) == ids.count
      ? [members.condition(column, isWithin: first...last)]
      : ids.chunks(of: 512).map { members.condition(column, isIn: $0) }
  }
}

extension ObjectGraph {
  /// Returns nil if the relationship is of another kind, or its members are best kept with their owners: in
  /// batches, where memory must stay flat, and for a call on the main graph that is an operation by itself.
  func walk(along relationship: Int, from table: TableSchema) -> RelationshipWalk? {
    guard !registry.holdsWeakly, !isMain || (nesting > 0 && host.settings.mergesAutomatically)
    else { return nil }
    if let known = walks.first(where: { $0.owners === table && $0.relationship == relationship }) {
      return known
    }
    let schema = table.relationships[relationship]
    guard case .foreignKey(let column, nil) = schema.storage else { return nil }
    walks.append(
      RelationshipWalk(
        owners: table, relationship: relationship, members: model.tables[schema.destination],
        column: column))
    return walks.last
  }
}
