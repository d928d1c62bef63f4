import Foundation
import Keepsake

extension Junction {
  func translate(with translator: Translator) throws -> Translation {
    let parts = try translator.conditions(in: self)
    return Translation(isConjunction ? QueryNode.all(parts) : .any(parts))
  }
}

extension PredicateExpressions.Conjunction: Junction {
  var isConjunction: Bool { true }
  var sides: [any PredicateExpression] { [lhs, rhs] }
}

extension PredicateExpressions.Disjunction: Junction {
  var isConjunction: Bool { false }
  var sides: [any PredicateExpression] { [lhs, rhs] }
}

extension PredicateExpressions.Negation: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    Translation(try translator.condition(wrapped).negated)
  }
}

extension PredicateExpressions.Equal: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    Translation(
      try translator.translate(lhs).equals(translator.translate(rhs), as: LHS.Output.self))
  }
}

extension PredicateExpressions.NotEqual: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    Translation(try translator.condition(PredicateExpressions.Equal(lhs: lhs, rhs: rhs)).negated)
  }
}

extension PredicateExpressions.Comparison: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let relations: [PredicateExpressions.ComparisonOperator: StoreAPI.Comparison] = [
      .lessThan: .less, .lessThanOrEqual: .lessOrEqual, .greaterThan: .greater,
      .greaterThanOrEqual: .greaterOrEqual,
    ]
    guard let relation = relations[op] else {
      throw PredicateTranslationError(.unsupported("\(op)"))
    }
    return Translation(
      try translator.translate(lhs).compare(
        relation, translator.translate(rhs), as: LHS.Output.self))
  }
}

extension PredicateExpressions.Range: RangeNode {
  var ends: (lower: any PredicateExpression, upper: any PredicateExpression, StoreAPI.Comparison) {
    (lower, upper, .less)
  }
}

extension PredicateExpressions.ClosedRange: RangeNode {
  var ends: (lower: any PredicateExpression, upper: any PredicateExpression, StoreAPI.Comparison) {
    (lower, upper, .lessOrEqual)
  }
}

extension PredicateExpressions.RangeExpressionContains: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let value = try translator.translate(element)
    func within(_ lower: Translation?, _ upper: Translation?, _ below: StoreAPI.Comparison) throws
      -> QueryNode
    {
      let type = RangeExpression.Output.Bound.self
      let parts = try [
        lower.map { try value.compare(.greaterOrEqual, $0, as: type) },
        upper.map { try value.compare(below, $0, as: type) },
      ]
      return .all(parts.compactMap { $0 })
    }
    if let (lower, upper, below) = (range as? any RangeNode)?.ends {
      return Translation(
        try within(translator.translate(lower), translator.translate(upper), below))
    }
    return Translation(
      try translator.translate(range).condition { range in
        guard case .constant(let constant) = range, let bounded = constant as? any BoundedRange
        else {
          return try Translation(range).test(value) {
            (range: RangeExpression.Output, value: Element.Output) in range.contains(value)
          }
        }
        let ends = bounded.erasedEnds
        return try within(
          ends.lower.map { Translation(.constant($0)) },
          ends.upper.map { Translation(.constant($0)) },
          ends.includesUpper ? .lessOrEqual : .less)
      })
  }
}
