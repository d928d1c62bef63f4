import Foundation
import Keepsake

extension PredicateExpressions.Value: Translatable {
  func translate(with translator: Translator) -> Translation { Translation(.constant(value)) }
}

extension PredicateExpressions.NilLiteral: Translatable {
  func translate(with translator: Translator) -> Translation { Translation(.constant(nil)) }
}

extension PredicateExpressions.Variable: Translatable, VariableNode {
  func translate(with translator: Translator) throws -> Translation {
    guard let outcome = translator.variables[key] else {
      throw PredicateTranslationError(.unsupported("a variable of another predicate"))
    }
    return Translation(outcome)
  }
}

extension PredicateExpressions.KeyPath: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let path: Swift.KeyPath<Root.Output, Output> = keyPath
    return try translator.translate(root).flatMap { owner in
      switch owner {
      case .object: Translation(try attribute(path, of: PropertyPath(startingAt: nil)))
      case .embedded(let value): Translation(try attribute(path, of: value))
      default: Translation(try owner.map { (value: Root.Output) in value[keyPath: path] })
      }
    }
  }

  private func attribute(_ path: Swift.KeyPath<Root.Output, Output>, of owner: PropertyPath) throws
    -> Outcome
  {
    let isStored = MemoryLayout<Root.Output>.offset(of: path) != nil
    let wrapped = (Output.self as? any Wrapping.Type)?.wrappedType ?? Output.self
    if isStored, wrapped is any EmbeddedValue.Type { return .embedded(owner.appending(path.step)) }
    guard isStored, !(Output.self is any Plural.Type),
      let (type, decode) = StoredValue.reading(Output.self)
    else {
      throw PredicateTranslationError(
        .unsupported("\(Root.Output.self).\(path.step.name), which is not a stored attribute,"))
    }
    return .stored(QueryNode(.path(owner.appending(path.step))), type: type) { decode($0) }
  }
}

private protocol Plural {}

extension ToMany: Plural {}

extension PredicateExpressions.ForcedUnwrap: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    try translator.translate(inner)
  }
}

extension PredicateExpressions.NilCoalesce: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let fallback = try translator.translate(rhs)
    return try translator.translate(lhs).flatMap { value in
      if case .stored = value, let first = value.plainNode, fallback.cases.count == 1,
        let second = fallback.cases[0].outcome.plainNode,
        let either = Outcome.calculation(.coalesce, [first, second], as: Output.self)
      {
        return Translation(either)
      }
      return Translation(if: try value.isNil(), then: fallback, else: Translation(value))
    }
  }
}

extension PredicateExpressions.OptionalFlatMap: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    try translator.translate(wrapped).flatMap {
      Translation(
        if: try $0.isNil(), then: Translation(.constant(nil)),
        else: try translator.binding(variable, to: $0).translate(transform))
    }
  }
}

extension PredicateExpressions.Conditional: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let test = try translator.condition(test)
    let choice = try Translation(
      if: test, then: translator.translate(trueBranch), else: translator.translate(falseBranch))
    // Apart, conditions and the branch that is always taken can use an index, and constants can be keys.
    let isStored = choice.cases.contains { if case .stored = $0.outcome { true } else { false } }
    return isStored && !test.isSettled && Output.self != Bool.self
      ? choice.merged(as: Output.self) : choice
  }
}

extension PredicateExpressions.DictionaryKeySubscript: Translatable {
  func translate(with translator: Translator) throws -> Translation {
    let dictionary = try translator.translate(wrapped)
    return try translator.translate(key).flatMap { key in
      guard case .constant(let constant) = key, let key = constant as? Key.Output else {
        throw PredicateTranslationError(.unsupported("a subscript whose key is an attribute"))
      }
      return try dictionary.flatMap { outcome in
        Translation(try outcome.map { (values: Wrapped.Output) in values[key] })
      }
    }
  }
}
