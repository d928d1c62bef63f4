import Foundation

/// The binary format, which the manual's page on stores describes.
struct BinaryCodec: StoreCodec {
  /// The high first byte and the line ends show up a transfer in text mode.
  static let magic: [UInt8] = [0x89] + "KEEP\r\n\u{1A}".utf8
  private static let version: UInt32 = 2
  private static let headerSize = 28

  var kind: StoreKind { .binary }

  func encode(_ contents: StoreContents, tables: [TableSchema]) throws -> [UInt8] {
    var body = ByteWriter(bytes: Array(repeating: 0, count: Self.headerSize))
    body.write(counted: try contents.schema.json())
    body.write(varint: UInt64(contents.nextID))
    for table in tables.sorted(by: { $0.name < $1.name }) {
      let rows = contents.tables[table].rows
      body.write(text: table.name)
      for column in table.columns { body.write(text: column.name) }
      body.write(varint: UInt64(rows.count))
      let optionals = table.columns.map(\.isOptional)
      var lastID: Int64 = 0
      rows.visit { id, values in
        body.write(varint: UInt64(id - lastID))
        lastID = id
        for column in values.indices { body.write(values[column], isOptional: optionals[column]) }
      }
    }
    var header = ByteWriter(bytes: Self.magic)
    header.write(fixed: Self.version)
    header.write(fixed: UInt64(body.bytes.count - Self.headerSize))
    header.write(fixed: CRC32.checksum(body.bytes[Self.headerSize...]))
    header.write(fixed: CRC32.checksum(header.bytes[...]))
    body.bytes.replaceSubrange(..<Self.headerSize, with: header.bytes)
    return body.bytes
  }

  func decode(
    _ bytes: [UInt8], of file: StoreFile, builder: (StoredSchema, Int64) throws -> ContentsBuilder?
  ) throws {
    do {
      var reader = try checkedBody(bytes, of: file)
      let schema = try StoredSchema(json: reader.data(), of: file.path)
      guard let builder = try builder(schema, reader.positiveNumber()) else { return }
      var unread = Dictionary(uniqueKeysWithValues: builder.tables.map { ($0.name, $0) })
      while !unread.isEmpty {
        guard let table = unread.removeValue(forKey: try reader.text()) else {
          throw ByteReader.Malformed()
        }
        try decodeRows(of: table, from: &reader, into: builder)
      }
      guard reader.isAtEnd else { throw ByteReader.Malformed() }
    } catch is ByteReader.Malformed {
      throw file.error(.damaged, "its contents do not fit its model")
    }
  }

  private func checkedBody(_ bytes: [UInt8], of file: StoreFile) throws -> ByteReader {
    guard zip(bytes, Self.magic).allSatisfy(==) else { throw file.error(.notAStore) }
    guard bytes.count >= Self.headerSize else { throw file.error(.truncated) }
    var reader = ByteReader(bytes, from: Self.magic.count)
    let (version, size): (UInt32, UInt64) = try (reader.fixed(), reader.fixed())
    let (bodySum, headerSum): (UInt32, UInt32) = try (reader.fixed(), reader.fixed())
    guard headerSum == CRC32.checksum(bytes[..<(Self.headerSize - 4)]) else {
      throw file.error(.damaged, "the checksum of its header is wrong")
    }
    guard version <= Self.version else {
      throw file.error(.newerFormat(version: Int(clamping: version)))
    }
    guard size <= bytes.count - Self.headerSize else { throw file.error(.truncated) }
    guard size == bytes.count - Self.headerSize,
      bodySum == CRC32.checksum(bytes[Self.headerSize...])
    else {
      throw file.error(.damaged, "its checksum is wrong")
    }
    return reader
  }

  private func decodeRows(
    of table: TableSchema, from reader: inout ByteReader, into builder: ContentsBuilder
  ) throws {
    // The file has the columns in the order of the program that wrote it.
    let columns = try table.columns.map { _ in
      guard let column = table.property(named: try reader.text())?.column else {
        throw ByteReader.Malformed()
      }
      return (
        number: column, type: table.columns[column].type,
        isOptional: table.columns[column].isOptional
      )
    }
    guard Set(columns.map(\.number)).count == columns.count else { throw ByteReader.Malformed() }
    var id: Int64 = 0
    for _ in 0..<(try reader.positiveNumber()) {
      id += try reader.positiveNumber()
      var values = [StoredValue](repeating: .null, count: columns.count)
      for column in columns {
        values[column.number] = try reader.value(column.type, isOptional: column.isOptional)
      }
      guard builder.add(Row(id: id, values: values), to: table) else {
        throw ByteReader.Malformed()
      }
    }
  }
}
