import Keepsake

/// Reads the grammar of `NSPredicate` by recursive descent.
///
/// Conditions and values share one grammar, so that a parenthesis never needs a second reading.
/// A debug build gives a function stack for all of its cases at once, so the ones that every level
/// passes through do little themselves. The deepest string must fit a thread with 512 KB.
struct FormatParser {
  private let tokens: [Token]
  private var index = 0
  var depth = 0
  var arguments: ArraySlice<Any?>
  let variables: [String: Any?]
  /// The variables of the enclosing subqueries.
  var boundVariables: [String] = []

  static func parse(_ format: String, arguments: [Any?], variables: [String: Any?]) throws -> Syntax
  {
    var parser = FormatParser(
      tokens: try FormatLexer.tokens(of: format), arguments: arguments[...], variables: variables)
    let syntax = try parser.disjunction()
    try parser.checkIsCondition(syntax)
    guard case .end = parser.next.kind else { throw parser.expected("AND, OR or the end") }
    guard parser.arguments.isEmpty else {
      let count = "\(arguments.count - parser.arguments.count) of \(arguments.count)"
      throw PredicateTranslationError(
        .argument("only \(count) arguments are used; a placeholder in quotes is plain text"),
        at: parser.next.position)
    }
    return syntax
  }

  var next: Token { peek(0) }

  /// Where the next token is.
  var position: Int { next.position }

  func peek(_ ahead: Int) -> Token { tokens[max(min(index + ahead, tokens.count - 1), 0)] }

  mutating func advance() { index += 1 }

  func isNext(_ spelling: String) -> Bool { next.spelling == spelling }

  mutating func take(_ spelling: String) -> Bool {
    guard isNext(spelling) else { return false }
    advance()
    return true
  }

  mutating func require(_ sign: String) throws {
    guard take(sign) else { throw expected("'\(sign)'") }
  }

  func expected(_ what: String) -> PredicateTranslationError {
    let forms = [
      ":=": "assignment (:=)", "UTI": "UTI-CONFORMS-TO or UTI-EQUALS", "UNION": "UNION",
      "INTERSECT": "INTERSECT", "MINUS": "MINUS",
    ]
    let form = next.spelling.flatMap { forms[$0] }
    return PredicateTranslationError(
      form.map { .unsupported($0) } ?? .syntax("expected \(what)"), at: next.position)
  }

  /// Goes a level deeper. The caller puts `depth` back.
  mutating func descend() throws {
    depth += 1
    guard depth <= PredicateTranslationError.nestingLimit else {
      throw PredicateTranslationError(.tooDeep, at: peek(-1).position)
    }
  }

  /// Throws unless what has just been read can stand as a condition.
  func checkIsCondition(_ syntax: Syntax) throws {
    guard syntax.mayBeCondition else { throw expected("an operator, such as ==") }
  }

  /// Reads conditions that are joined by `AND` and `OR`, or just one condition or value.
  mutating func disjunction() throws -> Syntax {
    var chain = Chain()
    while true {
      let part = try negation()
      if let whole = try add(part, to: &chain) { return whole }
    }
  }

  /// The parts so far of an `OR` of `AND`s.
  private struct Chain {
    var alternatives: [Syntax] = []
    var conjuncts: [Syntax] = []
  }

  /// Takes the `AND` or `OR` after a part or, if there is neither, returns the whole chain.
  private mutating func add(_ part: Syntax, to chain: inout Chain) throws -> Syntax? {
    func joined(_ parts: [Syntax], by join: ([Syntax]) -> Syntax.Kind) -> Syntax {
      parts.count == 1 ? parts[0] : Syntax(join(parts), at: parts[0].position)
    }
    let isAnd = isNext("AND") || isNext("&&")
    let isOr = isNext("OR") || isNext("||")
    guard isAnd || isOr || !chain.alternatives.isEmpty || !chain.conjuncts.isEmpty else {
      return part
    }
    try checkIsCondition(part)
    chain.conjuncts.append(part)
    if !isAnd {
      chain.alternatives.append(joined(chain.conjuncts, by: Syntax.Kind.all))
      chain.conjuncts = []
    }
    guard isAnd || isOr else { return joined(chain.alternatives, by: Syntax.Kind.any) }
    advance()
    return nil
  }

  private mutating func negation() throws -> Syntax {
    if isNext("NOT") || isNext("!") { return try negated() }
    return try isQuantifierNext ? quantified() : comparison()
  }

  private var isQuantifierNext: Bool { ["ANY", "SOME", "ALL", "NONE"].contains(next.spelling) }

  private mutating func negated() throws -> Syntax {
    let position = position
    advance()
    try descend()
    defer { depth -= 1 }
    let part = try negation()
    try checkIsCondition(part)
    return Syntax(.not(part), at: position)
  }

  private mutating func quantified() throws -> Syntax {
    let word = next
    advance()
    return try Self.quantify(comparison(), by: word)
  }

  private static func quantify(_ inner: Syntax, by token: Token) throws -> Syntax {
    let word = token.spelling ?? ""
    guard case .comparison(nil, let left, let operation, let right) = inner.kind else {
      throw PredicateTranslationError(
        .syntax("a single comparison must follow \(word)"), at: token.position)
    }
    let result = Syntax(
      .comparison(word == "ALL" ? .all : .any, left, operation, right), at: inner.position)
    return word == "NONE" ? Syntax(.not(result), at: token.position) : result
  }

  private mutating func comparison() throws -> Syntax {
    let left = try expression()
    guard let operation = try takeOperation() else { return left }
    let right = try expression()
    return Syntax(.comparison(nil, left, operation, right), at: right.position)
  }

  private mutating func takeOperation() throws -> Operation? {
    guard let kind = next.spelling.flatMap({ Operation.Kind.spellings[$0] }) else { return nil }
    advance()
    return Operation(kind: kind, options: try options())
  }

  private mutating func options() throws -> TextOptions {
    guard take("[") else { return [] }
    guard case .word = next.kind, let letters = next.spelling, letters.allSatisfy("CDNL".contains)
    else { throw expected("the options c, d or n") }
    guard !letters.contains("L") else {
      throw PredicateTranslationError(.unsupported("the locale option [l]"), at: next.position)
    }
    advance()
    try require("]")
    // With n the text is said to be normalized already, and the other options do not apply.
    if letters.contains("N") { return [] }
    return TextOptions(letters.map { $0 == "C" ? .caseInsensitive : .diacriticInsensitive })
  }
}
