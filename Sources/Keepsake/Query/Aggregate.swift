import Foundation

/// A way to reduce many values to one. Every store's aggregates are worked out here.
struct Aggregate<Result: Sendable>: Sendable {
  let kind: AggregateKind
  let selection: Selection<Result>

  init(_ kind: AggregateKind, _ node: QueryNode) {
    self.kind = kind
    selection = Selection(node)
  }

  func result(_ totals: Totals, of operand: Operand, _ resolver: QueryResolver) throws -> Result {
    if let reason = totals.unstorable?.reason {
      throw resolver.error(operand, .unstorableValue(reason))
    }
    let value: StoredValue? =
      switch kind {
      case .count: Int.encode(totals.count)
      case .minimum, .maximum: totals.extreme
      case .sum: totals.sum(as: operand.type)
      case .average: totals.average(as: operand.type)
      }
    guard kind == .sum || kind == .average else {
      return try selection.value(value ?? .null, of: operand, resolver)
    }
    guard let result = value.flatMap(StoredValue.decoder(for: Result.self)) else {
      throw resolver.error(operand, .overflow)
    }
    return result
  }
}

enum AggregateKind {
  case count, sum, minimum, maximum, average

  func add(_ value: StoredValue, to totals: inout Totals) {
    if value.isNull { return }
    totals.count += 1
    switch self {
    case .count: break
    case .sum, .average: totals.add(value)
    case .minimum, .maximum:
      let order = totals.extreme.map { value.normalized.compare($0.normalized) }
      if order.map({ self == .minimum ? $0 < 0 : $0 > 0 }) ?? true { totals.extreme = value }
    }
  }
}

/// What has been seen of the values that are not null.
struct Totals {
  fileprivate var count = 0
  fileprivate var extreme: StoredValue?
  /// A pending value that could not be added.
  fileprivate var unstorable: UnstorableValue?
  /// Wide enough that overflow does not depend on the order of rows.
  private var integer = Int128.zero
  private var real = 0.0
  private var decimal = Decimal.zero
  private var isExact = true

  fileprivate mutating func add(_ value: StoredValue) {
    switch value {
    case .integer(let value): integer += Int128(value)
    case .real(let value): real += value
    case .decimal(let value):
      let sum = decimal + value
      // Decimal addition rounds in silence beyond 38 digits.
      isExact = isExact && sum - value == decimal && sum - decimal == value
      decimal = sum
    case .unstorable(let value): unstorable = value
    default: isExact = false
    }
  }

  fileprivate func sum(as type: AttributeType?) -> StoredValue? {
    guard isExact else { return nil }
    return switch type {
    case .float, .double: .real(real)
    case .decimal: decimal.isNaN ? nil : .decimal(decimal)
    default: Int64(exactly: integer).map(StoredValue.integer)
    }
  }

  fileprivate func average(as type: AttributeType?) -> StoredValue? {
    // A mean is rounded anyway, so its sum need not be exact.
    guard !decimal.isNaN else { return nil }
    guard count > 0 else { return .null }
    return type == .decimal
      ? .decimal(decimal / Decimal(count)) : .real((real + Double(integer)) / Double(count))
  }
}
