import Keepsake

/// Something to ask of a context, and the answer that plain Swift gives at any time.
struct Question {
  /// One value of an answer, of any type.
  struct Cell: Hashable, Sendable, CustomStringConvertible {
    private let value: (any Hashable & Sendable)?

    init(_ value: (some Hashable & Sendable)?) { self.value = value }

    var description: String { value.map { "\($0)" } ?? "nil" }
    private var erased: AnyHashable? { value.map { AnyHashable($0) } }

    static func == (lhs: Cell, rhs: Cell) -> Bool { lhs.erased == rhs.erased }
    func hash(into hasher: inout Hasher) { hasher.combine(erased) }
  }

  let kind: String
  let ask: @Sendable (ObjectGraph) throws -> [[Cell]]
  let expected: () -> [[Cell]]
}

extension ObjectsTerm {
  fileprivate typealias Cell = Question.Cell

  var fetching: Question {
    Question(kind: "fetch") { [query] graph in
      try graph.snapshots(query).map { [Cell(PlainSpecimen($0))] }
    } expected: {
      objects.map { [Cell($0)] }
    }
  }

  var counting: Question {
    Question(kind: "count") { [query] graph in
      [[Cell(try graph.count(query))]]
    } expected: {
      [[Cell(objects.count)]]
    }
  }

  /// Reads the whole result in pages, each after the last object of the one before.
  func paging(size: Int, byID: Bool) -> Question {
    let most = graph.world[Side.self].count
    return Question(kind: "pages") { [query] graph in
      var found = try graph.snapshots(query.limit(size))
      while let last = found.last, found.count <= most {
        let rest = byID ? query.after(last.objectID) : query.after(last)
        let page = try graph.snapshots(rest.limit(size))
        if page.isEmpty { break }
        found += page
      }
      return found.map { [Cell($0.objectID.number)] }
    } expected: {
      objects.map { [Cell($0.id)] }
    }
  }

  func selecting(_ a: some OrderedTerm, _ b: some OrderedTerm, _ test: QueryTerm<Bool>) -> Question
  {
    let values = query.select { _ in (a.query, b.query, test.query) }
    return Question(kind: "select") { graph in
      try graph.fetch(values).map { [Cell($0.0), Cell($0.1), Cell($0.2)] }
    } expected: {
      objects.map { [Cell(a.plain([$0])), Cell(b.plain([$0])), Cell(test.plain([$0]))] }
    }
  }

  func annotating(_ a: some OrderedTerm, _ b: some OrderedTerm) -> Question {
    let rows = query.annotated { _ in (a.query, b.query) }
    return Question(kind: "annotated") { graph in
      try graph.fetch(rows).map {
        [Cell(PlainSpecimen($0.snapshot)), Cell($0.values.0), Cell($0.values.1)]
      }
    } expected: {
      objects.map { [Cell($0), Cell(a.plain([$0])), Cell(b.plain([$0]))] }
    }
  }

  func distinct<Term: OrderedTerm>(_ term: Term) -> Question {
    let values: ValueQuery<[Term.Value?]> = query.distinct { _ in term.query }
    var order = PlainOrder<Term.Value?>()
    order.add { $0 }
    return Question(kind: "distinct") { graph in
      try graph.fetch(values).map { [Cell($0)] }
    } expected: {
      order.sorted(Array(Set(objects.map { term.plain([$0]) }))).map { [Cell($0)] }
    }
  }

  /// The objects of a group. In plain Swift, its terms are worked out for the group that is current.
  final class Group {
    var current: [PlainSpecimen] = []

    func members(in graph: PlainGraph) -> any SpecimenMembers {
      var found: [QueryMembers<Specimen<Side>>] = []
      _ = Specimen<Side>.all.aggregates { members in
        found.append(members)
        return members.count
      }
      return MembersTerm(query: found[0], graph: graph) { _ in self.current }
    }

    func value<Value>(_ plain: ([PlainSpecimen]) -> Value?, of objects: [PlainSpecimen]) -> Value? {
      current = objects
      return plain([])
    }
  }

