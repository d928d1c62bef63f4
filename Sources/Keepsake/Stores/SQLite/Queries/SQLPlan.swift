/// The choices that SQLite makes badly or not at all, because it does not know how many rows have
/// a given value. They are made by counting those rows, no further than is needed to decide.
struct SQLPlan {
  /// How to find rows when one index serves the filter, and another the order.
  enum Route: Hashable {
    case any

    /// Find the rows that match, and sort them.
    case filterFirst

    /// Go through the index with this number until the window is full.
    case inOrder(index: Int)
  }

  /// What a plan is made from.
  protocol Source {
    func count(_ request: FetchRequest) throws -> Int

    /// Nil for a table that is too small to have been analysed.
    func estimatedRows(of table: TableSchema) throws -> Int?
  }

  let index: IndexPlan

  /// Whether the filter reads other rows than the one under test.
  let filterReachesOut: Bool

  private(set) var route: Route

  /// The members of which so few match that they are found once, for all owners together, and not for
  /// each in turn.
  private(set) var listed: [Members] = []

  /// Creates the plan that takes a given route, and lists no members.
  init(for request: FetchRequest, route: Route) {
    index = IndexPlan(request)
    filterReachesOut = !Footprint(request.filter).places.isEmpty
    self.route = route
  }

  /// The choice of a route that a request leaves open, whatever its values are.
  struct Fork {
    private let filterIndex: [Int]
    private let orderIndex: Int

    /// With a join there may be a better start than either index, and only SQLite can tell.
    private let hasJoin: Bool

    init?(_ request: FetchRequest, _ choices: SQLPlan) {
      let plan = choices.index
      guard !request.order.isEmpty, plan.isNarrowed, !plan.givesOrder, !plan.isUnique,
        let filterIndex = plan.index,
        let first = request.order[0].comparedOperand.ownPath?.column,
        let orderIndex = request.table.indexes.firstIndex(where: {
          $0[0] == first && !request.table.isRedundant($0)
        }), orderIndex != filterIndex
      else { return nil }
      self.filterIndex = request.table.indexes[filterIndex]
      self.orderIndex = orderIndex
      hasJoin = choices.filterReachesOut
    }

    func route(for request: FetchRequest, _ source: some Source) throws -> Route {
      guard let rows = try source.estimatedRows(of: request.table) else { return .any }
      let most = SQLPlan.breakEven(among: rows, wanted: request.end) / (request.end == nil ? 4 : 1)
      let run = FetchRequest(
        request.table, where: request.conditions(on: filterIndex), limit: most)
      if try source.count(run) < most { return .filterFirst }
      return request.end != nil && !hasJoin ? .inOrder(index: orderIndex) : .any
    }
  }

  /// The number of matches at which sorting them all costs as much as searching in order for those that
  /// are wanted.
  private static func breakEven(among rows: Int, wanted: Int?) -> Int {
    wanted.map { min(Int((Double($0) * Double(rows)).squareRoot()), rows) } ?? rows
  }
}

extension SQLPlan {
  init(for request: FetchRequest, computing values: [Operand] = [], _ source: some Source) throws {
    self.init(for: request, route: .any)
    for case .exists(let members) in request.filter.conjuncts
    where try shouldList(members, for: request, source) {
      listed.append(members)
    }
    guard listed.isEmpty else { return }
    if let fork = Fork(request, self) { route = try fork.route(for: request, source) }
    guard !index.isNarrowed, request.limit == nil || !index.givesOrder else { return }
    // These are worked out for every row, or for every one that passes the filter.
    let forAll = request.order.map(\.operand) + (request.limit == nil ? values : [])
    for members in Footprint(request.filter, forAll).aggregated
    where try !listed.contains(members) && Self.shouldGroup(members, source) {
      listed.append(members)
    }
  }

  private static func shouldGroup(_ members: Members, _ source: some Source) throws -> Bool {
    guard var matching = members.searchableRequest,
      let rows = try source.estimatedRows(of: members.table)
    else { return false }
    // An index that has the link too leads straight to the matches of each owner.
    let tested = Footprint(matching.filter).ownColumns
    guard
      !members.table.indexes.contains(where: {
        $0.contains(members.column) && $0.contains(where: tested.contains)
      })
    else { return false }
    matching.limit = rows / 8
    return try source.count(matching) < rows / 8
  }

  private func shouldList(_ members: Members, for request: FetchRequest, _ source: some Source)
    throws -> Bool
  {
    guard !index.isUnique, var matching = members.searchableRequest,
      var rows = try source.estimatedRows(of: request.table)
    else { return false }
    if index.isNarrowed {
      // Both sides are counted a little further each time, until one of them turns out to be the fewer.
      let own = request.conditions(on: index.index.map { request.table.indexes[$0] } ?? [])
      var most = 256
      while most < Self.breakEven(among: rows, wanted: request.end) {
        let found = try source.count(FetchRequest(request.table, where: own, limit: most))
        if found < most { rows = found }
        matching.limit = found
        if try source.count(matching) < found { return true }
        most *= 8
      }
    }
    let most = Self.breakEven(among: rows, wanted: request.end)
    matching.limit = most
    return try source.count(matching) < most
  }
}

extension Members {
  /// The request for the matching members of all owners, if SQLite can go straight to those.
  var searchableRequest: FetchRequest? {
    guard let filter = detachedFilter, !Footprint(filter).canFail else { return nil }
    let request = FetchRequest(table, where: filter)
    // A table of links has an index for each side, and its first condition only says that they are there.
    let isSearchable =
      table.role == .links
      ? filter.conjuncts.count > 1
      : IndexPlan(request).isNarrowed || filter.conjuncts.contains(where: \.isSearchableThroughLink)
    return isSearchable ? request : nil
  }
}

extension FetchRequest {
  /// The conditions that an index on these columns can answer by itself.
  fileprivate func conditions(on index: [Int]) -> Condition {
    .all(
      filter.conjuncts.filter { condition in
        switch condition {
        case .compare(let operand, _, .constant), .isIn(let operand, _):
          operand.ownPath.map { $0.column.map(index.contains) ?? true } == true
        default: false
        }
      })
  }
}

extension Condition {
  /// Whether this compares an indexed column of a linked row, so that a search can start from there.
  fileprivate var isSearchableThroughLink: Bool {
    switch self {
    case .compare(.column(let path), _, .constant(let value)) where !value.isNull: path.isIndexed
    case .isIn(.column(let path), _): path.isIndexed
    default: false
    }
  }
}

extension ColumnPath {
  fileprivate var isIndexed: Bool { table.indexes.contains { $0[0] == column } }
}
