import Keepsake

/// Takes apart the comparisons that have several values on a side.
extension Operation {
  func condition(_ left: Term, _ right: Term) throws -> QueryNode {
    switch (kind, left, right) {
    case (.notEqual, _, _): return try with(.relation(.equal)).condition(left, right).negated
    case (.between, _, .list(let ends, _)) where ends.count == 2:
      return try condition(left, .range(lower: ends[0], upper: ends[1], includesUpper: true))
    case (.between, _, .range(let lower, let upper, let includesUpper)),
      (.isIn, _, .range(let lower, let upper, let includesUpper)):
      let above = try lower.map { try with(.relation(.greaterOrEqual)).condition(left, $0) }
      let below = try upper.map {
        try with(.relation(includesUpper ? .lessOrEqual : .less)).condition(left, $0)
      }
      return .all([above, below].compactMap { $0 })
    case (.between, _, _): throw PredicateFault.wrongType("BETWEEN needs two values or a range")
    case (.isIn, _, .list(let items, _)): return try isIn(left, items)
    case (.isIn, _, _): return try with(.contains).condition(right, left)
    case (.contains, .list, _), (.contains, .range, _):
      return try with(.isIn).condition(right, left)
    case (.contains, .members, _): return try with(.relation(.equal)).condition(.any, left, right)
    case (.contains, .field(let field), _) where field.kind == .codable:
      return try with(.relation(.equal)).condition(.any, left, right)
    default: return try singleCondition(left, right)
    }
  }

  /// A single value on the left counts as a collection of one.
  func condition(_ quantifier: Quantifier, _ left: Term, _ right: Term) throws -> QueryNode {
    if case .field(let field) = left, field.kind == .codable {
      return try elementsCondition(quantifier, field, right)
    }
    if case (.list(let first, _), .list(let second, _)) = (left, right),
      first.count * second.count > PredicateTranslationError.sizeLimit
    {
      throw PredicateFault(reason: .tooLarge)
    }
    return try quantifier.condition(over: left) { try condition($0, right) }
  }

  private func isIn(_ left: Term, _ items: [Term]) throws -> QueryNode {
    let equal = with(.relation(.equal))
    _ = try left.single()
    guard case .field(let field) = left else {
      return .any(try items.map { try equal.condition(left, $0) })
    }
    var (values, others): ([StoredValue], [QueryNode]) = ([], [])
    for item in items {
      if case .constant(let constant) = item {
        // A number that the attribute cannot hold equals none of its values.
        if let value = try constant.meeting(left).stored(as: field.type) { values.append(value) }
      } else {
        others.append(try equal.condition(left, item))
      }
    }
    guard field.kind == .text, !options.isEmpty else {
      return .any([QueryNode(.isIn(field.node, values))] + others)
    }
    let folded = Set(values.map(fold))
    return .any([.test(field.node) { value, _ in folded.contains(fold(value)) }] + others)
  }

  private func elementsCondition(_ quantifier: Quantifier, _ field: Field, _ right: Term) throws
    -> QueryNode
  {
    let passes = try elementTest(right)
    return .test(field.node) { value, _ in
      guard let elements = JSONElement.values(in: value) else { return false }
      return quantifier == .any ? elements.contains(where: passes) : elements.allSatisfy(passes)
    }
  }

  private func elementTest(_ right: Term) throws -> @Sendable (StoredValue) -> Bool {
    switch (kind, right) {
    case (.isIn, .list(let items, _)):
      let tests = try items.map(with(.relation(.equal)).elementTest)
      return { value in tests.contains { $0(value) } }
    case (.between, .list(let ends, _)) where ends.count == 2:
      let above = try with(.relation(.greaterOrEqual)).elementTest(ends[0])
      let below = try with(.relation(.lessOrEqual)).elementTest(ends[1])
      return { above($0) && below($0) }
    default:
      let constant = try JSONElement.value(for: right)
      let test = try valueTest(against: constant)
      return { test($0, constant) }
    }
  }
}

extension Quantifier {
  fileprivate func condition(over term: Term, _ test: (Term) throws -> QueryNode) throws
    -> QueryNode
  {
    switch term {
    case .members(let members):
      let each = try condition(over: members.each, test)
      if self == .any { return members.exists(each) }
      return .all([QueryNode(.ownerExists(members.path)), members.exists(each.negated).negated])
    case .list(let items, _):
      let each = try items.map(test)
      return self == .any ? .any(each) : .all(each)
    default: return try test(term)
    }
  }
}
