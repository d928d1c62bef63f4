/// Makes conditions and values anew, with something else in place of each path.
struct PathRewriter {
  /// Returns what is to stand for a path, or nil to give up.
  let path: (ColumnPath) throws -> Operand?

  /// Whether to go on into members, whose owners stay as they are, or to give up there.
  let entersMembers: Bool

  func rewrite(_ operand: Operand) throws -> Operand? {
    switch operand {
    case .constant: operand
    case .column(let column): try path(column)
    case .aggregate(let aggregate, let members): try rewrite(aggregate, of: members)
    case .truth(let condition): try rewrite(condition).map(Operand.truth)
    case .calculation(let calculation):
      try rewrite(calculation.arguments).map {
        .calculation(Calculation(calculation.function, $0, as: calculation.type))
      }
    }
  }

  func rewrite(_ condition: Condition) throws -> Condition? {
    switch condition {
    case .all(let parts): try rewrite(parts).map(Condition.all)
    case .any(let parts): try rewrite(parts).map(Condition.any)
    case .not(let part): try rewrite(part).map(Condition.not)
    case .exists(let members): try rewrite(members).map(Condition.exists)
    case .compare, .test, .isIn: try rewriteOperands(of: condition)
    }
  }

  func rewrite(_ operands: [Operand]) throws -> [Operand]? {
    var result: [Operand] = []
    for operand in operands {
      guard let operand = try rewrite(operand) else { return nil }
      result.append(operand)
    }
    return result
  }

  private func rewrite(_ parts: [Condition]) throws -> [Condition]? {
    var result: [Condition] = []
    for part in parts {
      guard let part = try rewrite(part) else { return nil }
      result.append(part)
    }
    return result
  }

  private func rewriteOperands(of condition: Condition) throws -> Condition? {
    switch condition {
    case .compare(let a, let comparison, let b):
      try rewrite([a, b]).map { .compare($0[0], comparison, $0[1]) }
    case .test(let test, let a, let b): try rewrite([a, b]).map { .test(test, $0[0], $0[1]) }
    case .isIn(let operand, let values): try rewrite(operand).map { .isIn($0, values) }
    case .all, .any, .not, .exists: try rewrite(condition)
    }
  }

  private func rewrite(_ members: Members) throws -> Members? {
    guard entersMembers, let filter = try rewrite(members.filter) else { return nil }
    var result = members
    result.filter = filter
    return result
  }

  private func rewrite(_ aggregate: Aggregate, of members: Members) throws -> Operand? {
    guard let members = try rewrite(members), let operand = try rewrite(aggregate.operand) else {
      return nil
    }
    return .aggregate(Aggregate(aggregate.function, of: operand), members)
  }
}
