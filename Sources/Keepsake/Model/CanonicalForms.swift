import Foundation

extension String {
  /// The text in Unicode's composed normal form, by which Keepsake compares and orders.
  var nfc: String {
    if isPlainlyNFC { return self }
    // Foundation adds a final Hangul consonant only to a syllable that it has composed itself.
    let hasFinalJamo = unicodeScalars.contains { (0x11A8...0x11C2).contains($0.value) }
    return (hasFinalJamo ? decomposedStringWithCanonicalMapping : self)
      .precomposedStringWithCanonicalMapping
  }

  /// Whether a quick look shows the text to be in NFC. Asking Foundation takes 100 times as long.
  var isPlainlyNFC: Bool {
    // The first combining mark, U+0300, starts with the byte 0xCC, and only first bytes are as high.
    guard highestByte >= 0xCC else { return true }
    // unsafe: a string's bytes are valid UTF-8, so those of each scalar are all there.
    return utf8.withContiguousStorageIfAvailable { bytes in
      for start in bytes.indices where bytes[start] >= 0xCC {
        let length = (~bytes[start]).leadingZeroBitCount
        var value = UInt32(bytes[start] & (0x7F &>> length))
        for next in 1..<length { value = value << 6 | UInt32(bytes[start + next] & 0x3F) }
        if Unicode.Scalar(value)?.isPlainlyNFC != true { return false }
      }
      return true
    } ?? unicodeScalars.allSatisfy(\.isPlainlyNFC)
  }

  var isASCII: Bool { highestByte < 0x80 }

  private var highestByte: UInt8 {
    // Reading contiguous bytes lets the loop be vectorised.
    utf8.withContiguousStorageIfAvailable { $0.reduce(0, Swift.max) } ?? utf8.reduce(0, Swift.max)
  }

  func hasSameBytes(as other: String) -> Bool {
    utf8.count == other.utf8.count && orderBytes(utf8, other.utf8) == 0
  }
}

extension Unicode.Scalar {
  /// Whether the scalar lies in a common block in which nothing decomposes to something else or
  /// combines with what precedes it.
  var isPlainlyNFC: Bool {
    switch value {
    case ..<0x300, 0x391...0x3CE, 0x400...0x482, 0x2010...0x2027, 0x20A0...0x20BF,
      0x3000...0x3029, 0x3041...0x3096, 0x30A1...0x30FC, 0x4E00...0x9FFF, 0xAC00...0xD7A3,
      0xFF01...0xFF5E, 0x1F300...0x1FAFF:
      true
    default: false
    }
  }
}

extension Decimal {
  /// The number in plain digits with no trailing zeros, so that equal numbers give equal text.
  var canonicalText: String {
    if isZero { return "0" }
    var text = description
    guard text.utf8.contains(UInt8(ascii: ".")) else { return text }
    while text.utf8.last == UInt8(ascii: "0") { text.removeLast() }
    if text.utf8.last == UInt8(ascii: ".") { text.removeLast() }
    return text
  }

  /// Reads plain digits. `Decimal(string:)` alone would accept trailing junk.
  init?(canonicalText text: String) {
    var text = text
    // Foundation's parser is general, and ten times slower than this on everyday amounts.
    if let short = text.withUTF8({ ShortDecimal(UnsafeRawBufferPointer($0)) }) {
      self = short.decimal
      return
    }
    let digits = text.utf8.dropFirst(text.utf8.first == UInt8(ascii: "-") ? 1 : 0)
    let figures = digits.count { (UInt8(ascii: "0")...UInt8(ascii: "9")).contains($0) }
    guard figures > 0, digits.count - figures == (digits.contains(UInt8(ascii: ".")) ? 1 : 0) else {
      return nil
    }
    self.init(string: text, locale: nil)
  }
}
