/// A request as SQL text and the arguments to bind to it. No value ever goes into the text.
///
/// In the text, NULL stands for false; `IS NOT 1` makes negation exact.
struct SQLQuery {
  private enum Argument {
    case value(StoredValue)
    case call(SQLTestCall)
    /// The limit and the offset.
    case window(counts: Bool)
  }

  /// A FROM clause: a table, and the tables joined to it to follow links.
  private struct Scope {
    let table: TableSchema
    let alias: String
    var text: String
    var joins: [[Int]: String] = [:]
  }

  private(set) var text = ""
  private var arguments: [Argument] = []
  /// Whether the rows are found by their IDs, through no index.
  private(set) var goesByID = false
  private var scopes: [Scope] = []
  private var aliasCount = 0

  /// Whether SQLite's parser and planner can take conditions of this size.
  static func canExpress(_ footprint: Footprint) -> Bool {
    footprint.depth <= 20 && footprint.size <= 5_000 && footprint.chains.count <= 40
  }

  init(selecting selection: String, _ request: FetchRequest) {
    let plan = IndexPlan(request)
    goesByID = plan.index == nil && plan.alternatives.isEmpty && request.limit != 1
    let source = open(request, plan)
    var keys = request.order.map { key in
      let value = key.isNatural ? "keepsake_natural(\(sql(key.operand)))" : ordered(key.operand)
      return key.isDescending ? value + " DESC" : value
    }
    // To save itself a sort, SQLite would read the whole table in ID order and not use the index.
    let prefersIndex =
      !plan.alternatives.isEmpty || (plan.index != nil && !plan.givesOrder && request.limit == nil)
    keys.append((prefersIndex ? "+t0._id" : "t0._id") + (request.isDescending ? " DESC" : ""))
    text = "SELECT \(selection) FROM \(scopes[0].text)\(source) ORDER BY "
    text += keys.joined(separator: ", ")
    if Self.window(of: request, counts: false) != nil { addWindow(counts: false) }
  }

  /// Counts the matching rows up to the end of the request's window.
  init(counting request: FetchRequest) {
    let source = open(request, IndexPlan(request))
    guard Self.window(of: request, counts: true) != nil else {
      text = "SELECT count(*) FROM \(scopes[0].text)\(source)"
      return
    }
    text = "SELECT count(*) FROM (SELECT 1 FROM \(scopes[0].text)\(source)"
    addWindow(counts: true)
    text += ")"
  }

  /// Binds the arguments, with the window of `request` and what `substitute` makes of each constant.
  func bind(
    to statement: SQLiteStatement, for request: FetchRequest,
    substitute: (StoredValue) -> StoredValue
  ) throws {
    for argument in arguments {
      switch argument {
      case .value(let value): try statement.bind(substitute(value))
      case .call(let call): try statement.bind(call)
      case .window(let counts):
        let window = Self.window(of: request, counts: counts)
        try statement.bind(Int.encode(window?.limit ?? -1))
        try statement.bind(Int.encode(window?.offset ?? 0))
      }
    }
  }

  /// Starts the outermost scope, and returns its WHERE clause.
  private mutating func open(_ request: FetchRequest, _ plan: IndexPlan) -> String {
    pushScope(request.table)
    if plan.isUnique, let index = plan.index {
      // SQLite does not know that the index is unique, so might pick a worse one.
      scopes[0].text +=
        " INDEXED BY \(SQLSchema.indexName(request.table.indexes[index], of: request.table))"
    }
    if case .all(let parts) = request.filter, parts.isEmpty { return "" }
    return " WHERE " + sql(request.filter)
  }

  /// The arguments of the LIMIT clause, if there is to be one.
  static func window(of request: FetchRequest, counts: Bool) -> (limit: Int, offset: Int)? {
    if counts { return request.end.map { ($0, 0) } }
    return request.limit == nil && request.offset == 0 ? nil : (request.limit ?? -1, request.offset)
  }

  private mutating func addWindow(counts: Bool) {
    text += " LIMIT ? OFFSET ?"
    arguments.append(.window(counts: counts))
  }

  private mutating func bind(_ value: StoredValue) -> String {
    arguments.append(.value(value))
    return "?"
  }

