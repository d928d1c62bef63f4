/// Works out conditions and values for rows in memory. This is what a query means; the SQL that a
/// SQLite store runs must agree with it.
///
/// A calculation that has no result throws only if the answer depends on it. So the order of
/// conditions does not matter, and a store may choose its own.
///
/// A debug build gives a function stack for all of its cases at once, so those that recurse leave
/// their work to others. The deepest query must fit the 512 KB of a thread on Apple's platforms.
final class Evaluator {
  /// Where links lead; nil if none will be followed.
  let source: (any RowSource)?

  /// The members under test in the enclosing `Members`, outermost first.
  private var members: [Row] = []

  /// Rows reached through links lately, since many rows tend to lead to few.
  private var linked: [RowKey: Row] = [:]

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

  /// The operand's value, with a column's text as it was spelled.
  func value(_ operand: Operand, for row: Row) throws -> StoredValue {
    switch operand {
    case .constant(let value): value
    case .column(let path): try value(path, for: row)
    case .aggregate(let aggregate, let members): try value(aggregate, of: members, for: row)
    case .truth(let condition): try Bool.encode(holds(condition, for: row))
    case .calculation(let calculation): try value(calculation, for: row)
    }
  }

  func values(_ operands: [Operand], for row: Row) throws -> [StoredValue] {
    try operands.map { try value($0, for: row) }
  }

  func value(_ path: ColumnPath, for row: Row) throws -> StoredValue {
    var row = path.scope == 0 ? row : members[path.scope - 1]
    for (column, table) in path.links {
      guard let id = row.values[column].integer, let next = try self.row(id, in: table) else {
        return .null
      }
      row = next
    }
    return path.column.map { row.values[$0] } ?? .integer(row.id)
  }

  /// Runs `body` with a member as the innermost scope.
  func within<Result>(_ member: Row, _ body: () throws -> Result) rethrows -> Result {
    members.append(member)
    defer { members.removeLast() }
    return try body()
  }

  private func contains(_ parts: [Condition], thatComesTo result: Bool, for row: Row) throws -> Bool
  {
    var failure: (any Error)?
    for part in parts {
      do {
        if try holds(part, for: row) == result { return true }
      } catch  where error.isArithmeticFailure {
        failure = failure ?? error
      }
    }
    if let failure { throw failure }
    return false
  }

  private func hasMember(_ condition: Condition, for row: Row) throws -> Bool {
    guard case .exists(let members) = condition else { return false }
    return try hasMember(among: members, for: row)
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

  private func value(_ calculation: Calculation, for row: Row) throws -> StoredValue {
    let arguments = calculation.arguments
    let first = try normalized(arguments[0], for: row)
    if calculation.function == .choose {
      return try normalized(arguments[first == .integer(1) ? 1 : 2], for: row)
    }
    let isSettled = arguments.count == 1 || (calculation.function == .coalesce && !first.isNull)
    return try calculation.result(first, isSettled ? .null : normalized(arguments[1], for: row))
  }

  private func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    let key = RowKey(table: table.number, id: id)
    if let known = linked[key] { return known }
    if linked.count == 4_096 { linked.removeAll(keepingCapacity: true) }
    let row = try source?.row(id, in: table)
    linked[key] = row
    return row
  }
}
