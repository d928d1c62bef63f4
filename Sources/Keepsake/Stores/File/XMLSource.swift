import Foundation

/// A document in the one form that is safe to give to `XMLParser`: valid UTF-8 with plain line ends.
///
/// The parser traps on other bytes in a comment, and on a processing instruction with no data. It
/// also leaves line ends as they are in CDATA, and does not count a lone CR as one. It can crash on
/// a DOCTYPE, and its time grows with the square of the number of an element's attributes.
struct XMLSource {
  private static let attributeLimit = 256
  private static let sections = [("<?", "?>"), ("<!--", "-->"), ("<![CDATA[", "]]>")]
  private static let encodings: [String: String.Encoding] = [
    "iso-8859-1": .isoLatin1, "latin1": .isoLatin1, "windows-1252": .windowsCP1252,
  ]

  /// The document, with each line where it was.
  private(set) var bytes: [UInt8]

  init(_ original: [UInt8]) throws(XMLFault) {
    bytes = original
    let isWide = original.prefix(2).contains { $0 == 0 || $0 == 0xFF }
    if isWide {
      try convert(from: [0, 0xFE].contains(original[0]) ? .utf16BigEndian : .utf16LittleEndian)
    }
    let hasMark = bytes.starts(with: [0xEF, 0xBB, 0xBF])
    let isUnicode = hasMark || isWide
    if hasMark { bytes.removeFirst(3) }
    if find("\r", from: 0) != nil { unifyLineEnds() }
    if let name = replaceDeclaration(), !isUnicode, !["utf-8", "utf8", "us-ascii"].contains(name) {
      guard let encoding = Self.encodings[name] else {
        throw XMLFault(line: 1, cause: "its declared encoding is not read; save it as UTF-8")
      }
      try convert(from: encoding)
    }
    guard String(validating: bytes, as: UTF8.self) != nil else {
      let valid = zip(bytes, String(decoding: bytes, as: UTF8.self).utf8).prefix(while: ==)
      throw XMLFault(line: 1 + valid.count { $0.0 == 10 }, cause: "the text is not valid UTF-8")
    }
    try checkMarkup()
  }

  private mutating func convert(from encoding: String.Encoding) throws(XMLFault) {
    guard let text = String(bytes: bytes, encoding: encoding) else {
      throw XMLFault(line: 1, cause: "the text is not valid in its encoding")
    }
    bytes = Array(text.utf8)
  }

  private mutating func unifyLineEnds() {
    var previous: UInt8 = 0
    bytes = bytes.compactMap { byte in
      defer { previous = byte }
      return byte == 13 ? 10 : byte == 10 && previous == 13 ? nil : byte
    }
  }

  /// Puts in a declaration that stands for UTF-8, and returns the encoding that the old one named.
  private mutating func replaceDeclaration() -> String? {
    let isDeclared = bytes.starts(with: "<?xml".utf8) && bytes.dropFirst(5).first ?? 0 <= 0x20
    let old = bytes.prefix(isDeclared ? find("?>", from: 0).map { $0 + 2 } ?? 0 : 0)
    let words = old.split { $0 <= 0x20 || "=\"'?".utf8.contains($0) }
    let name = words.drop { !$0.elementsEqual("encoding".utf8) }.dropFirst().first
    let new = Array("<?xml version=\"1.0\"?>".utf8) + old.filter { $0 == 10 }
    bytes = new + bytes[old.count...]
    return name.map { String(decoding: $0, as: UTF8.self).lowercased() }
  }

  /// Refuses a DOCTYPE and crowded tags. Comments and instructions get harmless contents, since after
  /// a fault the parser could go on to read what is in them as markup.
  private mutating func checkMarkup() throws(XMLFault) {
    var (filled, copied, place): ([UInt8], Int, Int) = ([], 0, 1)
    while let start = nextUnusualMarkup(from: place) {
      func fault(_ cause: String) -> XMLFault {
        XMLFault(line: 1 + bytes[..<start].count { $0 == 10 }, cause: cause)
      }
      place = start + 1
      let rest = bytes[start...]
      guard let (opening, closing) = Self.sections.first(where: { rest.starts(with: $0.0.utf8) })
      else {
        if rest.starts(with: "<!DOCTYPE".utf8) { throw fault("a DOCTYPE is not allowed") }
        guard Self.attributeCount(ofTagIn: rest.dropFirst()) <= Self.attributeLimit else {
          throw fault("an element has more than \(Self.attributeLimit) attributes")
        }
        continue
      }
      let inside = start + opening.utf8.count
      let end = find(closing, from: inside) ?? bytes.count
      if closing != "]]>" || end == bytes.count {
        filled += bytes[copied..<inside]
        filled += "x x".utf8
        filled += bytes[inside..<end].filter { $0 == 10 }
        copied = end
      }
      place = end
    }
    if copied > 0 { bytes = filled + bytes[copied...] }
  }

  /// The place of the next `<!` or `<?`, or of a tag with room for too many attributes.
  private func nextUnusualMarkup(from start: Int) -> Int? {
    bytes.withUnsafeBytes { buffer in
      guard let base = buffer.baseAddress else { return nil }
      func tag(from place: Int) -> Int {
        memchr(base + place, 0x3C, buffer.count - place).map { UnsafeRawPointer($0) - base }
          ?? buffer.count
      }
      var place = tag(from: start)
      while place < buffer.count - 1 {
        let second = buffer[place + 1]
        let next = tag(from: place + 1)
        if second == 0x21 || second == 0x3F || next - place > Self.attributeLimit { return place }
        place = next
      }
      return nil
    }
  }

  private static func attributeCount(ofTagIn text: ArraySlice<UInt8>) -> Int {
    var (count, quote): (Int, UInt8?) = (0, nil)
    for byte in text {
      if byte == UInt8(ascii: "<") || byte == UInt8(ascii: ">") && quote == nil { break }
      if byte == quote {
        quote = nil
      } else if quote == nil, byte == UInt8(ascii: "\"") || byte == UInt8(ascii: "'") {
        count = count + 1
        quote = byte
      }
    }
    return count
  }

  private func find(_ text: String, from start: Int) -> Int? {
    let wanted = Array(text.utf8)
    // unsafe: each search and comparison is bounded by what is left of the buffer.
    return bytes.withUnsafeBytes { buffer in
      var place = start
      while place < buffer.count, let base = buffer.baseAddress,
        let found = memchr(base + place, Int32(wanted[0]), buffer.count - place)
      {
        place = base.distance(to: UnsafeRawPointer(found))
        if buffer.count - place >= wanted.count, memcmp(found, wanted, wanted.count) == 0 {
          return place
        }
        place += 1
      }
      return nil
    }
  }
}
