import Keepsake

/// Compares two single values: in a form that an index can serve where there is one, and otherwise
/// by a test in Swift.
extension Operation {
  func singleCondition(_ left: Term, _ right: Term) throws -> QueryNode {
    var (left, right) = (left.whole(beside: right), right.whole(beside: left))
    _ = try (left.asFormula(), right.asFormula())
    guard case .relation(let relation) = kind else { return try textCondition(left, right) }
    if case .constant(let constant) = left, right.constant == nil || constant.kind == .text {
      left = .constant(try constant.meeting(right))
    } else if case .constant(let constant) = right {
      right = .constant(try constant.meeting(left))
    }
    let a = try left.asFormula().kind
    let b = try right.asFormula().kind
    guard a == b || a == .null || b == .null else {
      throw PredicateFault.wrongType(
        "\(left.name) is \(a), and cannot be compared with \(right.name), which is \(b)")
    }
    guard relation == .equal || (a != .codable && b != .codable) else {
      throw PredicateFault.wrongType("a Codable value has no order")
    }
    let ignoresSome = a == .text && b == .text && !options.isEmpty
    switch (left, right) {
    case (.constant, .field):
      return try with(.relation(relation.mirrored)).singleCondition(right, left)
    case (.field(let field), .constant(let constant)):
      if !ignoresSome, let node = Self.compare(field, relation, constant) { return node }
      if ignoresSome, relation == .equal {
        return QueryNode(.match(field.node, .whole, options, QueryNode(.constant(constant.value))))
      }
    case (.field(let first), .field(let second)) where first.type == second.type && !ignoresSome:
      return QueryNode(.compare(first.node, relation, second.node))
    default: break
    }
    return try calculated(left, right)
  }

  private static func compare(_ field: Field, _ relation: StoreAPI.Comparison, _ constant: Constant)
    -> QueryNode?
  {
    func node(_ relation: StoreAPI.Comparison, _ value: StoredValue) -> QueryNode {
      QueryNode(.compare(field.node, relation, QueryNode(.constant(value))))
    }
    if field.kind == .date, let seconds = constant.value.double {
      return node(relation, .real(seconds + 0))
    }
    if let value = constant.stored(as: field.type) { return node(relation, value) }
    guard field.type != .decimal, let below = constant.value.floor?.integer else { return nil }
    return switch relation {
    case .equal: .any([])
    case .less, .lessOrEqual: node(.lessOrEqual, .integer(below))
    case .greater, .greaterOrEqual: node(.greater, .integer(below))
    }
  }

  private func textCondition(_ left: Term, _ right: Term) throws -> QueryNode {
    for term in [left, right] {
      let kind = try term.asFormula().kind
      guard kind == .text || kind == .null else {
        throw PredicateFault.wrongType("\(term.name) is \(kind), where text is needed")
      }
    }
    guard let match = textMatch, case .field(let field) = left, let sought = right.constant else {
      return try calculated(left, right)
    }
    return QueryNode(.match(field.node, match, options, QueryNode(.constant(sought.value))))
  }

  private func calculated(_ left: Term, _ right: Term) throws -> QueryNode {
    let test = try valueTest(against: right.constant?.value)
    return try left.asFormula()
      .combined(with: right.asFormula(), to: .number) { .integer(test($0, $1) ? 1 : 0) }
      .condition()
  }

  private var textMatch: TextMatch? {
    switch kind {
    case .contains: .anywhere
    case .beginsWith: .prefix
    case .endsWith: .suffix
    default: nil
    }
  }

  func fold(_ value: StoredValue) -> StoredValue {
    if case .text(let text) = value { .text(options.fold(text)) } else { value }
  }

  /// Returns the operator as a function. `constant` is its right side, if that is always the same.
  func valueTest(against constant: StoredValue?) throws
    -> @Sendable (StoredValue, StoredValue) ->
    Bool
  {
    if let textMatch { return textMatch.test(options: options, constant: nil).passes }
    switch kind {
    case .relation(let relation):
      return { a, b in
        fold(a).ordering(fold(b)).map(relation.accepts) ?? (relation == .equal && a == b)
      }
    case .notEqual:
      let equal = try with(.relation(.equal)).valueTest(against: constant)
      return { !equal($0, $1) }
    case .like:
      let fixed = constant.flatMap { WildcardPattern(fold($0)) }
      return { (fixed ?? WildcardPattern(fold($1)))?.matches(fold($0)) ?? false }
    case .matches:
      guard let constant else {
        throw PredicateFault.unsupported("MATCHES with a property as its pattern")
      }
      guard case .text(let text) = constant else { return { _, _ in false } }
      let pattern = try RegularPattern(text, options: options)
      return { value, _ in pattern.matches(value) }
    default: throw PredicateFault.wrongType("IN and BETWEEN need a list here")
    }
  }
}

extension Term {
  fileprivate var constant: Constant? { if case .constant(let value) = self { value } else { nil } }

  fileprivate var name: String {
    if case .field(let field) = self { field.name } else { "the value" }
  }

  /// A collection that was passed as one argument is one value to a Codable attribute.
  fileprivate func whole(beside other: Term) -> Term {
    guard case .list(let items, let whole) = self else { return self }
    if let whole, case .field(let field) = other, field.kind == whole.kind {
      return .constant(whole)
    }
    return .list(items, whole: nil)
  }
}

extension Constant {
  /// Returns the constant as the kind of value that it is compared with.
  func meeting(_ other: Term) throws -> Constant {
    let target = try other.asFormula().kind
    if let result = target == .null ? self : converted(to: target) { return result }
    let hint =
      switch (kind, target) {
      case (.text, .date): "this text; write a date as 2024-03-01 or 2024-03-01T09:30:00Z"
      case (.text, _): "this text"
      case (.number, .text): "a number; put it in quotes"
      default: kind.description
      }
    throw PredicateFault.wrongType(
      "\(other.name) is \(target), and cannot be compared with \(hint)")
  }
}

extension StoreAPI.Comparison {
  /// Whether it holds of two values whose order is negative, zero or positive.
  func accepts(_ order: Int) -> Bool {
    if order == 0 { return self != .less && self != .greater }
    return order < 0 ? self == .less || self == .lessOrEqual : mirrored.accepts(-1)
  }
}
