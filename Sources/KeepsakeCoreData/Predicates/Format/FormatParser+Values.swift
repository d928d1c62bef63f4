import Keepsake

extension FormatParser {
  /// Reads a value, up to the first operator that binds no more tightly than `precedence`.
  mutating func expression(above precedence: Int = 0) throws -> Syntax {
    let outer = depth
    var left = try factor()
    while let found = Arithmetic.operators[next.spelling ?? ""], found.precedence > precedence {
      advance()
      try descend()
      left = try Self.calculation(left, found.function, expression(above: found.precedence))
    }
    depth = outer
    return left
  }

  private static func calculation(
    _ left: Syntax, _ arithmetic: Arithmetic, _ right: Syntax, at position: Int? = nil
  ) throws -> Syntax {
    try checkingDepth(Syntax(.arithmetic(left, arithmetic, right), at: position ?? left.position))
  }

  /// `depth` cannot count an operator against what is on its left, since that was read before it.
  private static func checkingDepth(_ syntax: Syntax) throws -> Syntax {
    guard syntax.operatorDepth <= PredicateTranslationError.nestingLimit else {
      throw PredicateTranslationError(.tooDeep, at: syntax.position)
    }
    return syntax
  }

  private mutating func factor() throws -> Syntax {
    let position = position
    if take("-") { return try operating(.subtract, on: nil, at: position) }
    if take("~") { return try operating(.xor, on: nil, at: position) }
    _ = take("+")
    // The dots in an argument for `%K` are levels too, up to the end of its key path.
    let outer = depth
    let base = try steps(from: primary())
    depth = outer
    return take("**") ? try operating(.power, on: base, at: position) : base
  }

  /// Reads the right side of `**`, or of a sign with no left side: `-x` is `0 - x`, `~x` is `-1 ^ x`.
  private mutating func operating(_ arithmetic: Arithmetic, on left: Syntax?, at position: Int)
    throws -> Syntax
  {
    try descend()
    defer { depth -= 1 }
    let left = left ?? Syntax(.value(.integer(arithmetic == .xor ? -1 : 0)), at: position)
    return try Self.calculation(left, arithmetic, factor(), at: position)
  }

  private mutating func steps(from base: Syntax) throws -> Syntax {
    var result = base
    while true {
      let position = position
      if take(".") {
        try descend()
        result = try step(from: result)
      } else if take("[") {
        try descend()
        guard take("SIZE") else {
          throw PredicateTranslationError(
            .unsupported("an index, such as [0], [FIRST] or [LAST],"), at: position)
        }
        try require("]")
        result = Syntax(.aggregate(of: result, .count), at: position)
      } else {
        return try Self.checkingDepth(result)
      }
    }
  }

  private mutating func primary() throws -> Syntax {
    if isNext("(") { return try parenthesis() }
    if isNext("{") { return try braces() }
    return try isCallNext() ? call() : atom()
  }

  private mutating func parenthesis() throws -> Syntax {
    advance()
    try descend()
    let inner = try disjunction()
    depth -= 1
    try require(")")
    return inner
  }

  private mutating func braces() throws -> Syntax {
    let position = position
    advance()
    return Syntax(.list(try list(until: "}")), at: position)
  }

  private func isCallNext() throws -> Bool {
    guard case .word = next.kind, try keyword() == nil else { return false }
    return peek(1).spelling == "(" || peek(1).spelling == ":"
  }

  /// Reads a value that has no other within it.
  private mutating func atom() throws -> Syntax {
    let token = next
    let object = Syntax(.object, at: token.position)
    let kind: Syntax.Kind
    switch token.kind {
    case .name, .placeholder("K"): return try step(from: object)
    case .literal(let constant): kind = .value(.constant(constant))
    case .placeholder(let letter): kind = .value(try value(for: letter))
    case .variable(let name) where boundVariables.contains(name): kind = .variable(name)
    case .variable(let name):
      guard let value = variables[name] else {
        throw PredicateTranslationError(
          .argument("the variable $\(name) has no value"), at: token.position)
      }
      kind = .value(try Term(argument: value, at: token.position))
    case .word:
      guard let meaning = try keyword() else { return try step(from: object) }
      kind = meaning
    case .sign, .aggregation, .end: throw expected("a value or a key path")
    }
    advance()
    return Syntax(kind, at: token.position)
  }

  private func keyword() throws -> Syntax.Kind? {
    switch next.spelling {
    case "NIL", "NULL": return .value(.constant(.null))
    case "YES", "TRUE": return .value(.integer(1))
    case "NO", "FALSE": return .value(.integer(0))
    case "TRUEPREDICATE": return .all([])
    case "FALSEPREDICATE": return .any([])
    case "SELF": return .object
    case "ANYKEY": throw PredicateTranslationError(.unsupported("ANYKEY"), at: next.position)
    case "AND", "OR", "NOT", "IN", "ANY", "SOME", "ALL", "NONE", "BETWEEN", "CONTAINS", "LIKE",
      "MATCHES", "BEGINSWITH", "ENDSWITH":
      throw expected("a value or a key path; put # before a name that is a keyword")
    default: return nil
    }
  }
}
