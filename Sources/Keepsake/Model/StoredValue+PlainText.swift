import Foundation

/// Values as people read and type them. What is written reads back exactly.
extension StoredValue {
  package func plainText(as type: AttributeType) -> String {
    switch self {
    case .null, .unstorable: ""
    case .integer(let value): type == .bool ? String(value != 0) : String(value)
    case .real(let value) where type == .date: Self.dateText(value) ?? String(value)
    case .real(let value): type == .float ? String(Float(value)) : String(value)
    case .decimal(let value): value.canonicalText
    case .text(let value): value
    case .blob(let value):
      type == .codable ? String(decoding: value, as: UTF8.self) : value.base64EncodedString()
    case .uuid(let value): value.uuidString
    }
  }

  /// Reads a value. Apart from a string's, space around it does not count.
  package init?(plainText: String, as type: AttributeType) {
    var text = plainText
    if type != .string, text.utf8.first ?? 0 <= 0x20 || text.utf8.last ?? 0 <= 0x20 {
      text = text.trimmingCharacters(in: .whitespacesAndNewlines)
    }
    let value: StoredValue? =
      switch type {
      case .bool: ["true": 1, "1": 1, "false": 0, "0": 0][text.lowercased()].map(Self.integer)
      case .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64:
        Int64(text).flatMap { type.integerRange?.contains($0) == true ? .integer($0) : nil }
      case .float: Float(text).map(Float.encode)
      case .double: Double(text).map(Double.encode)
      case .date: Self.seconds(text).map(Double.encode)
      case .decimal: Decimal(canonicalText: text).map(Decimal.encode)
      case .string: .text(text)
      case .url: URL(string: text).map { .text($0.absoluteString) }
      case .data: Data(spacedBase64: text).map(Self.blob)
      case .codable: .blob(Data(text.utf8))
      case .uuid: UUID(uuidString: text).map(Self.uuid)
      }
    guard let value else { return nil }
    if case .unstorable = value { return nil }
    self = value
  }

  /// ISO 8601 in UTC, unless nine decimals cannot give the date exactly or its year is far off.
  private static func dateText(_ seconds: Double) -> String? {
    guard (-13_000_000_000..<250_000_000_000).contains(seconds) else { return nil }
    let whole = seconds.rounded(.down)
    let text = Date(timeIntervalSinceReferenceDate: whole).formatted(.iso8601)
    if whole == seconds { return text }
    for digits in [1_000, 1_000_000, 1_000_000_000] {
      let fraction = Int(((seconds - whole) * Double(digits)).rounded())
      guard fraction < digits, whole + Double(fraction) / Double(digits) == seconds else {
        continue
      }
      return "\(text.dropLast()).\(String(digits + fraction).dropFirst())Z"
    }
    return nil
  }

  /// Reads ISO 8601 with a time zone, or seconds since 2001 with a decimal point or an exponent. A
  /// bare integer could as well be a year or a Unix time.
  private static func seconds(_ text: String) -> Double? {
    guard text.utf8.count >= 20, text.utf8.contains(UInt8(ascii: ":")) else {
      return Int64(text) == nil ? Double(text) : nil
    }
    let bytes = Array(text.utf8)
    let local =
      String(decoding: bytes[..<19], as: UTF8.self).uppercased().replacingOccurrences(
        of: " ", with: "T") + "Z"
    // The parser rolls a day such as February 30 over, which writing it out again shows.
    guard let date = try? Date.ISO8601FormatStyle().parse(local), date.formatted(.iso8601) == local
    else { return nil }
    let fraction =
      bytes[19] == UInt8(ascii: ".")
      ? bytes[19...].prefix { $0 == UInt8(ascii: ".") || (48...57).contains($0) } : []
    let zone = String(decoding: bytes[(19 + fraction.count)...], as: UTF8.self)
    var offset = 0.0
    if zone != "Z" && zone != "z" {
      guard let match = zone.wholeMatch(of: /([+-][01][0-9]):?([0-5][0-9])/),
        let hours = Double(match.1),
        let minutes = Double(match.2)
      else { return nil }
      offset = Double(signOf: hours, magnitudeOf: abs(hours) * 3_600 + minutes * 60)
    }
    let part = fraction.isEmpty ? 0 : Double(String(decoding: fraction, as: UTF8.self))
    return part.map { date.timeIntervalSinceReferenceDate - offset + $0 }
  }
}

extension AttributeType {
  /// How a value must be written, for an error message.
  package var expectedSpelling: String {
    if let range = integerRange {
      return "a whole number from \(range.lowerBound) to \(range.upperBound)"
    }
    return switch self {
    case .bool: "true or false"
    case .float, .double, .decimal: "a number such as 1234.5"
    case .date: "a date with a time zone, such as 2030-01-31T09:00:00Z"
    case .uuid: "a UUID"
    case .url: "a URL"
    default: "valid base64"
    }
  }
}

extension Data {
  /// Reads base64 that may have been wrapped or indented.
  init?(spacedBase64 text: String) {
    self.init(base64Encoded: Data(text.utf8.filter { $0 > 0x20 }))
  }
}
