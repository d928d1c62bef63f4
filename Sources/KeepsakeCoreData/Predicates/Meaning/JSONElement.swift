import Foundation
import Keepsake

/// An element of an array or a set that is stored as JSON.
struct JSONElement: Decodable {
  /// Null for an element that has parts of its own.
  let value: StoredValue

  init(from decoder: any Decoder) throws {
    let single = try decoder.singleValueContainer()
    if let text = try? single.decode(String.self) {
      value = StoredValue.text(text).normalized
    } else if let flag = try? single.decode(Bool.self) {
      value = .integer(flag ? 1 : 0)
    } else if let real = try? single.decode(Double.self) {
      let integer = real == real.rounded() ? try? single.decode(Int64.self) : nil
      value = integer.map(StoredValue.integer) ?? .real(real)
    } else {
      value = .null
    }
  }

  /// The elements of a Codable attribute, or nil unless it holds an array.
  static func values(in stored: StoredValue) -> [StoredValue]? {
    guard case .blob(let data) = stored else { return nil }
    return (try? JSONDecoder().decode([JSONElement].self, from: data))?.map(\.value)
  }

  /// The bytes of the text, if it is JSON.
  static func wellFormed(_ text: String) -> Data? {
    let data = Data(text.utf8)
    return (try? JSONSerialization.jsonObject(with: data, options: .fragmentsAllowed)).map { _ in
      data
    }
  }

  /// Returns a constant as it would be read back from an array.
  static func value(for term: Term) throws(PredicateFault) -> StoredValue {
    guard case .constant(let constant) = term, constant.kind != .codable else {
      throw .unsupported(
        "comparing the elements of a Codable attribute with other than plain values")
    }
    return switch constant.value {
    case .uuid(let uuid): .text(uuid.uuidString)
    case .blob(let data): .text(data.base64EncodedString())
    default: constant.asPrinted.value
    }
  }
}