  func aggregating(_ a: some OrderedTerm, _ b: some OrderedTerm, of group: Group) -> Question {
    let both = query.aggregates { _ in (a.query, b.query) }
    // A lone minimum or maximum takes a way of its own.
    let lone = query.aggregates { _ in a.query }
    return Question(kind: "aggregates") { graph in
      let values = try graph.fetch(both)
      return [[Cell(values.0), Cell(values.1), Cell(try graph.fetch(lone))]]
    } expected: {
      let objects = objects
      let first = Cell(group.value(a.plain, of: objects))
      return [[first, Cell(group.value(b.plain, of: objects)), first]]
    }
  }

  /// Groups by one key or two, and filters, sorts and limits the groups at random.
  func grouping<First: OrderedTerm, Second: OrderedTerm>(
    by first: First, _ second: Second?, _ a: some OrderedTerm, _ b: some OrderedTerm,
    of group: Group, _ random: RandomQueries
  ) -> Question {
    let members = group.members(in: graph)
    let count = random.filtered(members, [], depth: 1).count
    let sum = members.sum([]) { random.integer($0, depth: 0) }
    let test = random.roll(2) == 0 ? nil : random.compare(count, sum, [0, 1, 2, 3])
    let sort = random.roll(2) == 0 ? nil : (random.direction, random.nilPlacement)
    let keyDirection = random.direction
    let window = random.window(over: 4)

    var order = PlainOrder<[PlainSpecimen]>()
    if let sort { order.add(sort.0, nils: sort.1) { group.value(a.plain, of: $0) } }
    order.add(keyDirection) { first.plain([$0[0]]) }
    order.add(keyDirection) { second?.plain([$0[0]]) }
    func key(_ object: PlainSpecimen) -> [Cell] {
      [Cell(first.plain([object]))] + (second.map { [Cell($0.plain([object]))] } ?? [])
    }
    func question<Key>(
      _ groups: GroupedQuery<Specimen<Side>, Key>, _ cells: @escaping @Sendable (Key) -> [Cell]
    ) -> Question {
      var groups = groups.sortedByKey(keyDirection).offset(window.offset)
      if let test { groups = groups.filter { _ in test.query } }
      if let sort { groups = groups.sorted(by: { _ in a.query }, sort.0, nils: sort.1) }
      if let limit = window.limit { groups = groups.limit(limit) }
      let rows = groups.select { _ in (a.query, b.query) }
      return Question(kind: "groups") { graph in
        try graph.fetch(rows).map { cells($0.key) + [Cell($0.values.0), Cell($0.values.1)] }
      } expected: {
        let kept = Dictionary(grouping: objects, by: key).values.filter { objects in
          test.map { group.value($0.plain, of: objects) == true } ?? true
        }
        return window.apply(to: order.sorted(kept)).map {
          key($0[0]) + [Cell(group.value(a.plain, of: $0)), Cell(group.value(b.plain, of: $0))]
        }
      }
    }
    guard let second else { return question(query.grouped { _ in first.query }) { [Cell($0)] } }
    return question(query.grouped { _ in (first.query, second.query) }) {
      [Cell($0.0), Cell($0.1)]
    }
  }
}

extension RandomQueries {
  /// A question about the values of some objects.
  func question<Side>(about term: ObjectsTerm<Side>) -> Question {
    func value() -> any OrderedTerm { self.value(term.scopes, depth: pick([0, 1, 1, 2])) }
    let group = ObjectsTerm<Side>.Group()
    func aggregate() -> any OrderedTerm {
      self.aggregate(of: filtered(group.members(in: graph), [], depth: 1), [], depth: roll(2))
    }
    switch roll(8) {
    case 0: return term.selecting(value(), value(), condition(term.scopes, depth: 1))
    case 1: return term.annotating(value(), value())
    case 2: return term.distinct(value())
    case 3, 4: return term.aggregating(aggregate(), aggregate(), of: group)
    case 5, 6:
      func grouping(_ second: some OrderedTerm) -> Question {
        term.grouping(
          by: value(), roll(2) == 0 ? second : nil, aggregate(), aggregate(), of: group, self)
      }
      return grouping(value())
    default: return term.counting
    }
  }
}
