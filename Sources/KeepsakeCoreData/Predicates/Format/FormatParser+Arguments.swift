import Keepsake

extension FormatParser {
  /// Reads one step of a key path, or the several that a `%K` may stand for.
  mutating func step(from base: Syntax) throws -> Syntax {
    defer { advance() }
    switch next.kind {
    case .word(let name), .name(let name): return property(QueryStep(name: name), of: base)
    case .aggregation(let name): return try aggregate(name, of: base)
    case .placeholder("K"): return try keyPath(argument(), from: base)
    default: throw expected("the name of a property")
    }
  }

  /// Takes the argument for a placeholder other than `%K`.
  mutating func value(for letter: Character) throws -> Term {
    let term = try Term(
      argument: argument(), at: next.position, mayBeAttribute: peek(-1).spelling != "IN")
    if letter == "@" { return term }
    let wanted: ValueKind = "cCsS".contains(letter) ? .text : .number
    guard case .constant(let constant) = term, constant.kind == wanted || constant.value.isNull
    else {
      throw PredicateTranslationError(
        .argument("%\(letter) takes \(wanted); %@ takes any value"), at: next.position)
    }
    return term
  }

  private mutating func argument() throws -> Any? {
    guard let argument = arguments.popFirst() else {
      throw PredicateTranslationError(
        .argument("this placeholder has no argument"), at: next.position)
    }
    return argument
  }

  /// The argument only ever names properties, whatever characters it holds.
  private mutating func keyPath(_ argument: Any?, from base: Syntax) throws -> Syntax {
    if let keyPath = argument as? any StepConvertible { return property(keyPath.step, of: base) }
    guard case .constant(let constant) = try Term(argument: argument, at: next.position),
      case .text(let text) = constant.value
    else {
      throw PredicateTranslationError(.argument("%K takes a name or a key path"), at: next.position)
    }
    var result = base
    let names = text.split(separator: ".", omittingEmptySubsequences: false)
    for (number, name) in names.enumerated() {
      if number > 0 { try descend() }
      result =
        name.hasPrefix("@")
        ? try aggregate(String(name.dropFirst()), of: result)
        : property(QueryStep(name: String(name)), of: result)
    }
    return result
  }

  private func property(_ step: QueryStep, of base: Syntax) -> Syntax {
    continuing(base) { .property(of: $0, step) }
  }

  private func aggregate(_ name: String, of base: Syntax) throws -> Syntax {
    guard let aggregation = Aggregation.names[name.lowercased()] else {
      throw PredicateTranslationError(.unsupported("@\(name)"), at: next.position)
    }
    return continuing(base) { .aggregate(of: $0, aggregation) }
  }

  /// Adds a step to a key path. `books.@max.pages` is read as `max(books.pages)`.
  private func continuing(_ base: Syntax, with step: (Syntax) -> Syntax.Kind) -> Syntax {
    guard case .aggregate(let members, let aggregation) = base.kind, aggregation != .count else {
      return Syntax(step(base), at: position)
    }
    return Syntax(
      .aggregate(of: Syntax(step(members), at: position), aggregation), at: base.position)
  }
}

/// A key path whose root type is known only at run time.
protocol StepConvertible {
  var step: QueryStep { get }
}

extension PartialKeyPath: StepConvertible {
  var step: QueryStep { QueryStep(self) }
}
