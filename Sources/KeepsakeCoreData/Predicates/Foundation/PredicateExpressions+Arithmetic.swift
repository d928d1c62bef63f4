import Foundation
import Keepsake

/// An operator on numbers. Where Swift would trap, the query throws a `QueryError`.
protocol ArithmeticNode: Translatable, PredicateExpression {
  typealias Parts = (any PredicateExpression, Arithmetic, any PredicateExpression)

  var parts: Parts { get }
}

extension ArithmeticNode {
  func translate(with translator: Translator) throws -> Translation {
    if let value = try? evaluate(PredicateBindings()) { return Translation(.constant(value)) }
    let (left, function, right) = parts
    let first = try translator.translate(left).merged(as: Output.self)
    let second = try translator.translate(right).merged(as: Output.self)
    return try first.flatMap { a in try second.flatMap { Translation(try result(a, function, $0)) }
    }
  }

  private func result(_ a: Outcome, _ function: Arithmetic, _ b: Outcome) throws -> Outcome {
    // A type with a raw value may have operators of its own.
    guard !(Output.self is any RawRepresentable.Type), let x = a.orderedNode, let y = b.orderedNode,
      let result = Outcome.calculation(function, [x, y], as: Output.self)
    else {
      throw PredicateTranslationError(.unsupported("arithmetic on other than stored numbers"))
    }
    guard let real = Output.self as? any FloatingPoint.Type,
      case .stored(let node, _, let read) = result
    else { return result }
    return .real(node) { read($0) ?? real.nan }
  }
}

extension PredicateExpressions.Arithmetic: ArithmeticNode {
  var parts: Parts { (lhs, op == .add ? .add : op == .subtract ? .subtract : .multiply, rhs) }
}

extension PredicateExpressions.IntDivision: ArithmeticNode {
  var parts: Parts { (lhs, .divide, rhs) }
}

extension PredicateExpressions.FloatDivision: ArithmeticNode {
  var parts: Parts { (lhs, .divide, rhs) }
}

extension PredicateExpressions.IntRemainder: ArithmeticNode {
  var parts: Parts { (lhs, .remainder, rhs) }
}

extension PredicateExpressions.UnaryMinus: ArithmeticNode {
  var parts: Parts { (PredicateExpressions.Value(Output.zero), .subtract, wrapped) }
}
