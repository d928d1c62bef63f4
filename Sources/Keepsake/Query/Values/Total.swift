import Foundation

extension StoreAPI {
  /// An aggregate under way. It is exact, so neither the order of the rows nor who adds them matters.
  public struct Total: Sendable {
    private let function: Aggregate.Function
    private(set) var count = 0

    /// The least or the greatest value or, for a sum, one that cannot be added.
    private var chosen = StoredValue.null

    private var integer = Int128.zero
    private var real = BinarySum()
    private var decimal = DecimalSum()

    /// Creates the total of no values.
    public init(_ aggregate: Aggregate) {
      function = aggregate.function
    }

    /// Takes in a value. Null changes nothing.
    ///
    /// - Parameters:
    ///   - value: One row's value, or the exact sum, the least or the greatest of several.
    ///   - count: The number of values that it stands for.
    public mutating func add(_ value: StoredValue, standingFor count: Int = 1) {
      if value.isNull { return }
      self.count += count
      switch function {
      case .count: break
      case .sum, .average: addToSum(value, isNegated: false)
      case .minimum, .maximum:
        let value = value.normalized
        let wanted = function == .minimum ? -1 : 1
        if chosen.isNull || value.compare(chosen) == wanted { chosen = value }
      }
    }

    /// Adds a decimal to a sum from its canonical text, and returns false if that is malformed.
    mutating func add(decimalText text: UnsafeRawBufferPointer) -> Bool {
      count += 1
      return decimal.add(text, isNegated: false)
    }

    /// The result, if this is a sum of decimals and that is short.
    var shortSum: ShortDecimal? { function == .sum && chosen.isNull ? decimal.shortValue : nil }

    /// Takes a value out of a count or a sum, and returns false if that cannot be done.
    mutating func remove(_ value: StoredValue) -> Bool {
      if value.isNull { return true }
      count -= 1
      if function != .count { addToSum(value, isNegated: true) }
      return chosen.isNull
    }

    private mutating func addToSum(_ value: StoredValue, isNegated: Bool) {
      switch value {
      case .integer(let value): integer += isNegated ? -Int128(value) : Int128(value)
      case .real(let value): real.add(value, isNegated: isNegated)
      case .decimal(let value):
        var text = value.description
        _ = text.withUTF8 { decimal.add(UnsafeRawBufferPointer($0), isNegated: isNegated) }
      default: chosen = value
      }
    }

    /// Returns the result, and throws a ``QueryError`` if the aggregate's type cannot hold it.
    public func result(of aggregate: Aggregate) throws -> StoredValue {
      func failure(_ reason: QueryError.Reason) -> QueryError {
        QueryError(reason, at: aggregate.operand.origin)
      }
      if function == .count { return Int.encode(count) }
      if aggregate.isExtreme { return chosen }
      if case .unstorable(let value) = chosen { throw failure(.unstorableValue(value.reason)) }
      guard chosen.isNull else { throw failure(.unreadable) }
      if function == .average && count == 0 { return .null }
      switch aggregate.type {
      case .decimal:
        guard let sum = decimal.value else { throw failure(.overflow) }
        return .decimal(function == .sum ? sum : sum / Decimal(count))
      case .float, .double:
        let sum = real.value + Double(integer)
        let result = function == .sum ? sum : sum / Double(count)
        return result.isNaN
          ? .null : .real(aggregate.type == .float ? Double(Float(result)) : result)
      case let type:
        guard let sum = Int64(exactly: integer), type.integerRange?.contains(sum) == true else {
          throw failure(.overflow)
        }
        return .integer(sum)
      }
    }
  }
}
