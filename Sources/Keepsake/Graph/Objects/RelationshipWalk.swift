/// The members that one operation has loaded for an unordered one-to-many relationship.
///
/// Code that has followed a relationship from many objects in turn is likely to go on with those that
/// were fetched after them. Their members are then read ahead, with one query for ever more owners.
final class RelationshipWalk {
  fileprivate let owners: TableSchema
  fileprivate let relationship: Int
  private let members: TableSchema
  private let column: Int
  /// A `[Managed]` by the ID of its owner, as of the graph's `linkEpoch`.
  private var lists: [Int64: Any] = [:]
  private var epoch = 0
  private var memberCount = 0
  /// The places, in the order of fetching, of the last owners that were visited with none left out.
  private var streak = 0..<0
  /// The owners whose members are to be prefetched when the relationship is next followed.
  private var expected: [Int64] = []

  /// False once reading ahead has proved to be in vain.
  private var readsAhead = true

  /// The length of the streak from which to read ahead.
  private static let warmUp = 32

  fileprivate init(owners: TableSchema, relationship: Int, members: TableSchema, column: Int) {
    (self.owners, self.relationship, self.members, self.column) = (
      owners, relationship, members, column
    )
  }

  /// Has the members of these owners loaded together.
  func expect(_ owners: [Int64]) { expected += owners }

  func members<T>(
    of owner: Int64, in graph: ObjectGraph, load: (FetchRequest) throws -> [Managed<T>]
  ) throws -> [Managed<T>] {
    if epoch != graph.linkEpoch {
      readsAhead = readsAhead && streak.count <= Self.warmUp
      (lists, memberCount, streak, epoch) = ([:], 0, 0..<0, graph.linkEpoch)
    }
    let toCome = graph.registry.ids(from: owner, in: owners)
    let place = toCome.startIndex
    if !streak.contains(place) {
      streak = (place == streak.upperBound ? streak.lowerBound : place)..<place + 1
    }
    graph.hasLoadedRelationships = true
    do {
      if !expected.isEmpty {
        try loadTogether(
          Set(exchange(&expected, with: [])), from: graph.source(), atMost: nil, load)
      }
      if readsAhead, streak.count > Self.warmUp, lists[owner] == nil, try graph.readsDirectly {
        // One of these owners may have far more members than all so far.
        let (ids, most) = (toCome.prefix(streak.count * 3), 8 * memberCount + 1_024)
        readsAhead = try loadTogether(ids, from: graph.source(), atMost: most, load)
      }
    } catch let error as CancellationError {
      throw error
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

  /// Loads the members of different owners, or returns false if there are more than `most`.
  @discardableResult
  private func loadTogether<T>(
    _ wanted: some Collection<Int64>, from source: any RowSource, atMost most: Int?,
    _ load: (FetchRequest) throws -> [Managed<T>]
  ) throws -> Bool {
    let ids = wanted.filter { lists[$0] == nil }.sorted()
    let requests = try conditions(for: ids, in: source).map {
      FetchRequest(members, where: $0, order: [SortKey(operand: members.operand(column))])
    }
    if var room = most {
      for request in requests {
        room -= try source.count(FetchRequest(members, where: request.filter, limit: room + 1))
        if room < 0 { return false }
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
    return true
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
