import Keepsake

extension Term {
  func aggregate(_ aggregation: Aggregation) throws -> Term {
    switch self {
    case .list(let items, _): return try Self.aggregate(aggregation, of: items)
    case .members(let members):
      guard case .members = members.each else { return try members.aggregate(aggregation) }
      guard aggregation != .average else {
        throw PredicateFault.unsupported("an average through several to-many relationships")
      }
      let inner = try members.map { try $0.aggregate(aggregation) }
      return aggregation == .count ? .members(inner) : try inner.aggregate(aggregation)
    case .field(let field) where field.kind == .codable && aggregation == .count:
      return try calculating(.elementCount, as: .int64)
    default: throw PredicateFault.wrongType("\(aggregation) needs a to-many relationship or a list")
    }
  }

  private static func aggregate(_ aggregation: Aggregation, of items: [Term]) throws -> Term {
    if aggregation == .count { return .integer(items.count) }
    guard items.allSatisfy({ $0.constant != nil }) else {
      throw PredicateFault.unsupported("\(aggregation) over a list of properties")
    }
    let values = items.compactMap(\.constant).filter { $0.kind != .null }
    guard values.allSatisfy({ $0.kind == (aggregation.addsUp ? .number : values[0].kind) }) else {
      throw PredicateFault.wrongType("\(aggregation) cannot be worked out from these values")
    }
    guard aggregation.addsUp else {
      let sign = aggregation == .minimum ? 1 : -1
      return .constant(values.min { ($0.value.ordering($1.value) ?? 0) * sign < 0 } ?? .null)
    }
    // The mean of integers keeps its fraction.
    let zero = try Term.integer(0).widened(to: aggregation == .sum ? .int64 : .decimal)
    let sum = try values.reduce(zero) { try $0.applying(.add, .constant($1)) }
    return aggregation == .sum ? sum : try sum.applying(.divide, .integer(values.count))
  }
}

extension MemberValues {
  fileprivate func aggregate(_ aggregation: Aggregation) throws -> Term {
    let name = "the \(aggregation) of \(name)"
    if aggregation == .count {
      return .field(Field(.count(path, scope, where: filter), .int64, name: name))
    }
    var value = try each.single()
    if value.kind == .null { return each }
    guard aggregation.addsUp ? value.kind == .number : value.kind != .codable else {
      throw PredicateFault.wrongType("\(value.name) is \(value.kind), which has no \(aggregation)")
    }
    let wide = AttributeType(holding: value.type)
    if aggregation.addsUp, value.type != wide {
      // A sum has the type of what it adds up, and an Int8 would soon overflow.
      value = try (wide == .int64 ? each.calculating(.convert, as: wide) : each.widened(to: wide))
        .single()
    }
    let node = QueryNode(.aggregate(aggregation, of: value.node, path, scope, filter: filter))
    let type = aggregation == .average && wide == .int64 ? .double : value.type
    return .field(Field(node, type, kind: value.kind, name: name))
  }
}
