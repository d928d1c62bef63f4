extension StringProtocol {
  /// The text with its control characters written as escapes, so that it stays on one line and
  /// cannot give orders to a terminal.
  package var printable: String {
    guard unicodeScalars.contains(where: \.isControl) else { return String(self) }
    return unicodeScalars.map { $0.isControl ? $0.escaped(asASCII: true) : String($0) }.joined()
  }

  /// The printable text in quotes, for a message.
  package var quoted: String { "'\(printable)'" }

  /// The number of columns that the text takes on a terminal.
  package var displayWidth: Int {
    utf8.allSatisfy { (0x20..<0x7F).contains($0) }
      ? utf8.count : reduce(0) { $0 + ($1.isWide ? 2 : 1) }
  }
}

extension Unicode.Scalar {
  /// Whether a terminal would act on the scalar, or break or reorder a line at it.
  package var isControl: Bool {
    if value < 0xA0 { return value < 0x20 || value >= 0x7F }
    // The only others are an Arabic mark and some general punctuation. Looking one up is slow.
    guard value == 0x61C || (0x2000...0x206F).contains(value) else { return false }
    return [.lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
      || properties.isBidiControl
  }
}

extension Character {
  /// The main blocks of East Asian scripts and full-width forms.
  private static let wideBlocks: [ClosedRange<UInt32>] = [
    0x1100...0x115F, 0x2E80...0xA4CF, 0xAC00...0xD7A3, 0xF900...0xFAFF, 0xFF01...0xFF60,
    0x20000...0x3FFFD,
  ]

  fileprivate var isWide: Bool {
    unicodeScalars.contains { scalar in
      scalar.value >= 0x1100
        && (Self.wideBlocks.contains { $0.contains(scalar.value) } || scalar == "\u{FE0F}"
          || scalar.properties.isEmojiPresentation)
    }
  }
}
