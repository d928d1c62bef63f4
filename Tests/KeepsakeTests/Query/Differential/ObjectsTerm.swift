import Keepsake

/// A query for objects, written twice: for a store, and as plain Swift over an array.
struct ObjectsTerm<Side: SpecimenSide> {
  private(set) var query = Specimen<Side>.all
  let graph: PlainGraph

  /// The object under test, as the only scope.
  let scopes: [QuerySubject]

  private var tests: [QueryTerm<Bool>] = []
  private var order = PlainOrder<PlainSpecimen>()
  private var endsDescending = false
  private var start: PlainSpecimen?
  private var window = PlainWindow()

  init(in graph: PlainGraph) {
    self.graph = graph
    var scopes: [QuerySubject] = []
    _ = query.filter { path in
      scopes = [QuerySubject(path, in: graph)]
      return true
    }
    self.scopes = scopes
  }

  /// The objects that the query must give now.
  var objects: [PlainSpecimen] {
    var objects = graph.world[Side.self].filter { object in
      object.id == start?.id || tests.allSatisfy { $0.holds([object]) }
    }
    objects = order.sorted(endsDescending ? objects.reversed() : objects)
    if let start { objects = Array(objects.drop { $0.id != start.id }.dropFirst()) }
    return window.apply(to: objects)
  }

  mutating func filter(_ test: QueryTerm<Bool>) {
    query = query.filter { _ in test.query }
    tests.append(test)
  }

  mutating func sort(by key: some OrderedTerm, _ direction: SortDirection, nils: NilPlacement?) {
    query = query.sorted(by: { _ in key.query }, direction, nils: nils)
    order.add(direction, nils: nils) { key.plain([$0]) }
    endsDescending = direction == .descending
  }

  /// - Parameter object: It need not pass the filter.
  mutating func start(after object: PlainSpecimen) {
    query = query.after(ObjectID(number: object.id))
    start = object
  }

  mutating func narrow(to window: PlainWindow) {
    self.window = window
    query = query.offset(window.offset)
    if let limit = window.limit { query = query.limit(limit) }
  }
}

/// An offset and a limit.
struct PlainWindow {
  var offset = 0
  var limit: Int?

  func apply<Element>(to elements: [Element]) -> [Element] {
    Array(elements.dropFirst(offset).prefix(limit ?? .max))
  }
}

/// Sort keys, of which the first counts most. What they leave tied stays as it was.
struct PlainOrder<Element> {
  private var sorts: [([Element]) -> [Element]] = []

  mutating func add<Value: Comparable>(
    _ direction: SortDirection = .ascending, nils: NilPlacement? = nil,
    key: @escaping (Element) -> Value?
  ) {
    let isNilFirst = nils.map { $0 == .first } ?? (direction == .ascending)
    func precedes(_ a: Value?, _ b: Value?) -> Bool {
      guard let a, let b else { return isNilFirst ? b != nil : a != nil }
      return direction == .ascending ? a < b : b < a
    }
    sorts.append { elements in
      let keys = elements.map(key)
      return keys.indices.sorted { precedes(keys[$0], keys[$1]) }.map { elements[$0] }
    }
  }

  func sorted(_ elements: [Element]) -> [Element] { sorts.reversed().reduce(elements) { $1($0) } }
}

extension RandomQueries {
  var direction: SortDirection { pick([.ascending, .descending]) }
  var nilPlacement: NilPlacement? { pick([nil, nil, .first, .last]) }

  /// A window over about so many elements.
  func window(over count: Int) -> PlainWindow {
    PlainWindow(
      offset: pick([0, 0, 0, 1, 3, roll(count + 1)]), limit: pick([nil, nil, nil, 1, 2, 5]))
  }

  /// A query with a random filter and order.
  func sortedObjects<Side>(_ side: Side.Type) -> ObjectsTerm<Side> {
    var term = ObjectsTerm<Side>(in: graph)
    for _ in 0..<pick([0, 1, 1, 1, 2]) {
      term.filter(condition(term.scopes, depth: pick(staysNear ? [0, 1] : [0, 0, 1, 1, 2, 4, 8])))
    }
    for _ in 0..<pick([0, 1, 1, 2, 3]) {
      let key = value(term.scopes, depth: pick([0, 0, 0, 1, 1, 2]))
      term.sort(by: key, direction, nils: nilPlacement)
    }
    return term
  }

  /// A query that may also have a window and, if allowed, an object to start after.
  func objects<Side>(_ side: Side.Type, mayStartLate: Bool = true) -> ObjectsTerm<Side> {
    var term = sortedObjects(side)
    if mayStartLate, roll(4) == 0, let start = pickOrNil(graph.world[side]) {
      term.start(after: start)
    }
    if roll(3) > 0 { term.narrow(to: window(over: graph.world[side].count / 2)) }
    return term
  }
}
