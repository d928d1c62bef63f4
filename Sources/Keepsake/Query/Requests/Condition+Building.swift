/// Builds each condition in one form, so that it gets the same plan however it was written.
extension Condition {
  static func allOf(_ parts: [Condition]) -> Condition {
    if parts.count == 1 { return parts[0] }
    let parts = parts.flatMap(\.conjuncts)
    if parts.contains(where: \.isNever) { return .never }
    return parts.count == 1 ? parts[0] : .all(parts)
  }

  static func anyOf(_ parts: [Condition]) -> Condition {
    var result: [Condition] = []
    // For each column that is tested for equality, its place in the result and its values.
    var lists: [(place: Int, operand: Operand, values: Set<StoredValue>)] = []
    for part in parts.flatMap(\.disjuncts) {
      if part.isAlways { return .always }
      if let (operand, values) = part.listedValues {
        if let known = lists.firstIndex(where: { $0.operand == operand }) {
          lists[known].values.formUnion(values)
          continue
        }
        lists.append((result.count, operand, values))
      }
      result.append(part)
    }
    for list in lists { result[list.place] = .among(list.operand, list.values) }
    return result.count == 1 ? result[0] : .any(result)
  }

  /// - Parameter values: Normalized, and without null.
  static func among(_ operand: Operand, _ values: Set<StoredValue>) -> Condition {
    guard let first = values.first else { return .never }
    return values.count == 1
      ? .comparing(operand, .equal, .constant(first)) : .isIn(operand, values)
  }

  /// - Parameter b: The constant, if just one side is.
  static func comparing(_ a: Operand, _ comparison: Comparison, _ b: Operand) -> Condition {
    guard let value = b.constant else { return .compare(a, comparison, b) }
    if let constant = a.constant { return comparison.holds(constant, value) ? .always : .never }
    if value.isNull && (comparison != .equal || !a.mayBeNull) { return .never }
    switch a {
    case .truth(let condition) where comparison == .equal:
      return value == .integer(1) ? condition : value == .integer(0) ? condition.negated : .never
    case .aggregate(.rowCount, let members):
      // One member settles these, so the others need not be counted.
      switch (comparison, value.integer) {
      case (.greater, 0), (.greaterOrEqual, 1): return .exists(members)
      case (.equal, 0), (.lessOrEqual, 0), (.less, 1):
        return .allOf([members.owner.isPresent, .not(.exists(members))])
      default: break
      }
    default: break
    }
    return .compare(a, comparison, b)
  }

  /// The complement, with `not` only where no positive form says the same.
  var negated: Condition {
    switch self {
    case .not(let part): part
    case .all(let parts): .anyOf(parts.map { $0.negated })
    case .any(let parts): .allOf(parts.map { $0.negated })
    default: opposite(ofPendingValuesToo: true) ?? .not(self)
    }
  }

  /// The complement of a comparison of a column with a constant, in a form that an index can serve.
  ///
  /// - Parameter ofPendingValuesToo: Whether it must hold of a value such as NaN, which fails both.
  func opposite(ofPendingValuesToo: Bool) -> Condition? {
    guard case .compare(let a, let comparison, .constant(let value)) = self, !value.isNull,
      case .column = a
    else { return nil }
    if ofPendingValuesToo, [.float, .double, .decimal, .date, .uint64, .url].contains(a.type) {
      return nil
    }
    if a.type == .bool && comparison == .equal && !a.mayBeNull, let flag = Bool.decode(value) {
      return .compare(a, .equal, .constant(Bool.encode(!flag)))
    }
    return comparison.opposite.map {
      .anyOf([.compare(a, $0, .constant(value)), .comparing(a, .equal, .constant(.null))])
    }
  }

  /// The same condition for rows that have been saved, with no `not` that an index could do without.
  var forStoredRows: Condition {
    switch self {
    case .not(let part): part.opposite(ofPendingValuesToo: false) ?? self
    case .all(let parts) where hasNegation: .allOf(parts.map { $0.forStoredRows })
    case .any(let parts) where hasNegation: .anyOf(parts.map { $0.forStoredRows })
    default: self
    }
  }

  private var hasNegation: Bool {
    switch self {
    case .not: true
    case .all(let parts), .any(let parts): parts.contains { $0.hasNegation }
    default: false
    }
  }

  var isAlways: Bool { if case .all(let parts) = self { parts.isEmpty } else { false } }
  private var isNever: Bool { if case .any(let parts) = self { parts.isEmpty } else { false } }
  private var disjuncts: [Condition] { if case .any(let parts) = self { parts } else { [self] } }

  private var listedValues: (Operand, Set<StoredValue>)? {
    switch self {
    case .isIn(.column(let path), let values): (.column(path), values)
    case .compare(.column(let path), .equal, .constant(let value)) where !value.isNull:
      (.column(path), [value])
    default: nil
    }
  }
}
