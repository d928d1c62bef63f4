import Foundation

/// The stored form of a Codable attribute, as a tree that can be edited without its Swift type.
enum JSON: Codable, Hashable, Sendable {
  case null
  case flag(Bool)
  case decimal(Decimal)
  case real(Double)
  case text(String)
  case array([JSON])
  case object([String: JSON])

  /// Any key of an object.
  struct Key: CodingKey {
    let stringValue: String
    var intValue: Int? { Int(stringValue) }

    init(stringValue: String) {
      self.stringValue = stringValue
    }

    init(intValue: Int) {
      stringValue = String(intValue)
    }
  }

  /// Nil unless the value is JSON.
  init?(stored: StoredValue) {
    guard case .blob(let data) = stored, let json = try? jsonDecoder.decode(Self.self, from: data)
    else { return nil }
    self = json
  }

  /// Nil if the value cannot be encoded.
  init?(encoding value: some Encodable) {
    guard let data = try? jsonEncoder.encode(value) else { return nil }
    self.init(stored: .blob(data))
  }

  var stored: StoredValue { StoredValue(encodingAsJSON: self) }

  /// - Parameters:
  ///   - type: The type to decode.
  ///   - key: The key that the decoder is to find itself under.
  func decoded<Value: Decodable>(as type: Value.Type, under key: String = "") throws -> Value? {
    try jsonDecoder.decode([String: Value].self, from: jsonEncoder.encode([key: self]))[key]
  }

  /// The members of an object, and none of anything else.
  var members: [String: JSON] { if case .object(let members) = self { members } else { [:] } }

  /// The elements of an array, and none of anything else.
  var elements: [JSON] { if case .array(let elements) = self { elements } else { [] } }

  /// Nil for null, which to a decoder is much the same as nothing.
  var value: JSON? { self == .null ? nil : self }

  init(from decoder: any Decoder) throws {
    let value = try decoder.singleValueContainer()
    if value.decodeNil() {
      self = .null
      return
    }
    // A container can be asked what it holds only by trying.
    self =
      try (try? value.decode(String.self)).map(Self.text)
      ?? (try? value.decode(Double.self)).map { Self.number($0, in: value) }
      ?? (try? value.decode(Bool.self)).map(Self.flag)
      ?? (try? value.decode([String: JSON].self)).map(Self.object)
      ?? .array(value.decode([JSON].self))
  }

  /// A decimal has more digits than a double, and a double has the wider range.
  private static func number(_ real: Double, in value: any SingleValueDecodingContainer) -> JSON {
    guard let decimal = try? value.decode(Decimal.self), Double(decimal.description) == real else {
      return .real(real)
    }
    return .decimal(decimal)
  }

  func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    switch self {
    case .null: try container.encodeNil()
    case .flag(let value): try container.encode(value)
    case .decimal(let value): try container.encode(value)
    case .real(let value): try container.encode(value)
    case .text(let value): try container.encode(value)
    case .array(let value): try container.encode(value)
    case .object(let value): try container.encode(value)
    }
  }
}

extension [JSON] {
  /// The entries of a dictionary that is stored as its keys and values in turn.
  var entries: [(key: JSON, value: JSON)] {
    stride(from: 1, to: count, by: 2).map { (self[$0 - 1], self[$0]) }
  }
}

extension StoredValue {
  init(encodingAsJSON value: some Encodable) {
    // The encoder's own error is not passed on, because it prints the value.
    self =
      (try? jsonEncoder.encode(value)).map(Self.blob)
      ?? .unstorable(UnstorableValue(value, because: "it cannot be encoded"))
  }
}

let jsonEncoder: JSONEncoder = {
  let encoder = JSONEncoder()
  encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
  encoder.nonConformingFloatEncodingStrategy = .convertToString(
    positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
  return encoder
}()

let jsonDecoder: JSONDecoder = {
  let decoder = JSONDecoder()
  decoder.nonConformingFloatDecodingStrategy = .convertFromString(
    positiveInfinity: "inf", negativeInfinity: "-inf", nan: "nan")
  return decoder
}()
