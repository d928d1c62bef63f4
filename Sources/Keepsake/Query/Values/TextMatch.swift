import Foundation

/// The ways to find one text in another. Like Swift's own, they go by whole characters.
package enum TextMatch: Sendable {
  case whole, prefix, suffix, anywhere

  /// Returns a test of two texts. A constant to look for is folded just once.
  package func test(options: TextOptions, constant: String?) -> StoreAPI.ValueTest {
    let constant = constant.map(options.fold)
    return ValueTest(requiring: constant.map { ($0, options) }) { text, sought in
      guard case .text(let text) = text,
        let sought = constant ?? String.decode(sought).map(options.fold)
      else { return false }
      return finds(sought, in: options.fold(text))
    }
  }

  /// Both texts are in NFC, so equal characters have equal bytes.
  private func finds(_ sought: String, in text: String) -> Bool {
    var sought = sought
    var contiguous = text
    contiguous.makeContiguousUTF8()
    let text = contiguous
    func isBoundary(_ offset: Int) -> Bool {
      text.utf8.index(text.startIndex, offsetBy: offset).samePosition(in: text) != nil
    }
    // unsafe: the bytes are only read, and not kept.
    return sought.withUTF8 { sought in
      contiguous.withUTF8 { bytes in
        finds(UnsafeRawBufferPointer(sought), in: UnsafeRawBufferPointer(bytes)) {
          isBoundary($0) && isBoundary($0 + sought.count)
        }
      }
    }
  }

  /// Whether some bytes are among others, from an offset that `accepts` passes.
  // unsafe: no more is compared than lies between a start and the end of the bytes.
  func finds(
    _ sought: UnsafeRawBufferPointer, in bytes: UnsafeRawBufferPointer, where accepts: (Int) -> Bool
  ) -> Bool {
    let lastStart = bytes.count - sought.count
    guard lastStart >= 0, self != .whole || lastStart == 0 else { return false }
    guard let last = sought.last, let wanted = sought.baseAddress, let base = bytes.baseAddress
    else { return true }
    let end = self == .prefix ? 0 : lastStart
    var start = self == .suffix ? lastStart : 0
    // In most scripts a character's last byte tells more than its first.
    while start <= end,
      let found = memchr(base + start + sought.count - 1, Int32(last), end - start + 1)
    {
      start = UnsafeRawPointer(found) - base - (sought.count - 1)
      if memcmp(base + start, wanted, sought.count) == 0, accepts(start) { return true }
      start += 1
    }
    return false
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