  private mutating func sql(_ condition: Condition) -> String {
    switch condition {
    case .all(let parts): return parts.isEmpty ? "1" : chain(parts[...], " AND ")
    case .any(let parts): return parts.isEmpty ? "0" : chain(parts[...], " OR ")
    case .not(.compare(let operand, .equal, .constant(.null))): return "\(sql(operand)) IS NOT NULL"
    case .not(let part): return "(\(sql(part))) IS NOT 1"
    case .compare(let a, .equal, .constant(let value)):
      return value.isNull ? "\(sql(a)) IS NULL" : "\(sql(a)) = \(bind(value))"
    case .compare(let a, .equal, let b): return "\(sql(a)) IS \(sql(b))"
    case .compare(let a, .less, let b): return "\(ordered(a)) < \(sql(b))"
    case .compare(let a, .lessOrEqual, let b): return "\(ordered(a)) <= \(sql(b))"
    case .compare(let a, .greater, let b): return "\(ordered(a)) > \(sql(b))"
    case .compare(let a, .greaterOrEqual, let b): return "\(ordered(a)) >= \(sql(b))"
    case .isIn(let operand, let values): return isIn(operand, values)
    case .test(let test, let a, let b):
      // SQLite can turn most rows away far more quickly than it can call the test.
      var guardText = ""
      if let text = test.requiredText, !text.isEmpty, case .column(let path) = a {
        guardText = "instr(\(sql(path)), \(bind(.text(text)))) AND "
      }
      arguments.append(.call(SQLTestCall(test, a, b)))
      let values = [a, b].map { if case .constant = $0 { "NULL" } else { sql($0) } }
      return "\(guardText)keepsake_test(?, \(values[0]), \(values[1]))"
    // Without the plus, SQLite 3.51.0 to 3.53.0 make a join of it. Offsets and counts then go by
    // members, and planning twenty such joins never ends.
    case .exists(let members): return "+EXISTS \(subquery("1", members))"
    }
  }

  /// Joins conditions, in groups if there are many, since SQLite limits an expression's height.
  private mutating func chain(_ parts: ArraySlice<Condition>, _ joint: String) -> String {
    if parts.count == 1, let part = parts.first { return sql(part) }
    let size = (parts.count + Footprint.longestChain - 1) / Footprint.longestChain
    let groups = stride(from: parts.startIndex, to: parts.endIndex, by: size).map {
      chain(parts[$0..<min($0 + size, parts.endIndex)], joint)
    }
    return "(\(groups.joined(separator: joint)))"
  }

  private mutating func isIn(_ operand: Operand, _ values: Set<StoredValue>) -> String {
    guard let first = values.first else { return "0" }
    if let range = values.asRange {
      return
        "\(sql(operand)) BETWEEN \(bind(.integer(range.lowerBound))) AND \(bind(.integer(range.upperBound)))"
    }
    // Lists are padded to a power of two, so that a few prepared statements serve all lengths.
    let length = 1 << (Int.bitWidth - (values.count - 1).leadingZeroBitCount)
    guard arguments.count + length <= 20_000 else {
      // Builds of SQLite allow as few as 32,766 parameters.
      return sql(.test(ValueTest { value, _ in values.contains(value) }, operand, .constant(.null)))
    }
    let value = sql(operand)
    arguments += values.map(Argument.value)
    arguments += repeatElement(.value(first), count: length - values.count)
    return "\(value) IN (\(SQLSchema.placeholders(length)))"
  }

  private mutating func ordered(_ operand: Operand) -> String {
    operand.type == .decimal ? sql(operand) + " COLLATE keepsake_decimal" : sql(operand)
  }

  private mutating func sql(_ operand: Operand) -> String {
    switch operand {
    case .constant(let value): return bind(value)
    case .column(let path): return sql(path)
    case .truth(let condition): return "((\(sql(condition))) IS 1)"
    case .count(let members):
      let count = subquery("count(*)", members)
      // Adding zero times the owner's ID gives NULL if the owner is missing.
      return members.owner.links.isEmpty ? count : "(\(count) + 0 * \(sql(members.owner)))"
    }
  }

  private mutating func sql(_ path: ColumnPath) -> String {
    var alias = scopes[path.scope].alias
    var table = scopes[path.scope].table
    var chain: [Int] = []
    for (column, destination) in path.links {
      chain.append(column)
      let link = "\(alias).\(SQLSchema.quote(table.columns[column].name))"
      table = destination
      if let joined = scopes[path.scope].joins[chain] {
        alias = joined
      } else {
        alias = newAlias()
        scopes[path.scope].joins[chain] = alias
        scopes[path.scope].text +=
          " LEFT JOIN \(SQLSchema.quote(table.name)) \(alias) ON \(alias)._id = \(link)"
      }
    }
    return "\(alias).\(path.column.map { SQLSchema.quote(table.columns[$0].name) } ?? "_id")"
  }

  private mutating func subquery(_ selection: String, _ members: Members) -> String {
    let owner = sql(members.owner)
    pushScope(members.table)
    let link = sql(
      ColumnPath(scope: scopes.count - 1, table: members.table, column: members.column))
    let filter = sql(members.filter)
    return
      "(SELECT \(selection) FROM \(scopes.removeLast().text) WHERE \(link) = \(owner) AND \(filter))"
  }

  private mutating func pushScope(_ table: TableSchema) {
    let alias = newAlias()
    scopes.append(
      Scope(table: table, alias: alias, text: "\(SQLSchema.quote(table.name)) \(alias)"))
  }

  private mutating func newAlias() -> String {
    defer { aliasCount += 1 }
    return "t\(aliasCount)"
  }
}

extension Set<StoredValue> {
  /// The integers that these are, if they are many and follow one another.
  fileprivate var asRange: ClosedRange<Int64>? {
    let integers = count < 16 ? [] : compactMap(\.integer)
    guard let least = integers.min(), let most = integers.max(), integers.count == count,
      most &- least == count - 1
    else { return nil }
    return least...most
  }
}
