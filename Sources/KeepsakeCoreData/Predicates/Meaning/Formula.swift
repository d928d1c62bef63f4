import Foundation
import Keepsake

/// A single value that is worked out in Swift from some fields.
struct Formula: Sendable {
  /// The fields, of which no two have the same identity.
  let inputs: [Field]
  let kind: ValueKind
  /// Takes a value for each input.
  let evaluate: @Sendable ([StoredValue]) -> StoredValue

  /// A constant where there are no inputs.
  var term: Term { inputs.isEmpty ? .constant(Constant(evaluate([]), kind)) : .formula(self) }

  func map(to kind: ValueKind, _ transform: @escaping @Sendable (StoredValue) -> StoredValue)
    -> Formula
  {
    Formula(inputs: inputs, kind: kind) { transform(evaluate($0)) }
  }

  func combined(
    with other: Formula, to kind: ValueKind,
    _ combine: @escaping @Sendable (StoredValue, StoredValue) -> StoredValue
  ) -> Formula {
    var all = inputs
    let places = other.inputs.map { input in
      if let place = all.firstIndex(where: { $0.identity == input.identity }) { return place }
      all.append(input)
      return all.count - 1
    }
    return Formula(inputs: all, kind: kind) { values in
      combine(evaluate(values), other.evaluate(places.map { values[$0] }))
    }
  }

  /// The condition that the value is 1.
  func condition() throws(PredicateFault) -> QueryNode {
    switch inputs.count {
    case 0: return evaluate([]) == .integer(1) ? .all([]) : .any([])
    case 1: return .test(inputs[0].node) { a, _ in evaluate([a]) == .integer(1) }
    case 2: return .test(inputs[0].node, inputs[1].node) { evaluate([$0, $1]) == .integer(1) }
    default: throw .unsupported("arithmetic on more than two properties in one comparison")
    }
  }
}

extension Formula {
  init(_ constant: Constant) {
    self.init(inputs: [], kind: constant.kind) { _ in constant.value }
  }

  init(_ field: Field) {
    self.init(inputs: [field], kind: field.kind) { [type = field.type] values in
      // A Float counts as the number that it prints as, so that its 0.1 is everyone else's.
      guard type == .float, case .real(let real) = values[0] else { return values[0] }
      return .real(Double(Float(real).description) ?? real)
    }
  }
}

enum Arithmetic: String, Sendable {
  case add = "+"
  case subtract = "-"
  case multiply = "*"
  case divide = "/"
  case power = "**"

  func apply(_ a: Formula, _ b: Formula) throws(PredicateFault) -> Formula {
    let kind: ValueKind
    switch (a.kind, self, b.kind) {
    case (.number, _, .number), (.date, .subtract, .date): kind = .number
    case (.date, .add, .number), (.date, .subtract, .number), (.number, .add, .date): kind = .date
    case (.null, _, _), (_, _, .null): return Formula(Constant.null)
    default: throw .wrongType("\(rawValue) cannot be used on \(a.kind) and \(b.kind)")
    }
    return a.combined(with: b, to: kind) { apply($0, $1) }
  }

  /// Nothing traps: an overflow widens, and what has no answer is nil.
  func apply(_ a: StoredValue, _ b: StoredValue) -> StoredValue {
    switch (a, b) {
    case (.integer(let x), .integer(let y)) where self != .power:
      guard self != .divide || y != 0 else { return .null }
      let x = Int128(x)
      let y = Int128(y)
      let exact = self == .divide ? x / y : ring(x, y)
      return Int64(exactly: exact).map(StoredValue.integer)
        ?? StoredValue(number: exact.description) ?? .null
    case (.real, _), (_, .real): break
    default:
      guard self != .power, let x = a.decimal, let y = b.decimal else { break }
      let result = self == .divide ? x / y : ring(x, y)
      if !result.isNaN { return .decimal(result) }
    }
    guard let x = a.double, let y = b.double, self != .divide || y != 0 else { return .null }
    let result = self == .power ? pow(x, y) : self == .divide ? x / y : ring(x, y)
    return result.isNaN ? .null : .real(result)
  }

  private func ring<Number: Numeric>(_ x: Number, _ y: Number) -> Number {
    self == .add ? x + y : self == .subtract ? x - y : x * y
  }
}

enum ScalarFunction: String, Sendable {
  case lowercase, uppercase, length, abs

  func apply(to value: Formula) throws(PredicateFault) -> Formula {
    let wanted: ValueKind = self == .abs ? .number : .text
    guard value.kind == wanted || value.kind == .null else {
      throw .wrongType("\(rawValue) needs \(wanted), not \(value.kind)")
    }
    return value.map(to: self == .length ? .number : wanted) { value in
      switch (self, value) {
      case (.lowercase, .text(let text)): StoredValue.text(text.lowercased()).normalized
      case (.uppercase, .text(let text)): StoredValue.text(text.uppercased()).normalized
      case (.length, .text(let text)): .integer(Int64(text.utf16.count))
      case (.abs, _) where value.ordering(.integer(0)) ?? 0 < 0:
        Arithmetic.subtract.apply(.integer(0), value)
      default: value
      }
    }
  }
}
