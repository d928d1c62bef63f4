import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

/// Writes one random calculation in both notations, and holds each to what `evaluate` gives.
struct RandomArithmeticTests {
  private typealias Expressions = PredicateExpressions
  private typealias Number = any StandardPredicateExpression<Int>

  private struct Generator {
    var state: UInt64
    let part: Expressions.Variable<Part>

    mutating func random(_ limit: Int) -> Int {
      state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return Int(state >> 33) % limit
    }

    mutating func number(depth: Int) -> (format: String, expression: Number) {
      guard depth > 0 else { return leaf() }
      let (a, b) = (number(depth: depth - 1), number(depth: random(depth)))
      return combine(a.format, a.expression, b.format, b.expression)
    }

    private mutating func leaf() -> (String, Number) {
      let constant = random(9) - 4
      guard random(3) > 0 else { return ("\(constant)", Expressions.Value(constant)) }
      let number = Expressions.KeyPath(root: part, keyPath: \Part.number)
      return ("number", Expressions.NilCoalesce(lhs: number, rhs: Expressions.Value(constant)))
    }

    private mutating func combine(
      _ x: String, _ a: some StandardPredicateExpression<Int>, _ y: String,
      _ b: some StandardPredicateExpression<Int>
    ) -> (String, Number) {
      let divisor = Expressions.Value([-3, 2, 5][random(3)])
      switch random(7) {
      case 0: return ("(\(x) + \(y))", Expressions.Arithmetic(lhs: a, rhs: b, op: .add))
      case 1: return ("(\(x) - \(y))", Expressions.Arithmetic(lhs: a, rhs: b, op: .subtract))
      case 2: return ("(\(x) * \(y))", Expressions.Arithmetic(lhs: a, rhs: b, op: .multiply))
      case 3: return ("(\(x) / \(divisor.value))", Expressions.IntDivision(lhs: a, rhs: divisor))
      case 4:
        return (
          "modulus:by:(\(x), \(divisor.value))", Expressions.IntRemainder(lhs: a, rhs: divisor)
        )
      case 5: return ("-\(x)", Expressions.UnaryMinus(a))
      default:
        let flag = Expressions.KeyPath(root: part, keyPath: \Part.flag)
        return (
          "(flag * \(x) + (1 - flag) * \(y))",
          Expressions.Conditional(test: flag, trueBranch: a, falseBranch: b)
        )
      }
    }
  }

  private static func isLess(
    _ a: some StandardPredicateExpression<Int>, _ b: some StandardPredicateExpression<Int>
  ) -> any StandardPredicateExpression<Bool> {
    Expressions.Comparison(lhs: a, rhs: b, op: .lessThan)
  }

  @Test(arguments: TestStore.all)
  func bothNotationsAgreeWithEvaluate(store: TestStore) async throws {
    let scale = ProcessInfo.processInfo.environment["KEEPSAKE_TEST_SCALE"].flatMap(Int.init) ?? 1
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      let parts = try graph.fetch(Part.all).map(\.wrappedValue)
      for seed in 0..<100 * scale {
        var format = ""
        let predicate = Predicate<Part> { part in
          var generator = Generator(state: UInt64(seed) &* 0x9E37_79B9_7F4A_7C15, part: part)
          let (a, b) = (generator.number(depth: 3), generator.number(depth: 1))
          format = "\(a.format) < \(b.format)"
          return Self.isLess(a.expression, b.expression)
        }
        let expected = try parts.filter(predicate.evaluate)
        #expect(
          try graph.names(Part.filter(predicate)) == expected.map(\.name).joined(), "\(format)")
        // A format string has no `??`.
        let found = try graph.names(Part.filter(format: "number != nil AND \(format)"))
        #expect(found == expected.filter { $0.number != nil }.map(\.name).joined(), "\(format)")
      }
    }
  }
}
