extension SQLWriter {
  mutating func sql(_ operand: Operand) -> String {
    switch operand {
    case .constant(let value): bind(value)
    case .column(let path): sql(path)
    case .truth(let condition): "((\(sql(condition))) IS 1)"
    case .aggregate(let aggregate, let members): sql(aggregate, of: members)
    case .calculation(let calculation): sql(calculation)
    }
  }

  /// A call of a function that is written in Swift.
  mutating func call(
    _ a: Operand, _ b: Operand, shortcut: SQLCall.Shortcut? = nil,
    _ result: @escaping @Sendable (StoredValue, StoredValue) throws -> StoredValue
  ) -> String {
    arguments.append(.object(SQLCall(a, b, shortcut: shortcut, result: result)))
    let values = [a, b].map { $0.constant == nil || shortcut != nil ? sql($0) : "NULL" }
    return "keepsake_call(?, \(values[0]), \(values[1]))"
  }

  /// One of SQLite's own aggregates, or nil where it has none that is exact.
  mutating func native(_ aggregate: Aggregate, within link: String? = nil) -> String? {
    switch aggregate.function {
    case .count:
      aggregate == .rowCount ? "count(*)" : "count(\(argument(of: aggregate, within: link)))"
    case .minimum: "min(\(argument(of: aggregate, within: link))\(aggregate.operand.collation))"
    case .maximum: "max(\(argument(of: aggregate, within: link))\(aggregate.operand.collation))"
    case .sum where aggregate.type == .int64:
      "coalesce(sum(\(argument(of: aggregate, within: link))), 0)"
    case .sum, .average: nil
    }
  }

  mutating func sql(_ sum: SQLSum, within link: String? = nil) -> String {
    arguments.append(.object(sum))
    return "keepsake_sum(?, \(argument(of: sum.aggregate, within: link)))"
  }

  /// In a subquery, an aggregate that named only outer columns would belong to the outer query.
  private mutating func argument(of aggregate: Aggregate, within link: String?) -> String {
    let value = sql(aggregate.operand)
    guard let link, !value.hasPrefix(link.prefix { $0 != "." } + ".") else { return value }
    // SQLite would drop a test for null if the column cannot be null.
    return "iif(\(link) = \(link), \(value), NULL)"
  }

  private mutating func sql(_ aggregate: Aggregate, of members: Members) -> String {
    let owner = sql(members.owner)
    // The total of no values cannot fail.
    let empty = (try? Total(aggregate).result(of: aggregate)) ?? .null
    let value: String
    if listed.contains(members), members.detached(aggregate.operand) != nil {
      let groups = subquery(members, of: nil, ending: " GROUP BY 1") { writer, link in
        "+\(link), \(writer.native(aggregate) ?? writer.sql(SQLSum(aggregate, keepsTotal: false)))"
      }
      value = """
        (WITH keepsake_totals (owner, total) AS MATERIALIZED \(groups) \
        SELECT iif(count(*), max(total), \(bind(empty))) FROM keepsake_totals \
        WHERE keepsake_totals.owner = +\(owner))
        """
    } else {
      value = subquery(members, of: owner) { writer, link in
        if let native = writer.native(aggregate, within: link) { return native }
        let sum = writer.sql(SQLSum(aggregate, keepsTotal: false), within: link)
        return "iif(count(*), \(sum), \(writer.bind(empty)))"
      }
    }
    return members.owner.links.isEmpty ? value : "iif(\(owner) IS NULL, NULL, \(value))"
  }

  private mutating func sql(_ calculation: Calculation) -> String {
    let arguments = calculation.arguments
    if let symbol = calculation.nativeOperator {
      return "(\(sql(arguments[0])) \(symbol) \(sql(arguments[1])))"
    }
    switch calculation.function {
    case .coalesce: return "coalesce(\(sql(arguments[0])), \(sql(arguments[1])))"
    case .choose:
      let test = sql(.comparing(arguments[0], .equal, .constant(.integer(1))))
      return "iif(\(test), \(sql(arguments[1])), \(sql(arguments[2])))"
    case .convert where calculation.type == .double && arguments[0].type?.integerRange != nil:
      return "CAST(\(sql(arguments[0])) AS REAL)"
    case .convert where calculation.type == .decimal && arguments[0].type?.integerRange != nil:
      return "CAST(\(sql(arguments[0])) AS TEXT)"
    default:
      return call(
        arguments[0], arguments.count > 1 ? arguments[1] : .constant(.null),
        shortcut: calculation.shortcut, calculation.result)
    }
  }
}

extension Calculation {
  fileprivate var shortcut: SQLCall.Shortcut? {
    guard type == .decimal else { return nil }
    return switch function {
    case .add: .add
    case .subtract: .subtract
    case .multiply: .multiply
    default: nil
    }
  }

  /// SQLite's own operator, where that gives the same results. Its integers overflow in silence.
  fileprivate var nativeOperator: String? {
    guard !canFail, type != .float else { return nil }
    return switch function {
    case .add: "+"
    case .subtract: "-"
    case .multiply: "*"
    case .and: "&"
    case .or: "|"
    default: nil
    }
  }
}

extension Operand {
  /// What must follow the value for SQLite to put it in order.
  var collation: String { type == .decimal ? " COLLATE keepsake_decimal" : "" }
}
