/// Works out conditions and values for rows in memory. This is what a query means; the SQL that a
/// SQLite store runs must agree with it.
///
/// A debug build gives a function stack for all of its cases at once, so those that recurse leave
/// their work to others. The deepest query must fit the 512 KB of a thread on Apple's platforms.
final class Evaluator {
  private static let batchSize = 64

  /// Where links lead; nil if none will be followed.
  private let source: (any RowSource)?
  /// The members under test in the enclosing `Members`, outermost first.
  private var members: [Row] = []
  /// Rows reached through links lately, since many rows tend to lead to few.
  private var linked: [Int64: (table: Int, row: Row)] = [:]

  init(_ source: (any RowSource)?) {
    self.source = source
  }

  func holds(_ condition: Condition, for row: Row) throws -> Bool {
    switch condition {
    case .all(let parts): try !contains(parts, thatComesTo: false, for: row)
    case .any(let parts): try contains(parts, thatComesTo: true, for: row)
    case .not(let part): try !holds(part, for: row)
    case .exists: try hasMember(condition, for: row)
    case .compare, .isIn, .test: try passes(condition, for: row)
    }
  }

  /// The operand's value, with text as it was spelled.
  func value(_ operand: Operand, for row: Row) throws -> StoredValue {
    switch operand {
    case .constant(let value): value
    case .column(let path): try value(path, for: row)
    case .count(let members): try count(members, for: row, upTo: .max).map(Int.encode) ?? .null
    case .truth(let condition): try Bool.encode(holds(condition, for: row))
    }
  }

  func sortValues(_ order: [SortKey], for row: Row) throws -> [StoredValue] {
    try order.map { $0.comparedValue(try value($0.operand, for: row)) }
  }

  private func contains(_ parts: [Condition], thatComesTo result: Bool, for row: Row) throws -> Bool
  {
    for part in parts where try holds(part, for: row) == result { return true }
    return false
  }

  private func hasMember(_ condition: Condition, for row: Row) throws -> Bool {
    guard case .exists(let members) = condition else { return false }
    return try count(members, for: row, upTo: 1) == 1
  }

  private func passes(_ condition: Condition, for row: Row) throws -> Bool {
    switch condition {
    case .compare(let a, let comparison, let b):
      try comparison.holds(normalized(a, for: row), normalized(b, for: row))
    case .isIn(let operand, let values): try values.contains(normalized(operand, for: row))
    case .test(let test, let a, let b):
      try test.passes(normalized(a, for: row), normalized(b, for: row))
    case .all, .any, .not, .exists: try holds(condition, for: row)
    }
  }

  private func normalized(_ operand: Operand, for row: Row) throws -> StoredValue {
    if case .constant(let value) = operand { return value }
    return try value(operand, for: row).normalized
  }

  private func value(_ path: ColumnPath, for row: Row) throws -> StoredValue {
    var row = path.scope == 0 ? row : members[path.scope - 1]
    for (column, table) in path.links {
      guard let id = row.values[column].integer, let next = try self.row(id, in: table) else {
        return .null
      }
      row = next
    }
    return path.column.map { row.values[$0] } ?? .integer(row.id)
  }

  private func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    if let known = linked[id], known.table == table.number { return known.row }
    if linked.count == 1024 { linked.removeAll(keepingCapacity: true) }
    let row = try source?.row(id, in: table)
    linked[id] = row.map { (table.number, $0) }
    return row
  }

  /// Returns nil if the members' owner is missing.
  private func count(_ wanted: Members, for row: Row, upTo most: Int) throws -> Int? {
    guard let owner = try owner(of: wanted, for: row) else { return nil }
    guard wanted.filter.readsMembers else {
      return try countWhileFetching(wanted, of: owner, for: row, upTo: most)
    }
    // A fetch takes much stack, so it is over before the members' own members are fetched.
    var count = 0
    var batch: [Row] = []
    repeat {
      batch = try self.batch(of: wanted, of: owner, after: batch.last?.id)
      for member in batch where try holds(wanted.filter, for: row, member: member) {
        count += 1
        if count == most { return count }
      }
    } while batch.count == Self.batchSize
    return count
  }

  private func owner(of members: Members, for row: Row) throws -> Int64? {
    try value(members.owner, for: row).integer
  }

  private func holds(_ filter: Condition, for row: Row, member: Row) throws -> Bool {
    members.append(member)
    defer { members.removeLast() }
    return try holds(filter, for: row)
  }

  private func countWhileFetching(_ wanted: Members, of owner: Int64, for row: Row, upTo most: Int)
    throws -> Int
  {
    var count = 0
    try source?.fetch(wanted.request(owner: owner)) { member in
      if try holds(wanted.filter, for: row, member: member) { count += 1 }
      return count < most
    }
    return count
  }

  private func batch(of wanted: Members, of owner: Int64, after last: Int64?) throws -> [Row] {
    var request = wanted.request(owner: owner)
    request.limit = Self.batchSize
    if let last {
      let later = Condition.compare(wanted.table.operand(nil), .greater, .constant(.integer(last)))
      request.filter = .all([request.filter, later])
    }
    return try source?.rows(request) ?? []
  }
}

extension Members {
  /// The request for all the rows that link to an owner, in order of ID.
  fileprivate func request(owner: Int64) -> FetchRequest {
    FetchRequest(table, where: table.condition(column, equals: .integer(owner)))
  }
}

extension Condition {
  fileprivate var readsMembers: Bool {
    switch self {
    case .all(let parts), .any(let parts): parts.contains { $0.readsMembers }
    case .not(let part): part.readsMembers
    case .compare(let a, _, let b), .test(_, let a, let b): a.readsMembers || b.readsMembers
    case .isIn(let operand, _): operand.readsMembers
    case .exists: true
    }
  }
}

extension Operand {
  fileprivate var readsMembers: Bool {
    switch self {
    case .constant, .column: false
    case .count: true
    case .truth(let condition): condition.readsMembers
    }
  }
}
