/// The run of an index that holds every row a request can match.
struct IndexPlan {
  /// The index's number in its table, or nil to go by ID.
  var index: Int? { choice.index }
  /// Whether the runs, read forwards or backwards, are in the request's order.
  var givesOrder: Bool { choice.givesOrder && alternatives.isEmpty }
  /// Whether each run holds at most one row.
  var isUnique: Bool { choice.isUnique }
  /// The values that the leading columns may have. Each entry gives one run.
  var prefixes: [[StoredValue]] {
    var prefixes: [[StoredValue]] = [[]]
    for fact in fixed {
      if fact.valueCount == 1, let value = fact.value ?? fact.values?.first {
        for run in prefixes.indices { prefixes[run].append(value) }
      } else {
        var values = Array(fact.values ?? [])
        if choice.givesOrder { values.sort { $0.compare($1) < 0 } }
        prefixes = values.map { prefixes[0] + [$0] }
      }
    }
    return prefixes
  }

  /// What is known of each of those columns.
  private var fixed: [Fact] = []
  /// The ends of the next column, or of the ID after the last. They may let in too much.
  private(set) var lower: StoredValue?
  private(set) var upper: StoredValue?
  /// If no one run will do, a plan for each side of an "or". Their runs then stand in for this one's, and
  /// may overlap.
  private(set) var alternatives: [IndexPlan] = []
  private var choice: Choice

  /// Whether there is one run that is in the request's order, whatever alternatives there are.
  var hasOneOrderedRun: Bool { choice.givesOrder && fixed.allSatisfy { $0.valueCount ?? 0 <= 1 } }

  /// Whether the run is less than the whole table.
  var isNarrowed: Bool { choice.fixedCount > 0 || lower != nil || upper != nil }

  /// Chooses the best plan among the table's indexes and its IDs.
  ///
  /// - Parameters:
  ///   - request: The request.
  ///   - usingIndexes: Whether there is more to choose from than the IDs.
  ///   - isPending: Whether the rows are unsaved, and so may hold values such as NaN.
  init(_ request: FetchRequest, usingIndexes: Bool = true, isPending: Bool = false) {
    var request = request
    if !isPending { request.filter = request.filter.forStoredRows }
    self.init(oneRunFor: request, usingIndexes: usingIndexes)
    guard usingIndexes, !isNarrowed else { return }
    alternatives = Self.alternatives(
      for: request, mayStopEarly: givesOrder && request.limit != nil)
  }

  private init(oneRunFor request: FetchRequest, usingIndexes: Bool) {
    var facts: [Fact] = []
    Fact.collect(from: request.filter, into: &facts)
    choice = Choice(index: nil, columns: [], facts, request)
    if usingIndexes && choice.fixedCount == 0 {
      for (index, columns) in request.table.indexes.enumerated()
      where !request.order.isEmpty || facts.contains(where: { $0.column == columns[0] }) {
        let other = Choice(index: index, columns: columns, facts, request)
        if other.score > choice.score { choice = other }
      }
    }
    let columns = index.map { request.table.indexes[$0] } ?? []
    for place in 0...min(choice.fixedCount, columns.count) {
      guard let known = facts.place(of: columns.column(at: place)) else { continue }
      let fact = facts[known]
      if place == choice.fixedCount {
        lower = fact.lower
        upper = fact.upper
      } else {
        fixed.append(fact)
      }
    }
  }

  /// - Parameter mayStopEarly: Whether going in order until a limit is filled is an option. Only runs that
  ///   are certain to be short are better than that.
  private static func alternatives(for request: FetchRequest, mayStopEarly: Bool)
    -> [IndexPlan]
  {
    for case .any(let parts) in request.filter.conjuncts {
      var plans: [IndexPlan] = []
      for part in parts {
        let plan = IndexPlan(
          oneRunFor: FetchRequest(request.table, where: part), usingIndexes: true)
        let isShort = plan.isUnique || (plan.index == nil && plan.choice.fixedCount > 0)
        guard mayStopEarly ? isShort : plan.isNarrowed else { break }
        plans.append(plan)
      }
      if plans.count == parts.count { return plans }
    }
    return []
  }

