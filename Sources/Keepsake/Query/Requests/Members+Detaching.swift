extension Members {
  /// The request for all the rows that link to an owner, in order of ID.
  func request(owner: Int64) -> FetchRequest {
    FetchRequest(table, where: table.condition(column, equals: .integer(owner)))
  }

  /// The filter as a condition of a request for the members' table, or nil if it reads an enclosing
  /// row or has members of its own.
  var detachedFilter: Condition? { detached(filter) }

  /// Does the same for a value of each member.
  func detached(_ operand: Operand) -> Operand? {
    switch operand {
    case .constant: return operand
    case .column(let path):
      guard path.scope == scope else { return nil }
      return .column(
        ColumnPath(scope: 0, links: path.links, start: path.start, column: path.column))
    case .aggregate: return nil
    case .truth(let condition): return detached(condition).map(Operand.truth)
    case .calculation(let calculation):
      let arguments = calculation.arguments.compactMap { detached($0) }
      guard arguments.count == calculation.arguments.count else { return nil }
      return .calculation(Calculation(calculation.function, arguments, as: calculation.type))
    }
  }

  private func detached(_ condition: Condition) -> Condition? {
    switch condition {
    case .all(let parts): detached(parts).map(Condition.all)
    case .any(let parts): detached(parts).map(Condition.any)
    case .not(let part): detached(part).map(Condition.not)
    case .compare(let a, let comparison, let b): detached(a, b) { .compare($0, comparison, $1) }
    case .test(let test, let a, let b): detached(a, b) { .test(test, $0, $1) }
    case .isIn(let operand, let values): detached(operand).map { .isIn($0, values) }
    case .exists: nil
    }
  }

  private func detached(_ parts: [Condition]) -> [Condition]? {
    var result: [Condition] = []
    for part in parts {
      guard let part = detached(part) else { return nil }
      result.append(part)
    }
    return result
  }

  private func detached(_ a: Operand, _ b: Operand, _ make: (Operand, Operand) -> Condition)
    -> Condition?
  {
    guard let a = detached(a), let b = detached(b) else { return nil }
    return make(a, b)
  }
}
