import Foundation

/// What each function means. Every store's results come from here, or must agree with it.
extension Calculation {
  /// Returns the result for the normalized values of up to two arguments.
  ///
  /// It throws a ``QueryError`` where Swift would trap. What is not a number is null.
  public func result(_ a: StoredValue, _ b: StoredValue = .null) throws -> StoredValue {
    if function == .coalesce { return a.isNull ? b : a }
    if a.isNull || (b.isNull && arguments.count > 1) { return .null }
    // A pending value that cannot be saved passes no comparison, and nor does what is made of it.
    if case .unstorable = a { return a }
    if case .unstorable = b { return b }
    switch (function, a) {
    case (.convert, _): return try converted(a)
    case (.nonZero, _): return a == .integer(0) || a == .real(0) || a == .decimal(0) ? .null : a
    case (.elementCount, .blob(let json)):
      return (try? jsonDecoder.decode([AnyElement].self, from: json)).map { Int.encode($0.count) }
        ?? .null
    case (_, .integer(let a)): return try fitting(integer(Int128(a), Int128(b.integer ?? 0)))
    case (_, .real(let a)): return try real(a, Double.decode(b) ?? 0)
    case (_, .decimal(let a)): return try fitting(decimal(a, Decimal.decode(b) ?? 0))
    case (_, .text(let a)): return try text(a, String.decode(b) ?? "").normalized
    default: throw failure(.unreadable)
    }
  }

  private func failure(_ reason: QueryError.Reason) -> QueryError { QueryError(reason, at: origin) }

  private func integer(_ a: Int128, _ b: Int128) throws -> Int128 {
    if b == 0 && (function == .divide || function == .remainder) { throw failure(.divisionByZero) }
    return switch function {
    case .add: a + b
    case .subtract: a - b
    case .multiply: a * b
    case .divide: a / b
    case .remainder: a % b
    case .magnitude: abs(a)
    case .and: a & b
    case .or: a | b
    case .xor: a ^ b
    case .shiftLeft: truncated(a << b)
    case .shiftRight: truncated(a >> b)
    default: throw failure(.unreadable)
    }
  }

  /// Drops the bits that the type does not have.
  private func truncated(_ value: Int128) -> Int128 {
    guard type != .uint64, let range = type.integerRange else { return value & Int128(UInt64.max) }
    let least = Int128(range.lowerBound)
    return ((value &- least) & (Int128(range.upperBound) - least)) + least
  }

  private func real(_ a: Double, _ b: Double) throws -> StoredValue {
    switch function {
    case .add: fitting(a + b)
    case .subtract: fitting(a - b)
    case .multiply: fitting(a * b)
    case .divide: fitting(a / (b + 0))
    case .power: fitting(pow(a, b))
    case .magnitude: fitting(abs(a))
    case .start(let unit): unit.start(containing: a).map(StoredValue.real) ?? .null
    case .component(let unit): unit.number(at: a).map(Int.encode) ?? .null
    default: throw failure(.unreadable)
    }
  }

  private func decimal(_ a: Decimal, _ b: Decimal) throws -> Decimal {
    switch function {
    case .add: a + b
    case .subtract: a - b
    case .multiply: a * b
    case .divide: if b.isZero { throw failure(.divisionByZero) } else { a / b }
    case .magnitude: abs(a)
    default: throw failure(.unreadable)
    }
  }

  private func text(_ a: String, _ b: String) throws -> StoredValue {
    switch function {
    case .concatenate: .text(a + b)
    case .lowercase: .text(a.lowercased())
    case .uppercase: .text(a.uppercased())
    case .length: Int.encode(a.utf16.count)
    case .naturalSortKey: .text(a.naturalSortKey)
    default: throw failure(.unreadable)
    }
  }

  private func converted(_ value: StoredValue) throws -> StoredValue {
    let isReal = type == .float || type == .double || type == .date
    switch value {
    case .integer(let value):
      if type == .float { return .real(Double(Float(value))) }
      if isReal { return .real(Double(value)) }
      return type == .decimal ? .decimal(Decimal(value)) : try fitting(Int128(value))
    case .real(let value):
      if isReal { return fitting(value) }
      guard type == .decimal else {
        return try fitting(Int128(exactly: value.rounded(.towardZero)))
      }
      // The decimal is the one that the number prints as.
      let text = arguments[0].type == .float ? Float(value).description : value.description
      return try fitting(value.isFinite ? Decimal(string: text, locale: nil) ?? .nan : .nan)
    case .decimal(let value):
      if type == .decimal { return .decimal(value) }
      let text = value.canonicalText
      return isReal
        ? fitting(Double(text) ?? .nan) : try fitting(Int128(text.prefix { $0 != "." }))
    default: throw failure(.unreadable)
    }
  }

  private func fitting(_ value: Int128?) throws -> StoredValue {
    guard let value = value.flatMap(Int64.init(exactly:)),
      type.integerRange?.contains(value) != false
    else { throw failure(.overflow) }
    return .integer(value)
  }

  private func fitting(_ value: Double) -> StoredValue {
    value.isNaN ? .null : .real((type == .float ? Double(Float(value)) : value) + 0)
  }

  private func fitting(_ value: Decimal) throws -> StoredValue {
    guard !value.isNaN else { throw failure(.overflow) }
    return .decimal(value)
  }
}

/// Decodes from any JSON, and keeps none of it.
private struct AnyElement: Decodable {
  init(from decoder: any Decoder) {}
}
