/// The ways to find one text in another. Like Swift's own, they go by whole characters.
package enum TextMatch: Sendable {
  case whole, prefix, suffix, anywhere

  /// Returns a test of two texts. A constant to look for is folded just once.
  package func test(options: TextOptions, constant: String?) -> StoreAPI.ValueTest {
    let constant = constant.map(options.fold)
    return ValueTest(requiring: options.isEmpty ? constant : nil) { text, sought in
      guard case .text(let text) = text,
        let sought = constant ?? String.decode(sought).map(options.fold)
      else { return false }
      return finds(sought, in: options.fold(text))
    }
  }

  private func finds(_ sought: String, in text: String) -> Bool {
    var sought = sought
    var text = text
    guard sought.withUTF8({ sought in text.withUTF8 { finds(sought, in: $0) } }) else {
      return false
    }
    // In ASCII, each byte is a character, apart from the pair CR LF.
    if text.isASCII && !text.utf8.contains(13) { return true }
    return finds(sought[...], in: text[...])
  }

  private func finds<Text: BidirectionalCollection>(_ sought: Text, in text: Text) -> Bool
  where Text.Element: Equatable {
    switch self {
    case .whole: return text.elementsEqual(sought)
    case .prefix: return text.starts(with: sought)
    case .suffix: return text.reversed().starts(with: sought.reversed())
    case .anywhere:
      guard let first = sought.first else { return true }
      var rest = text[...]
      while let start = rest.firstIndex(of: first) {
        if rest[start...].starts(with: sought) { return true }
        rest = rest[start...].dropFirst()
      }
      return false
    }
  }
}

extension String {
  /// Text whose bytes sort as people expect: case and accents count last, and 2 comes before 10.
  public var naturalSortKey: String {
    var key: [UInt8] = []
    var rest = Array(TextOptions([.caseInsensitive, .diacriticInsensitive]).fold(self).utf8)[...]
    key.reserveCapacity(rest.count + utf8.count + 8)
    let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
    while let first = rest.first {
      guard digits.contains(first) else {
        // The zero byte is kept for the end of the key.
        key.append(Swift.max(rest.removeFirst(), 1))
        continue
      }
      // A longer number is greater, so its length goes first, after the length of that.
      let run = rest.prefix(while: digits.contains)
      let number = run.drop { $0 == digits.lowerBound }
      let length = String(number.count).utf8
      key += [digits.lowerBound, digits.lowerBound + UInt8(length.count)] + length
      key += number
      rest = rest[run.endIndex...]
    }
    key.append(0)
    key += utf8
    return String(decoding: key, as: UTF8.self)
  }

  /// The least text, in NFC, that is greater than all texts that start with this one.
  var endOfPrefixRange: String? {
    var scalars = unicodeScalars
    guard let last = scalars.popLast(), let next = Unicode.Scalar(last.value + 1) else {
      return nil
    }
    scalars.append(next)
    return String(scalars).isPlainlyNFC ? String(scalars) : nil
  }
}
