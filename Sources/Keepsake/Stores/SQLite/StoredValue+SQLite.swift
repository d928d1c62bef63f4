import Foundation
import KeepsakeSQLite3

// unsafe: the bytes are borrowed from SQLite, and copied before the initialiser returns.
extension StoredValue {
  /// The tables are STRICT, so a value's storage class follows from `type`.
  @inline(always)
  init(_ value: OpaquePointer?, type: AttributeType, isOptional: Bool) {
    if isOptional && sqlite3_value_type(value) == SQLITE_NULL {
      self = .null
      return
    }
    switch type {
    case .bool, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64:
      self = .integer(sqlite3_value_int64(value))
    case .float, .double, .date: self = .real(sqlite3_value_double(value))
    case .string, .url: self = .text(String(decoding: Self.bytes(of: value), as: UTF8.self))
    case .decimal, .data, .codable, .uuid: self.init(bytes: Self.bytes(of: value), type: type)
    }
  }

  /// A malformed decimal or UUID is passed on as it is, to fail when an object is made from it.
  private init(bytes: UnsafeRawBufferPointer, type: AttributeType) {
    if type == .decimal {
      let text = String(decoding: bytes, as: UTF8.self)
      self = Decimal(canonicalText: text).map(Self.decimal) ?? .text(text)
    } else if type == .uuid && bytes.count == 16 {
      self = .uuid(UUID(uuid: bytes.loadUnaligned(as: uuid_t.self)))
    } else {
      self = .blob(Data(bytes))
    }
  }

  static func bytes(of value: OpaquePointer?) -> UnsafeRawBufferPointer {
    let start = sqlite3_value_blob(value)
    return UnsafeRawBufferPointer(
      start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(value)))
  }
}
