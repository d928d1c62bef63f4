import Keepsake

/// Gives the numbers of a format string, which may be of any types, to a query's calculations.
extension Term {
  func applying(_ arithmetic: Arithmetic, _ other: Term) throws -> Term {
    let (a, b) = (try single(), try other.single())
    var isDate = false
    switch (a.kind, arithmetic, b.kind) {
    case (.number, _, .number), (.date, .subtract, .date): break
    case (.date, .add, .number), (.date, .subtract, .number), (.number, .add, .date): isDate = true
    case (.null, _, _), (_, _, .null): return .constant(.null)
    default:
      throw PredicateFault.wrongType("\(arithmetic.sign) cannot be used on \(a.kind) and \(b.kind)")
    }
    let type = arithmetic == .power ? .double : AttributeType(holding: a.type, b.type)
    guard type == .int64 || [.add, .subtract, .multiply, .divide, .power].contains(arithmetic)
    else {
      throw PredicateFault.wrongType("\(arithmetic.sign) needs integers")
    }
    var right = try other.widened(to: type)
    if arithmetic == .divide || arithmetic == .remainder {
      right = try right.calculating(.nonZero, as: type)
    }
    return try widened(to: type).calculating(arithmetic, right, as: isDate ? .date : type)
  }

  /// Applies `abs`, or a function of text.
  func applying(_ function: Arithmetic, named name: String) throws -> Term {
    let value = try single()
    let wanted: ValueKind = function == .magnitude ? .number : .text
    guard value.kind == wanted || value.kind == .null else {
      throw PredicateFault.wrongType("\(name) needs \(wanted), not \(value.kind)")
    }
    if wanted == .text {
      return try calculating(function, as: function == .length ? .int64 : .string)
    }
    let type = AttributeType(holding: value.type)
    return try widened(to: type).calculating(function, as: type)
  }

  /// A date and a number are the same seconds since 2001.
  func cast(to kind: ValueKind) throws -> Term {
    if let result = constant?.converted(to: kind) { return .constant(result) }
    let own = try single().kind
    guard own == .number || own == .date else {
      throw PredicateFault.wrongType("this cannot be cast to \(kind)")
    }
    return own == kind
      ? self : try widened(to: .double).calculating(.convert, as: kind == .date ? .date : .double)
  }

  /// Returns a number in the stored form of a type from ``AttributeType/init(holding:)``.
  ///
  /// A `Float` counts as the number that it prints as, so that its 0.1 is everyone else's.
  func widened(to type: AttributeType) throws -> Term {
    if let constant { return try Term.constant(constant.asPrinted).calculating(.convert, as: type) }
    let field = try single()
    guard field.type == .float else {
      let isAlike = AttributeType(holding: field.type) == type && field.type != .bool
      return isAlike ? self : try calculating(.convert, as: type)
    }
    let printed = try calculating(.convert, as: .decimal).calculating(.convert, as: type)
    let isInfinite = QueryNode(.isIn(field.node, [.real(.infinity), .real(-.infinity)]))
    let parts = [isInfinite, field.node, try printed.single().node]
    return .field(Field(QueryNode(.calculation(.choose, parts, type)), type))
  }

  /// Returns a function of this and any second argument, as a constant if they are constants.
  func calculating(
    _ function: Arithmetic, _ other: Term? = nil, as type: AttributeType
  ) throws -> Term {
    let arguments = [self, other].compactMap { $0 }
    let values = arguments.compactMap(\.constant?.value)
    guard values.count == arguments.count else {
      let nodes = try arguments.map { try $0.single().node }
      return .field(Field(QueryNode(.calculation(function, nodes, type)), type))
    }
    let calculation = StoreAPI.Calculation(function, values.map { .constant($0) }, as: type)
    let result = try calculation.result(values[0], other?.constant?.value ?? .null)
    return .constant(Constant(result, ValueKind(type)))
  }
}

extension AttributeType {
  /// The type in which numbers or dates of these types meet.
  init(holding types: AttributeType...) {
    let isReal = types.contains { $0 == .float || $0 == .double || $0 == .date }
    self = isReal ? .double : types.contains(.decimal) ? .decimal : .int64
  }
}
