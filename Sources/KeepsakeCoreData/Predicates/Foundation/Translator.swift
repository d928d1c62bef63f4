import Foundation
import Keepsake

/// A node of a `#Predicate` that has an equivalent in a query.
protocol Translatable {
  func translate(with translator: Translator) throws -> Translation
}

/// Walks the expression of a `#Predicate`.
struct Translator {
  var variables: [PredicateExpressions.VariableID: Outcome]
  private var depth = 0

  init(variables: [PredicateExpressions.VariableID: Outcome]) {
    self.variables = variables
  }

  func translate(_ expression: some PredicateExpression) throws -> Translation {
    guard depth < PredicateTranslationError.nestingLimit else {
      throw PredicateTranslationError(.tooDeep)
    }
    if let node = expression as? any Translatable {
      var inner = self
      inner.depth += 1
      return try node.translate(with: inner)
    }
    // Any part that reads nothing from the object has a value already.
    guard let value = try? expression.evaluate(PredicateBindings()) else {
      throw Self.refusal(of: expression)
    }
    return Translation(.constant(value))
  }

  func condition(_ expression: some PredicateExpression) throws -> QueryNode {
    try translate(expression).condition().checkingSize()
  }

  func binding<Value>(_ variable: PredicateExpressions.Variable<Value>, to value: Outcome)
    -> Translator
  {
    var inner = self
    inner.variables[variable.key] = value
    return inner
  }

  /// Returns the conditions of a chain of one operator, so that its length does not count as depth.
  func conditions(in chain: any Junction) throws -> [QueryNode] {
    var (pending, parts): ([any PredicateExpression], [QueryNode]) = (chain.sides.reversed(), [])
    while let next = pending.popLast() {
      if let inner = next as? any Junction, inner.isConjunction == chain.isConjunction {
        pending += inner.sides.reversed()
      } else {
        parts.append(try condition(next))
      }
    }
    return parts
  }

  /// Throws unless a closure's body can be run on an element alone, with no risk of a trap.
  func checkIsSelfContained(_ expression: any PredicateExpression) throws {
    // A chain of `&&` or `||` may have any length, so this does not recurse.
    var pending = [expression]
    while let next = pending.popLast() {
      if let variable = next as? any VariableNode, variables[variable.key] != nil {
        throw PredicateTranslationError(
          .unsupported("a closure over an attribute's elements that reads more than the element"))
      }
      if next is any ArithmeticNode {
        throw PredicateTranslationError(.unsupported("arithmetic on an attribute's elements"))
      }
      guard next is any Translatable || next is any RangeNode else { throw Self.refusal(of: next) }
      let children = Mirror(reflecting: next).children.map(\.value)
      pending += children.compactMap { $0 as? any PredicateExpression }.reversed()
    }
  }

  private static func refusal(of expression: Any) -> PredicateTranslationError {
    let node = String(String(describing: type(of: expression)).prefix { $0 != "<" })
    let forms = [
      "Filter": "filter", "SequenceMaximum": "max()",
      "SequenceMinimum": "min()", "ConditionalCast": "as?", "ForceCast": "as!", "TypeCheck": "is",
      "ExpressionEvaluate": "evaluating another expression",
      "PredicateEvaluate": "evaluating another predicate",
      "CollectionIndexSubscript": "a subscript", "CollectionRangeSubscript": "a subscript",
    ]
    return PredicateTranslationError(
      .unsupported("\(forms[node] ?? node) on an attribute in a #Predicate"))
  }
}

/// `&&` or `||`.
protocol Junction: Translatable {
  var isConjunction: Bool { get }
  var sides: [any PredicateExpression] { get }
}

protocol VariableNode {
  var key: PredicateExpressions.VariableID { get }
}

/// `a..<b` or `a...b`.
protocol RangeNode {
  var ends: (lower: any PredicateExpression, upper: any PredicateExpression, StoreAPI.Comparison) {
    get
  }
}
