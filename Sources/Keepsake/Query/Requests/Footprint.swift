/// The data that conditions and values read, and how each row is reached from the one under test.
struct Footprint: Sendable {
  /// The rows that one chain of relationships leads to.
  struct Place: Sendable {
    enum Step: Sendable, Equatable {
      /// This column of the row before holds the row's ID.
      case link(from: TableSchema, column: Int)

      /// This column of the row holds the ID of the row before.
      case member(column: Int)
    }

    let table: TableSchema

    /// The index of the place that it is reached from, or nil for the row under test.
    let before: Int?

    let step: Step
    var columns = ColumnSet()
  }

  /// A longer chain of conditions has to be written in SQL as nested groups, so counts as deeper.
  static let longestChain = 32

  /// The columns read from the row under test.
  private(set) var ownColumns = ColumnSet()

  /// The other rows that are read, if only for their existence. Each comes after the one before it.
  private(set) var places: [Place] = []

  /// The outermost members of which an aggregate is taken.
  private(set) var aggregated: [Members] = []

  /// The deepest nesting of conditions and calculations.
  private(set) var depth = 0

  /// The number of comparisons, calculations and constants.
  private(set) var size = 0

  /// Whether some rows make a calculation or a sum throw.
  private(set) var canFail = false

  /// The places of the enclosing `Members`, outermost first.
  private var scopes: [Int] = []

  init(_ condition: Condition = .always, _ operands: [Operand] = []) {
    add(condition, depth: 0)
    for operand in operands { add(operand, depth: 0) }
  }

  init(_ request: FetchRequest, _ values: [Operand] = []) {
    self.init(request.filter, request.order.map(\.operand) + values)
  }

  /// The number of different chains of links that are followed.
  var linkCount: Int { places.count { if case .link = $0.step { true } else { false } } }

  private mutating func add(_ condition: Condition, depth: Int) {
    self.depth = max(self.depth, depth)
    size += 1
    switch condition {
    case .all(let parts), .any(let parts):
      for part in parts { add(part, depth: depth + (parts.count > Self.longestChain ? 3 : 1)) }
    case .not(let part): add(part, depth: depth + 1)
    case .compare(let a, _, let b), .test(_, let a, let b):
      add(a, depth: depth)
      add(b, depth: depth)
    case .isIn(let operand, _): add(operand, depth: depth)
    case .exists(let members): add(members, .constant(.null), depth: depth)
    }
  }

  private mutating func add(_ operand: Operand, depth: Int) {
    self.depth = max(self.depth, depth)
    switch operand {
    case .constant: size += 1
    case .column(let path): _ = add(path)
    case .aggregate(let aggregate, let members):
      canFail = canFail || aggregate.isSum
      if scopes.isEmpty { aggregated.append(members) }
      add(members, aggregate.operand, depth: depth + (aggregate == .rowCount ? 0 : 2))
    case .truth(let condition): add(condition, depth: depth + 1)
    case .calculation(let calculation):
      size += 1
      canFail = canFail || calculation.canFail
      for argument in calculation.arguments { add(argument, depth: depth + 2) }
    }
  }

  private mutating func add(_ members: Members, _ value: Operand, depth: Int) {
    let owner = add(members.owner)
    // Each subquery has joins of its own, so its place is not shared.
    places.append(Place(table: members.table, before: owner, step: .member(column: members.column)))
    note(members.column, at: places.count - 1)
    scopes.append(places.count - 1)
    // A subquery takes about as much of a SQL parser's stack as four levels of parentheses.
    add(members.filter, depth: depth + 4)
    add(value, depth: depth + 4)
    scopes.removeLast()
  }

  /// Returns the place where the path ends.
  private mutating func add(_ path: ColumnPath) -> Int? {
    var place = path.scope == 0 ? nil : scopes[path.scope - 1]
    for (index, (column, table)) in path.links.enumerated() {
      note(column, at: place)
      let step = Place.Step.link(
        from: index == 0 ? path.start : path.links[index - 1].destination, column: column)
      let known = places.lastIndex { $0.before == place && $0.step == step }
      if known == nil { places.append(Place(table: table, before: place, step: step)) }
      place = known ?? places.count - 1
    }
    if let column = path.column { note(column, at: place) }
    return place
  }

  private mutating func note(_ column: Int, at place: Int?) {
    if let place { places[place].columns.insert(column) } else { ownColumns.insert(column) }
  }
}