  /// How well an index suits a request. Working it out allocates nothing.
  private struct Choice {
    let index: Int?
    /// The number of leading columns, with the ID as the last, whose values are known.
    private(set) var fixedCount = 0
    private(set) var givesOrder = false
    private(set) var isUnique = false
    private(set) var score = 0

    init(index: Int?, columns: [Int], _ facts: [Fact], _ request: FetchRequest) {
      self.index = index
      var runCount = 1
      var hasNull = false
      var singleCount = 0
      while fixedCount <= columns.count, let known = facts.place(of: columns.column(at: fixedCount))
      {
        guard let count = facts[known].valueCount, count == 1 || runCount == 1 else {
          score += (facts[known].lower == nil ? 0 : 2) + (facts[known].upper == nil ? 0 : 2)
          break
        }
        runCount *= count
        hasNull = hasNull || facts[known].value?.isNull == true
        score += count == 1 ? 8 : 6
        fixedCount += 1
        if runCount <= 1 { singleCount = fixedCount }
      }
      givesOrder = Self.isInOrder(columns, after: singleCount, for: request)
      isUnique =
        index != nil && runCount > 0 && fixedCount == columns.count && !hasNull
        && request.table.uniqueKeys.contains(columns)
      score += (givesOrder ? 1 : 0) + (isUnique ? 100 : 0)
    }

    /// Whether the sort keys, and then the ID, start with the columns after those that have one value.
    private static func isInOrder(
      _ columns: [Int], after fixedCount: Int, for request: FetchRequest
    ) -> Bool {
      var next = fixedCount
      for key in request.order {
        guard let path = key.operand.ownPath else { return false }
        if (0..<fixedCount).contains(where: { columns.column(at: $0) == path.column }) { continue }
        guard !key.isNatural, !key.isNullGreatest, key.isDescending == request.isDescending,
          next > columns.count || columns.column(at: next) == path.column
        else { return false }
        next += 1
      }
      return next >= columns.count
    }
  }
}

/// What the conjuncts of a filter say about one column of the row, or for nil about its ID.
private struct Fact {
  let column: Int?
  /// The one value that it can have or, failing that, the fewest that it is among.
  var value: StoredValue?
  var values: Set<StoredValue>?
  var lower: StoredValue?
  var upper: StoredValue?

  var valueCount: Int? { value == nil ? values?.count : 1 }

  static func collect(from condition: Condition, into facts: inout [Fact]) {
    func place(_ operand: Operand) -> Int? {
      guard let path = operand.ownPath else { return nil }
      if let known = facts.place(of: path.column) { return known }
      facts.append(Fact(column: path.column))
      return facts.count - 1
    }
    switch condition {
    case .all(let parts): for part in parts { collect(from: part, into: &facts) }
    case .isIn(let operand, let set):
      guard let place = place(operand), set.count < facts[place].valueCount ?? .max else { return }
      (facts[place].value, facts[place].values) = (nil, set)
    case .compare(let operand, let comparison, .constant(let value)):
      if let place = place(operand) { facts[place].narrow(comparison, value) }
    default: break
    }
  }

  private mutating func narrow(_ comparison: Comparison, _ bound: StoredValue) {
    switch comparison {
    case .equal: if valueCount ?? .max > 1 { value = bound }
    case .less, .lessOrEqual: if upper.map({ bound.compare($0) < 0 }) ?? true { upper = bound }
    case .greater, .greaterOrEqual:
      if lower.map({ bound.compare($0) > 0 }) ?? true { lower = bound }
    }
  }
}

extension [Fact] {
  fileprivate func place(of column: Int?) -> Int? { indices.first { self[$0].column == column } }
}

extension [Int] {
  /// A column of an index, or nil for the ID, which follows the last.
  fileprivate func column(at place: Int) -> Int? { place < count ? self[place] : nil }
}
