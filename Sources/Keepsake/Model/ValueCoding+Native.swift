import Foundation

extension ValueCoding where Self: FixedWidthInteger {
  static func encode(_ value: Self) -> StoredValue where Value == Self {
    Int64(exactly: value).map(StoredValue.integer)
      ?? refuse(value, because: "it does not fit a signed 64-bit integer")
  }

  static func decode(_ stored: StoredValue) -> Self? {
    stored.integer.flatMap(Self.init(exactly:))
  }
}

extension ValueCoding where Self: BinaryFloatingPoint {
  static func encode(_ value: Self) -> StoredValue where Value == Self {
    // Adding zero turns -0.0 into 0.0, as SQLite would.
    value.isNaN ? refuse(value, because: "it is not a number") : .real(Double(value) + 0)
  }

  static func decode(_ stored: StoredValue) -> Self? {
    if case .real(let value) = stored { Self(value) } else { nil }
  }
}

extension Int: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int64 }
}

extension Int8: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int8 }
}

extension Int16: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int16 }
}

extension Int32: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int32 }
}

extension Int64: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int64 }
}

extension Int128: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .int64 }
}

extension UInt: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint64 }
}

extension UInt8: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint8 }
}

extension UInt16: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint16 }
}

extension UInt32: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint32 }
}

extension UInt64: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint64 }
}

extension UInt128: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .uint64 }
}

extension Float: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .float }
}

extension Double: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .double }
}

extension CGFloat: ValueCoding {
  typealias Value = Self
  static var attributeType: AttributeType { .double }
}

extension Bool: ValueCoding {
  static var attributeType: AttributeType { .bool }
  static func encode(_ value: Bool) -> StoredValue { .integer(value ? 1 : 0) }
  static func decode(_ stored: StoredValue) -> Bool? {
    stored.integer.flatMap { $0 == 0 ? false : $0 == 1 ? true : nil }
  }
}

extension Decimal: ValueCoding {
  static var attributeType: AttributeType { .decimal }
  static func encode(_ value: Decimal) -> StoredValue {
    value.isNaN ? refuse(value, because: "it is not a number") : .decimal(value)
  }
  static func decode(_ stored: StoredValue) -> Decimal? {
    if case .decimal(let value) = stored { value } else { nil }
  }
}

extension String: ValueCoding {
  static var attributeType: AttributeType { .string }
  static func encode(_ value: String) -> StoredValue { .text(value) }
  static func decode(_ stored: StoredValue) -> String? {
    if case .text(let value) = stored { value } else { nil }
  }
}

extension Data: ValueCoding {
  static var attributeType: AttributeType { .data }
  static func encode(_ value: Data) -> StoredValue {
    // A slice would read back with its own indices, and keep all of its parent alive.
    .blob(value.startIndex == 0 ? value : Data(value))
  }
  static func decode(_ stored: StoredValue) -> Data? {
    if case .blob(let value) = stored { value } else { nil }
  }
}

extension Date: ValueCoding {
  static var attributeType: AttributeType { .date }
  static func encode(_ value: Date) -> StoredValue {
    let seconds = value.timeIntervalSinceReferenceDate
    return seconds.isNaN ? refuse(value, because: "it is not a number") : .real(seconds + 0)
  }
  static func decode(_ stored: StoredValue) -> Date? {
    Double.decode(stored).map(Date.init(timeIntervalSinceReferenceDate:))
  }
}

extension UUID: ValueCoding {
  static var attributeType: AttributeType { .uuid }
  static func encode(_ value: UUID) -> StoredValue { .uuid(value) }
  static func decode(_ stored: StoredValue) -> UUID? {
    if case .uuid(let value) = stored { value } else { nil }
  }
}

extension URL: ValueCoding {
  static var attributeType: AttributeType { .url }
  static func encode(_ value: URL) -> StoredValue {
    let stored = StoredValue.text(value.absoluteString)
    return decode(stored) == value
      ? stored : refuse(value, because: "it is relative to another URL; store its absoluteURL")
  }
  static func decode(_ stored: StoredValue) -> URL? {
    String.decode(stored).flatMap { URL(string: $0) }
  }
}

extension ObjectID: ValueCoding {
  static var attributeType: AttributeType { .int64 }
  static func encode(_ value: Self) -> StoredValue { .integer(value.number) }
  static func decode(_ stored: StoredValue) -> Self? {
    if case .integer(let number) = stored { Self(number: number) } else { nil }
  }
}
