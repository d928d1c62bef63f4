/// Works out conditions and values for rows in memory. This is what a query means; the SQL that a
/// SQLite store runs must agree with it.
final class Evaluator {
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
    case .all(let parts): return try parts.allSatisfy { try holds($0, for: row) }
    case .any(let parts): return try parts.contains { try holds($0, for: row) }
    case .not(let part): return try !holds(part, for: row)
    case .compare(let a, let comparison, let b):
      return try comparison.holds(normalized(a, for: row), normalized(b, for: row))
    case .isIn(let operand, let values): return try values.contains(normalized(operand, for: row))
    case .test(let test, let a, let b):
      return try test.passes(normalized(a, for: row), normalized(b, for: row))
    case .exists(let members): return try count(members, for: row, upTo: 1) ?? 0 > 0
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

  private func count(_ wanted: Members, for row: Row, upTo most: Int) throws -> Int? {
    let owner = try value(wanted.owner, for: row)
    if owner.isNull { return nil }
    let table = wanted.table
    var count = 0
    try source?.fetch(FetchRequest(table, where: table.condition(wanted.column, equals: owner))) {
      members.append($0)
      defer { members.removeLast() }
      if try holds(wanted.filter, for: row) { count += 1 }
      return count < most
    }
    return count
  }
}
