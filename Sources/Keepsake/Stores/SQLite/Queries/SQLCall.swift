/// A function of two values that SQL calls back into, and where each of them comes from.
final class SQLCall: Sendable {
  enum Argument {
    case constant(StoredValue)
    case column(AttributeType)

    init(_ operand: Operand) {
      self = operand.constant.map(Self.constant) ?? .column(operand.type ?? .int64)
    }
  }

  let first: Argument
  let second: Argument
  let result: @Sendable (StoredValue, StoredValue) throws -> StoredValue

  let shortcut: Shortcut?

  /// A way to get most results from the bytes that SQLite holds, without making values of them.
  enum Shortcut {
    /// Arithmetic on short decimals.
    case add, subtract, multiply

    /// The result is false unless the first argument has these bytes once it is folded.
    case requires([UInt8], folding: TextOptions)
  }

  init(
    _ first: Operand, _ second: Operand, shortcut: Shortcut?,
    result: @escaping @Sendable (StoredValue, StoredValue) throws -> StoredValue
  ) {
    self.first = Argument(first)
    self.second = Argument(second)
    self.result = result
    self.shortcut = shortcut
  }
}

/// A sum that SQL calls back into, because its own would round at each step.
final class SQLSum {
  let aggregate: Aggregate

  /// The kind of value that is added up.
  let type: AttributeType

  /// Whether each group's total is left in ``finished``, and SQL is not given its result.
  let keepsTotal: Bool

  /// The total of the group whose row is the next to be given.
  var finished: Total?

  init(_ aggregate: Aggregate, keepsTotal: Bool) {
    self.aggregate = aggregate
    self.keepsTotal = keepsTotal
    type = aggregate.operand.type ?? .int64
  }
}
