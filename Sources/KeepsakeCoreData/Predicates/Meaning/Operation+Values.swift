import Keepsake

/// Compares two single values: in a form that an index can serve where there is one, and otherwise
/// by a test in Swift.
extension Operation {
  func singleCondition(_ left: Term, _ right: Term) throws -> QueryNode {
    var (left, right) = (left.whole(beside: right), right.whole(beside: left))
    guard case .relation(let relation) = kind else { return try textCondition(left, right) }
    if case .constant(let constant) = left, right.constant == nil || constant.kind == .text {
      left = .constant(try constant.meeting(right))
    } else if case .constant(let constant) = right {
      right = .constant(try constant.meeting(left))
    }
    let (a, b) = (try left.single(), try right.single())
    guard a.kind == b.kind || a.kind == .null || b.kind == .null else {
      throw PredicateFault.wrongType(
        "\(a.name) is \(a.kind), and cannot be compared with \(b.name), which is \(b.kind)")
    }
    guard relation == .equal || (a.kind != .codable && b.kind != .codable) else {
      throw PredicateFault.wrongType("a Codable value has no order")
    }
    let ignoresSome = a.kind == .text && b.kind == .text && !options.isEmpty
    switch (left, right) {
    case (.constant, .field):
      return try with(.relation(relation.mirrored)).singleCondition(right, left)
    case (.field(let field), .constant(let constant)):
      if !ignoresSome, let node = Self.compare(field, relation, constant) { return node }
      if ignoresSome, relation == .equal {
        return QueryNode(.match(field.node, .whole, options, QueryNode(.constant(constant.value))))
      }
    case (.field, .field) where a.type == b.type && !ignoresSome:
      return QueryNode(.compare(a.node, relation, b.node))
    case (.field, .field) where a.kind == .number:
      let type = AttributeType(holding: a.type, b.type)
      let nodes = try [left, right].map { try $0.widened(to: type).single().node }
      return QueryNode(.compare(nodes[0], relation, nodes[1]))
    default: break
    }
    return try testedInSwift(left, right)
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
    for field in try [left.single(), right.single()]
    where field.kind != .text && field.kind != .null {
      throw PredicateFault.wrongType("\(field.name) is \(field.kind), where text is needed")
    }
    guard let match = textMatch, case .field(let field) = left, let sought = right.constant else {
      return try testedInSwift(left, right)
    }
    return QueryNode(.match(field.node, match, options, QueryNode(.constant(sought.value))))
  }

  private func testedInSwift(_ left: Term, _ right: Term) throws -> QueryNode {
    let test = try valueTest(against: right.constant?.value)
    guard let a = left.constant, let b = right.constant else {
      return .test(try left.single().node, try right.single().node, test)
    }
    return test(a.value, b.value) ? .all([]) : .any([])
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
    let field = try other.single()
    let target = field.kind
    if let result = target == .null ? self : converted(to: target) { return result }
    let hint =
      switch (kind, target) {
      case (.text, .date): "this text; write a date as 2024-03-01 or 2024-03-01T09:30:00Z"
      case (.text, _): "this text"
      case (.number, .text): "a number; put it in quotes"
      default: kind.description
      }
    throw PredicateFault.wrongType(
      "\(field.name) is \(target), and cannot be compared with \(hint)")
  }
}

extension StoreAPI.Comparison {
  /// Whether it holds of two values whose order is negative, zero or positive.
  func accepts(_ order: Int) -> Bool { holds(.integer(Int64(order)), .integer(0)) }
}
