import CommandLineSupport
import Foundation
import Keepsake
import KeepsakeCoreData

/// A stored value, written in a way that a predicate can read back.
struct Cell {
  let value: StoredValue
  let type: AttributeType

  /// The value for a person to read. It may hold control characters.
  var text: String {
    guard case .blob(let data) = value, type == .data else { return written.text }
    return data.count == 1 ? "1 byte" : "\(data.count) bytes"
  }

  var json: String {
    if value.isNull { return "null" }
    let (text, isBare) = written
    guard type == .codable else { return isBare ? text : text.jsonString }
    // In well-formed JSON a line break is only spacing, and any other control is within a string.
    let escaped = text.unicodeScalars.map {
      "\n\r\t".unicodeScalars.contains($0) ? " " : $0.isControl ? $0.jsonEscape : String($0)
    }.joined()
    let parsed = try? JSONSerialization.jsonObject(
      with: Data(escaped.utf8), options: .fragmentsAllowed)
    return parsed == nil ? text.jsonString : escaped
  }

  /// The value as text, and whether JSON takes that with no quotes.
  private var written: (text: String, isBare: Bool) {
    switch value {
    case .null, .unstorable: return ("nil", false)
    case .integer(let number): return (type == .bool ? "\(number != 0)" : "\(number)", true)
    case .real(let number):
      if type == .date, let text = Date(timeIntervalSinceReferenceDate: number).iso8601Text {
        return (text, false)
      }
      return type == .float
        ? ("\(Float(number))", Float(number).isFinite) : ("\(number)", number.isFinite)
    case .decimal(let number): return (number.description, !number.isNaN)
    case .text(let text): return (text, false)
    case .uuid(let uuid): return (uuid.uuidString, false)
    case .blob(let data):
      return (
        type == .codable ? String(decoding: data, as: UTF8.self) : data.base64EncodedString(), false
      )
    }
  }
}

extension String {
  /// The text as a JSON string, in which nothing is left that a terminal would act on.
  var jsonString: String {
    guard unicodeScalars.contains(where: { $0 == "\"" || $0 == "\\" || $0.isControl }) else {
      return "\"\(self)\""
    }
    var result = "\""
    for scalar in unicodeScalars {
      switch scalar {
      case "\"", "\\", "\n", "\r", "\t": result += scalar.escaped(asASCII: true)
      case _ where scalar.isControl: result += scalar.jsonEscape
      default: result.unicodeScalars.append(scalar)
      }
    }
    return result + "\""
  }
}

extension Unicode.Scalar {
  fileprivate var jsonEscape: String { utf16.map { String(format: "\\u%04x", Int($0)) }.joined() }
}
