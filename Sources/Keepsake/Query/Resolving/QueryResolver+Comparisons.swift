/// Resolves the conditions that test values, and calculations.
extension QueryResolver {
  /// Resolves a comparison, with any constant on its right.
  func comparison(_ node: QueryNode) throws -> Condition {
    guard case .compare(var a, var comparison, var b) = node.kind else {
      return try condition(node)
    }
    if a.isConstant && !b.isConstant {
      swap(&a, &b)
      comparison = comparison.mirrored
    }
    let left = try comparison == .equal ? operand(a) : orderedOperand(a)
    return try compare(left, comparison, operand(b), written: b)
  }

  private func compare(
    _ left: Operand, _ comparison: Comparison, _ right: Operand, written b: QueryNode
  ) throws -> Condition {
    if let pairs = try pairedParts(left, right) {
      return .allOf(
        try pairs.map { a, b in
          a.schema?.type == .bool
            ? .comparing(.column(a), .equal, .column(b))
            : try compare(.column(a), .equal, .column(b), written: QueryNode(.all([])))
        })
    }
    var right = right
    if case .loose(let value) = b.kind {
      right = .constant(try fit(value, to: left).normalized)
    } else if let first = left.type, let second = right.type, !first.isComparable(with: second) {
      throw error(left, .unsupported("holds \(first), which cannot be compared with \(second)"))
    }
    if case .constant(let value) = right {
      try checkStorable(value, against: left)
    }
    guard left.type == .codable, right != .constant(.null) else {
      return .comparing(left, comparison, right)
    }
    let coding = left.coding
    return .test(ValueTest { $0 == $1 || coding?.decodeEqual($0, $1) == true }, left, right)
  }

  /// Returns a constant as the operand's column would keep it.
  private func fit(_ value: LooseValue, to operand: Operand) throws -> StoredValue {
    guard let type = operand.type else { return value.typed.value }
    var destination: String?
    if case .column(let path) = operand {
      destination =
        path.column == nil
        ? path.table.name : path.schema?.destination.map { model.tables[$0].name }
    }
    // Any whole number can be compared with an integer, whether or not the column could hold it.
    guard
      let stored = value.typed.stored(
        as: type.integerRange == nil ? type : .int64, linkingTo: destination)
    else {
      throw error(
        operand,
        .unsupported(
          "holds \(destination ?? type.rawValue), and is compared with a value that is not one"))
    }
    return stored
  }

  func isAmong(_ operand: Operand, _ values: [LooseValue]) throws -> Condition {
    try isIn(operand, values.map { try fit($0, to: operand) })
  }

  func isIn(_ operand: Operand, _ values: [StoredValue]) throws -> Condition {
    for value in values { try checkStorable(value, against: operand) }
    var set = Set(values.lazy.map(\.normalized))
    let hasNull = set.remove(.null) != nil
    var condition = Condition.among(operand, set)
    if operand.type == .codable {
      let test = ValueTest { [set, coding = operand.coding] value, _ in
        set.contains(value) || set.contains { coding?.decodeEqual(value, $0) == true }
      }
      condition = .test(test, operand, .constant(.null))
    }
    return hasNull ? .anyOf([condition, .comparing(operand, .equal, .constant(.null))]) : condition
  }

  func match(
    _ text: Operand, _ match: TextMatch, _ options: TextOptions, _ sought: Operand
  ) throws -> Condition {
    for operand in [text, sought]
    where operand.type != nil && operand.type != .string && operand.type != .url {
      throw error(operand, .unsupported("is not text"))
    }
    guard case .constant(.text(let constant)) = sought else {
      return .test(match.test(options: options, constant: nil), text, sought)
    }
    var parts: [Condition] = []
    if match == .prefix && options.isEmpty {
      // The range adds nothing to the meaning, but lets an index be used.
      parts.append(.compare(text, .greaterOrEqual, sought))
      if let end = constant.endOfPrefixRange {
        parts.append(.compare(text, .less, .constant(.text(end))))
      }
    }
    let test = match.test(options: options, constant: constant)
    return .allOf(parts + [.test(test, text, .constant(.null))])
  }

  func calculation(_ function: Calculation.Function, _ arguments: [Operand], _ type: AttributeType?)
    throws -> Operand
  {
    try arguments.forEach(checkIsSingle)
    var arguments = arguments
    if function == .and, type == .uint64, let mask = arguments.firstIndex(where: \.isStorableUInt) {
      // The result has no bit that the mask lacks, so the other side may be too large to store.
      arguments[1 - mask] = arguments[1 - mask].bitPattern
    }
    let typed = arguments.dropFirst(function == .choose ? 1 : 0).first { $0.type != nil }
    let result = Operand.calculation(
      Calculation(function, arguments, as: type ?? typed?.type ?? .int64))
    for case .constant(let value) in arguments { try checkStorable(value, against: result) }
    guard function == .coalesce || function == .choose || result.type != .codable else {
      throw error(result, .unsupported("is stored as JSON, so nothing can be worked out from it"))
    }
    // An index can serve the column itself.
    return function == .coalesce && !arguments[0].mayBeNull ? arguments[0] : result
  }

  private func checkStorable(_ value: StoredValue, against operand: Operand) throws {
    // The JSON of an embedded value that is Codable too would equal nothing.
    if !value.isNull && value.integer == nil { try checkIsSingle(operand) }
    if case .unstorable(let value) = value { throw error(operand, .unstorableValue(value.reason)) }
  }
}

extension QueryNode {
  fileprivate var isConstant: Bool {
    switch kind {
    case .constant, .loose: true
    default: false
    }
  }
}

extension AttributeType {
  /// Whether values of the two types are stored alike, and mean alike.
  fileprivate func isComparable(with other: AttributeType) -> Bool {
    self == other || (integerRange != nil && other.integerRange != nil)
      || Set([self, other]) == [.float, .double]
  }
}

extension Operand {
  fileprivate var coding: (any ValueCoding.Type)? {
    origin?.schema?.coding
  }

  /// For an unsigned value, whether its top bit is sure to be clear.
  fileprivate var isStorableUInt: Bool {
    constant.map { $0.integer ?? 0 >= 0 } ?? (bitPattern == self)
  }

  /// The same bits, with those that `~`, `^` and `|` give as a signed integer, which cannot overflow.
  fileprivate var bitPattern: Operand {
    guard case .calculation(let bits) = self, bits.function == .xor || bits.function == .or else {
      return self
    }
    return .calculation(Calculation(bits.function, bits.arguments.map(\.bitPattern), as: .int64))
  }
}
