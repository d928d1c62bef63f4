import Foundation

/// Writes values as XML elements, so that any text reads back byte for byte.
struct XMLWriter {
  struct Tag {
    /// Without the closing bracket, so that attributes can follow.
    let start: String
    let end: String

    init(_ name: String) {
      let isPlain = name.wholeMatch(of: /[A-Za-z][A-Za-z0-9_]*/) != nil && name != XMLCodec.rootName
      let escaped = name.unicodeScalars.map {
        $0.properties.isAlphabetic ? String($0) : "&#\($0.value);"
      }
      start = isPlain ? "<\(name)" : "<\(XMLCodec.otherName) name=\"\(escaped.joined())\""
      end = "</\(isPlain ? name : XMLCodec.otherName)>"
    }
  }

  /// The parser refuses a longer run of text than 10 MB.
  private static let partSize = 1 << 20

  var bytes: [UInt8] = []

  mutating func write(_ a: String, _ b: String = "", _ c: String = "") {
    bytes += a.utf8
    bytes += b.utf8
    bytes += c.utf8
  }

  mutating func write(_ value: StoredValue, of type: AttributeType, as tag: Tag) {
    var text = value.plainText(as: type)
    var attribute = ">"
    if type == .string || type == .url || type == .codable, !Self.canHold(text) {
      text = Data(text.utf8).base64EncodedString()
      attribute = " encoding=\"base64\">"
    }
    write("    ", tag.start, attribute)
    if text.utf8.count <= Self.partSize {
      write(escaping: text)
    } else {
      var rest = text.unicodeScalars[...]
      while !rest.isEmpty {
        let part = rest.prefix(Self.partSize)
        write("\n      <_part>")
        write(escaping: String(part))
        write("</_part>")
        rest = rest[part.endIndex...]
      }
      write("\n    ")
    }
    write(tag.end, "\n")
  }

  /// XML has no way to write most control characters. Text that is all space would not survive
  /// being indented, and the parser drops a byte-order mark.
  private static func canHold(_ text: String) -> Bool {
    let isBlank = !text.isEmpty && text.utf8.allSatisfy { $0 <= 0x20 }
    return !isBlank
      && text.unicodeScalars.allSatisfy {
        switch $0.value {
        case 9, 10, 13: true
        case ..<0x20, 0xFEFF, 0xFFFE, 0xFFFF: false
        default: true
        }
      }
  }

  mutating func write(escaping text: String) {
    for byte in text.utf8 {
      switch byte {
      case UInt8(ascii: "&"): write("&amp;")
      case UInt8(ascii: "<"): write("&lt;")
      case UInt8(ascii: ">"): write("&gt;")
      case UInt8(ascii: "\r"): write("&#13;")
      default: bytes.append(byte)
      }
    }
  }
}
