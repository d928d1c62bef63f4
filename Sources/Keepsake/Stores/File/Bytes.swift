import Foundation

/// Writes the values of the binary format.
// unsafe: a plain value's bytes are copied while they are lent.
struct ByteWriter {
  var bytes: [UInt8]

  mutating func write(fixed value: some FixedWidthInteger) {
    withUnsafeBytes(of: value.littleEndian) { bytes += $0 }
  }

  mutating func write(varint value: UInt64) {
    var rest = value
    while rest >= 0x80 {
      bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
      rest >>= 7
    }
    bytes.append(UInt8(rest))
  }

  mutating func write(counted data: some Collection<UInt8>) {
    write(varint: UInt64(data.count))
    bytes += data
  }

  mutating func write(text: String) { write(counted: text.utf8) }

  mutating func write(_ value: StoredValue, isOptional: Bool) {
    if isOptional { bytes.append(value.isNull ? 0 : 1) }
    switch value {
    case .null, .unstorable: break
    case .integer(let value): write(varint: UInt64(bitPattern: value << 1 ^ value >> 63))
    case .real(let value): write(fixed: value.bitPattern)
    case .decimal(let value): write(text: value.canonicalText)
    case .text(let value): write(text: value)
    case .blob(let value): write(counted: value)
    case .uuid(let value): withUnsafeBytes(of: value.uuid) { bytes += $0 }
    }
  }
}

/// Reads what ``ByteWriter`` writes. No length in the input is trusted.
struct ByteReader {
  struct Malformed: Error {}

  private let bytes: [UInt8]
  private var offset: Int

  init(_ bytes: [UInt8], from offset: Int) {
    self.bytes = bytes
    self.offset = offset
  }

  var isAtEnd: Bool { offset == bytes.count }

  private mutating func take<Result>(_ count: UInt64, _ body: (UnsafeRawBufferPointer) -> Result?)
    throws -> Result
  {
    guard count <= bytes.count - offset else { throw Malformed() }
    let range = offset..<(offset + Int(count))
    offset = range.upperBound
    // unsafe: the range has just been checked, and no caller keeps the pointer.
    guard let result = bytes.withUnsafeBytes({ body(UnsafeRawBufferPointer(rebasing: $0[range])) })
    else {
      throw Malformed()
    }
    return result
  }

  private mutating func byte() throws -> UInt8 {
    guard offset < bytes.count else { throw Malformed() }
    offset += 1
    return bytes[offset - 1]
  }

  mutating func fixed<Value: FixedWidthInteger & BitwiseCopyable>() throws -> Value {
    try take(UInt64(Value.bitWidth / 8)) { Value(littleEndian: $0.loadUnaligned(as: Value.self)) }
  }

  private mutating func varint() throws -> UInt64 {
    var value: UInt64 = 0
    for shift in stride(from: 0, to: 64, by: 7) {
      let byte = try byte()
      value |= UInt64(byte & 0x7F) << shift
      if byte < 0x80 { return value }
    }
    throw Malformed()
  }

  /// A number small enough that adding two cannot overflow.
  mutating func positiveNumber() throws -> Int64 {
    let value = try varint()
    guard value < Int64.max / 2 else { throw Malformed() }
    return Int64(value)
  }

  mutating func data() throws -> Data { try take(varint()) { Data($0) } }

  mutating func text() throws -> String {
    try take(varint()) { String(decoding: $0, as: UTF8.self) }
  }

  mutating func value(_ type: AttributeType, isOptional: Bool) throws -> StoredValue {
    if isOptional, try byte() == 0 { return .null }
    switch type {
    case .bool, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64:
      let bits = try varint()
      return .integer(Int64(bitPattern: bits >> 1) ^ -Int64(bits & 1))
    case .float, .double, .date:
      let value = Double(bitPattern: try fixed())
      guard !value.isNaN else { throw Malformed() }
      return .real(value)
    case .string, .url: return .text(try text())
    case .decimal:
      guard let value = Decimal(canonicalText: try text()) else { throw Malformed() }
      return .decimal(value)
    case .data, .codable: return .blob(try data())
    case .uuid: return try take(16) { .uuid(UUID(uuid: $0.loadUnaligned(as: uuid_t.self))) }
    }
  }
}
