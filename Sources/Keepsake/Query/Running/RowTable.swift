/// The rows of one table in memory, with their indexes. Copies share structure.
struct RowTable: Sendable {
  let schema: TableSchema
  private(set) var rows = SortedMap<Int64, [StoredValue]>()
  /// An index is built when a query first needs it, and kept up from then on. The box is shared
  /// only by copies that have the same rows, so that one reader's work serves them all.
  private var indexes: Locked<[Int: Index]>

  private typealias Index = SortedMap<IndexKey, Void>

  /// - Parameter buildsIndexes: Whether to keep every index from the start.
  init(_ schema: TableSchema, buildsIndexes: Bool = false) {
    self.schema = schema
    let numbers = buildsIndexes ? schema.indexes.indices : 0..<0
    indexes = Locked(Dictionary(uniqueKeysWithValues: numbers.map { ($0, Index()) }))
  }

  /// Creates a table that has these rows.
  init(_ schema: TableSchema, rows: SortedMap<Int64, [StoredValue]>, buildsIndexes: Bool = true) {
    self.init(schema)
    self.rows = rows
    for number in schema.indexes.indices where buildsIndexes { _ = index(number) }
  }

  subscript(id: Int64) -> Row? { rows[id].map { Row(id: id, values: $0) } }

  /// Stores a row, or removes it for nil.
  mutating func set(_ row: Row?, for id: Int64) {
    let old = if let row { rows.set(row.values, for: id) } else { rows.remove(id) }
    if old == nil && row == nil { return }
    Locked.modifyPrivately(&indexes) { [schema] indexes in
      if indexes.isEmpty { return }
      for (number, columns) in schema.indexes.enumerated() where indexes[number] != nil {
        let oldKey = old.map { IndexKey(id, $0, columns) }
        let newKey = row.map { IndexKey(id, $0.values, columns) }
        if oldKey == newKey { continue }
        if let oldKey { indexes[number]?.remove(present: oldKey) }
        if let newKey { indexes[number]?.set((), for: newKey) }
      }
    }
  }

  /// Passes the rows that match to `body` in order, until it returns false. It ignores the offset,
  /// and may stop at the end of the window.
  func scan(
    _ request: FetchRequest, _ evaluator: Evaluator, isPending: Bool = false,
    _ body: (Row) throws -> Bool
  ) throws {
    let plan = IndexPlan(request, usingIndexes: rows.count > 8, isPending: isPending)
    var order = RowOrder(request, evaluator)
    var cancellation = CancellationPoll()
    try scan(plan, reversed: plan.givesOrder && request.isDescending) { row in
      try cancellation.check()
      guard try evaluator.holds(request.filter, for: row) else { return true }
      if plan.givesOrder { return try body(row) }
      try order.add(row)
      return true
    }
    for entry in order.sorted() where try !body(entry.row) { return }
  }

  private func scan(_ plan: IndexPlan, reversed: Bool, _ body: (Row) throws -> Bool) throws {
    guard plan.alternatives.isEmpty else {
      var seen = Set<Int64>()
      var goesOn = true
      for part in plan.alternatives where goesOn {
        try scan(part, reversed: false) { row in
          if seen.insert(row.id).inserted { goesOn = try body(row) }
          return goesOn
        }
      }
      return
    }
    let index = plan.index.map(index)
    let prefixes = plan.prefixes
    for prefix in reversed ? prefixes.reversed() : prefixes {
      func position(_ value: (Int) -> StoredValue) -> Int {
        for place in prefix.indices {
          let order = value(place).compare(prefix[place])
          if order != 0 { return order }
        }
        if let lower = plan.lower, value(prefix.count).compare(lower) < 0 { return -1 }
        if let upper = plan.upper, value(prefix.count).compare(upper) > 0 { return 1 }
        return 0
      }
      func keyPosition(_ key: IndexKey) -> Int { position { key[$0] } }
      func idPosition(_ id: Int64) -> Int { position { _ in .integer(id) } }
      let reachedEnd =
        if let index {
          try index.scan(reversed: reversed, position: keyPosition) { key, _ in
            try self[key.id].map(body) ?? true
          }
        } else {
          try rows.scan(reversed: reversed, position: idPosition) {
            try body(Row(id: $0, values: $1))
          }
        }
      if !reachedEnd { return }
    }
  }

  private func index(_ number: Int) -> Index {
    indexes.withLock { indexes in
      if let index = indexes[number] { return index }
      var index = Index()
      rows.visit { index.set((), for: IndexKey($0, $1, schema.indexes[number])) }
      indexes[number] = index
      return index
    }
  }
}

/// A row's normalized values in the columns of an index, and then its ID.
private struct IndexKey: Comparable {
  /// Apart from the rest, so that an index on one column allocates nothing for a key.
  private let first: StoredValue
  private let rest: [StoredValue]
  let id: Int64

  init(_ id: Int64, _ values: [StoredValue], _ columns: [Int]) {
    self.id = id
    first = values[columns[0]].normalized
    rest = columns.count == 1 ? [] : columns.dropFirst().map { values[$0].normalized }
  }

  subscript(place: Int) -> StoredValue {
    place == 0 ? first : place <= rest.count ? rest[place - 1] : .integer(id)
  }

  private func compare(_ other: IndexKey) -> Int {
    var result = first.compare(other.first)
    for place in rest.indices where result == 0 { result = rest[place].compare(other.rest[place]) }
    return result == 0 ? order(id, other.id) : result
  }

  static func < (lhs: Self, rhs: Self) -> Bool { lhs.compare(rhs) < 0 }
  static func == (lhs: Self, rhs: Self) -> Bool { lhs.id == rhs.id && lhs.compare(rhs) == 0 }
}
