/// Made-up text in several scripts, little of it ASCII.
enum MailText {
  /// A word that is in most bodies.
  static let commonWord = words[0]
  /// A word that is only where it is put, and is not a part of any other.
  static let rareWord = "Überweisung"

  private static let syllables = [
    ["при", "вет", "мос", "ква", "дом", "ра", "бо", "та", "не", "ли", "со", "ны"],
    ["κα", "λη", "μέ", "ρα", "το", "πο", "λι", "νό", "θε", "σι"],
    ["会", "議", "東", "京", "資", "料", "確", "認", "予", "定"],
    ["ré", "çu", "été", "ño", "fü", "mö", "på", "la", "de", "șt"],
  ]

  private static let words = (0..<5_000).map { number in
    var random = SeededGenerator(for: "word", number)
    let script = syllables[number % syllables.count]
    return (0..<random.number(in: 2...4)).map { _ in random.element(of: script) }.joined()
  }

  static func word(using random: inout SeededGenerator) -> String {
    words[random.skewedNumber(below: words.count)]
  }

  /// From 100 to 2,000 bytes of words.
  static func body(hasRareWord: Bool, using random: inout SeededGenerator) -> String {
    // The last word may run over by 25 bytes.
    let length = random.number(in: 100...1_975)
    var body = hasRareWord ? rareWord : word(using: &random)
    body.reserveCapacity(length + 25)
    while body.utf8.count < length {
      body += " "
      body += word(using: &random)
    }
    return body
  }
}
