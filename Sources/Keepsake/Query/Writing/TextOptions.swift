import Foundation

/// What a text comparison disregards. The options hold for all of Unicode, in every locale alike.
public struct TextOptions: OptionSet, Sendable {
  /// The options as bits.
  public let rawValue: Int

  /// Creates options from their bits.
  public init(rawValue: Int) { self.rawValue = rawValue }

  /// Upper and lower case count as the same.
  public static let caseInsensitive: TextOptions = TextOptions(rawValue: 1)
  /// Letters with and without accents count as the same.
  public static let diacriticInsensitive: TextOptions = TextOptions(rawValue: 2)

  /// Returns text in NFC with the disregarded differences taken out.
  package func fold(_ text: String) -> String {
    if isEmpty { return text }
    if text.isASCII { return contains(.caseInsensitive) ? text.lowercased() : text }
    return (foldByTable(text) ?? foldByFoundation(text)).nfc
  }

  /// Lends the bytes of what ``fold(_:)`` would return, or returns nil if that takes tables.
  // unsafe: the bytes are only read, and each place of the copy is written before it is lent.
  func foldIfSimple(_ text: UnsafeRawBufferPointer, _ body: (UnsafeRawBufferPointer) -> Bool)
    -> Bool?
  {
    if isEmpty { return body(text) }
    guard text.reduce(0, |) < 0x80 else { return nil }
    guard contains(.caseInsensitive) else { return body(text) }
    return withUnsafeTemporaryAllocation(byteCount: text.count, alignment: 1) { folded in
      for place in text.indices {
        let isCapital = text[place] &- UInt8(ascii: "A") < 26
        folded[place] = isCapital ? text[place] | 0x20 : text[place]
      }
      return body(UnsafeRawBufferPointer(rebasing: folded[..<text.count]))
    }
  }

  private func foldByFoundation(_ text: String) -> String {
    var options: String.CompareOptions = []
    if contains(.caseInsensitive) { options.insert(.caseInsensitive) }
    if contains(.diacriticInsensitive) { options.insert(.diacriticInsensitive) }
    var folded = text.folding(options: options, locale: nil)
    if contains(.diacriticInsensitive), folded.unicodeScalars.contains(where: \.isVowelPoint) {
      folded.unicodeScalars.removeAll(where: \.isVowelPoint)
    }
    return folded
  }

  /// Folds text in which no scalar affects another, which is quicker than asking Foundation.
  private func foldByTable(_ text: String) -> String? {
    let table = Self.tables.value(for: rawValue & 3) {
      // Latin, Greek and Cyrillic.
      (0...0x482 as ClosedRange<UInt32>).compactMap(Unicode.Scalar.init).map { scalar in
        let folded = Array(foldByFoundation(String(scalar)).utf8)
        return scalar.isPlainlyNFC && folded.count <= 7
          ? folded.reversed().reduce(1) { $0 << 8 | UInt64($1) } : 0
      }
    }
    var bytes: [UInt8] = []
    bytes.reserveCapacity(text.utf8.count + 8)
    for scalar in text.unicodeScalars {
      if scalar.value < table.count {
        var entry = table[Int(scalar.value)]
        if entry == 0 { return nil }
        while entry > 1 {
          bytes.append(UInt8(truncatingIfNeeded: entry))
          entry >>= 8
        }
      } else if scalar.isPlainlyNFC && !(0xFF00...0xFFFF).contains(scalar.value)
        && !(0x1F3FB...0x1F3FF).contains(scalar.value)
      {
        // Wide Latin letters have case, and skin tones can count as accents. The rest have neither.
        UTF8.encode(scalar) { bytes.append($0) }
      } else {
        return nil
      }
    }
    return String(decoding: bytes, as: UTF8.self)
  }

  /// For each scalar, the bytes that it folds to, from the low end and closed by a 1; or else 0.
  private static let tables = Memo<Int, [UInt64]>(capacity: 4)
}

extension Unicode.Scalar {
  /// Whether this is one of the optional marks of Hebrew, Arabic or Syriac. Foundation's folding
  /// leaves them in, though most text is written, and searched for, without them.
  fileprivate var isVowelPoint: Bool {
    (0x591...0x74A).contains(value) && properties.generalCategory == .nonspacingMark
      && !(0x653...0x655).contains(value)  // Madda and hamza make other letters.
  }
}
