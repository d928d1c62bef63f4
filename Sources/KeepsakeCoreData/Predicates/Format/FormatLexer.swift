import Keepsake

/// A word, a sign or a value in a format string.
struct Token {
  enum Kind {
    case word(String)
    /// A word after `#`, which is never a keyword.
    case name(String)
    case sign(String)
    case literal(Constant)
    /// The last letter of `%@`, `%K`, `%lld` or the like.
    case placeholder(Character)
    case variable(String)
    case aggregation(String)
    case end
  }

  let kind: Kind
  let position: Int

  /// A sign, or a word in upper case.
  var spelling: String? {
    switch kind {
    case .word(let word): word.utf8.allSatisfy { $0 < 0x80 } ? word.uppercased() : nil
    case .sign(let sign): sign
    default: nil
    }
  }
}

/// Splits a format string into tokens.
struct FormatLexer {
  private static let signs = [
    "==", "!=", "<>", "<=", "=<", ">=", "=>", "&&", "||", "**", ":=", "<<", ">>", "=", "<", ">",
    "!", "(", ")",
    "{", "}", "[", "]", ",", ".", "+", "-", "*", "/", ":", "&", "|", "^", "~",
  ]

  // Scalars, since a quote and an accent after it would make one character.
  private var scalars: [Unicode.Scalar] = []
  /// For each scalar, and for the end, the number of its character.
  private var positions: [Int] = []
  private var index = 0

  /// Returns the tokens, of which the last is always the end.
  static func tokens(of format: String) throws -> [Token] {
    let limit = PredicateTranslationError.lengthLimit
    guard format.unicodeScalars.dropFirst(limit).isEmpty else {
      throw PredicateTranslationError(
        .tooLong, at: String(format.unicodeScalars.prefix(limit)).count + 1)
    }
    var lexer = FormatLexer(format)
    var tokens: [Token] = []
    while true {
      _ = lexer.take { $0.properties.isWhitespace }
      let position = lexer.positions[lexer.index]
      guard let first = lexer.peek() else {
        return tokens + [Token(kind: .end, position: position)]
      }
      tokens.append(Token(kind: try lexer.token(from: first, at: position), position: position))
    }
  }

  private init(_ format: String) {
    for (number, character) in format.enumerated() {
      scalars += character.unicodeScalars
      positions += repeatElement(number + 1, count: character.unicodeScalars.count)
    }
    positions.append((positions.last ?? 0) + 1)
  }

  private func peek(_ ahead: Int = 0) -> Unicode.Scalar? {
    index + ahead < scalars.count ? scalars[index + ahead] : nil
  }

  private mutating func take(upTo most: Int = .max, while test: (Unicode.Scalar) -> Bool) -> String
  {
    let taken = scalars[index...].prefix(most).prefix(while: test)
    index += taken.count
    return String(String.UnicodeScalarView(taken))
  }

  private mutating func take(_ text: String) -> Bool {
    guard scalars[index...].starts(with: text.unicodeScalars) else { return false }
    index += text.unicodeScalars.count
    return true
  }

  private mutating func word() -> String { take { $0.properties.isXIDContinue } }

  private mutating func token(from first: Unicode.Scalar, at position: Int) throws -> Token.Kind {
    if first.properties.isXIDStart || first == "_" { return .word(word()) }
    if first.isDigit || (first == "." && peek(1)?.isDigit == true) {
      return .literal(try number(at: position))
    }
    if let sign = Self.signs.first(where: { take($0) }) { return .sign(sign) }
    index += 1
    switch first {
    case "'", "\"": return .literal(Constant(text: try text(until: first, at: position)))
    case "%": return .placeholder(try conversion(at: position))
    case "$", "@", "#":
      let name = word()
      guard !name.isEmpty else {
        throw PredicateTranslationError(.syntax("a name must follow \(first)"), at: position)
      }
      return first == "$" ? .variable(name) : first == "@" ? .aggregation(name) : .name(name)
    default:
      throw PredicateTranslationError(
        .syntax("the character \(first.escaped(asASCII: true)) has no meaning here"), at: position)
    }
  }

  private mutating func number(at position: Int) throws -> Constant {
    var text = word()
    if take(".") { text += "." + word() }
    if text.last == "e" || text.last == "E", !text.hasPrefix("0x") {
      text += take(upTo: 1) { $0 == "+" || $0 == "-" } + word()
    }
    guard let number = StoredValue(number: text) else {
      throw PredicateTranslationError(.syntax("this is not a number"), at: position)
    }
    return Constant(number, .number)
  }

  private mutating func conversion(at position: Int) throws -> Character {
    let width = take { $0.isDigit || $0 == "." }
    if !width.isEmpty, peek() == "$" {
      throw PredicateTranslationError(.unsupported("a numbered placeholder"), at: position)
    }
    _ = take(upTo: 2) { "hlqLztj".unicodeScalars.contains($0) }
    guard let letter = take(upTo: 1, while: "@KdDiuUxXoOfFeEgGaAcCsS".unicodeScalars.contains).first
    else {
      throw PredicateTranslationError(
        .syntax("this is not a placeholder, such as %@, %K or %d"), at: position)
    }
    return letter
  }

  private mutating func text(until quote: Unicode.Scalar, at position: Int) throws -> String {
    // UTF-16, since two \u escapes may make one scalar.
    var units: [UInt16] = []
    while let scalar = peek() {
      index += 1
      if scalar == quote { return String(decoding: units, as: UTF16.self) }
      units += scalar == "\\" ? escape() : Array(scalar.utf16)
    }
    throw PredicateTranslationError(.syntax("the text has no closing quote"), at: position)
  }

  /// An unknown escape keeps its backslash, which `LIKE` or `MATCHES` may give a meaning.
  private mutating func escape() -> [UInt16] {
    let simple = ["\\": "\\", "'": "'", "\"": "\"", "n": "\n", "r": "\r", "t": "\t"]
    if let found = simple.first(where: { take($0.key) }) { return Array(found.value.utf16) }
    let start = index
    for (prefix, length, radix) in [("u", 4, 16), ("U", 4, 16), ("x", 2, 16), ("", 3, 8)]
    where take(prefix) {
      let digits = take(upTo: length) { $0.isASCII && $0.properties.isHexDigit }
      if digits.count == length, let unit = UInt16(digits, radix: radix) { return [unit] }
      index = start
    }
    return Array("\\".utf16)
  }
}

extension Unicode.Scalar {
  fileprivate var isDigit: Bool { ("0"..."9").contains(self) }
}
