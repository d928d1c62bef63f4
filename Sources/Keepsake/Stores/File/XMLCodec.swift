import Foundation

/// The XML format, which the manual's page on stores describes.
struct XMLCodec: StoreCodec {
  static let rootName = "keepsake"
  static let version = 2
  /// Stands for a table or a property whose own name XML does not allow, given as an attribute.
  static let otherName = "_"
  private static let opening = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<\(rootName)"

  var kind: StoreKind { .xml }

  /// The least size of a file with this many values.
  ///
  /// A nil takes memory but no room in the file, so without this a small file could fill memory.
  static func leastSize(forValues count: Int) -> Int { (count - 1_000_000) / 4 }

  func encode(_ contents: StoreContents, tables: [TableSchema]) throws -> [UInt8] {
    var writer = XMLWriter()
    writer.write(
      Self.opening, " format=\"\(Self.version)\" nextID=\"\(contents.nextID)\">\n  <_model>\n")
    writer.write(
      escaping: String(decoding: try contents.schema.json(isPretty: true), as: UTF8.self))
    writer.write("\n  </_model>\n")
    var valueCount = 0
    for table in tables.sorted(by: { $0.name < $1.name }) {
      let tag = XMLWriter.Tag(table.name)
      let columns = table.columns.map { (tag: XMLWriter.Tag($0.name), type: $0.type) }
      contents.tables[table].rows.visit { id, values in
        writer.write("  ", tag.start, " id=\"\(id)\">\n")
        for (column, value) in zip(columns, values) where !value.isNull {
          writer.write(value, of: column.type, as: column.tag)
        }
        valueCount += values.count
        let padding = Self.leastSize(forValues: valueCount) - writer.bytes.count
        if padding > 0 { writer.bytes += repeatElement(UInt8(ascii: " "), count: padding) }
        writer.write("  ", tag.end, "\n")
      }
    }
    writer.write("</\(Self.rootName)>\n")
    return writer.bytes
  }

  func decode(
    _ bytes: [UInt8], of file: StoreFile, builder: (StoredSchema, Int64) throws -> ContentsBuilder?
  ) throws {
    let prolog = XMLProlog(bytes)
    guard prolog.rootName == Self.rootName else {
      // Destroying removes a truncated store, so nothing else may pass for one.
      throw file.error(Self.opening.utf8.starts(with: bytes) ? .truncated : .notAStore)
    }
    try withoutActuallyEscaping(builder) { builder in
      let reader = XMLStoreReader(file: file, size: bytes.count, makeBuilder: builder)
      defer { reader.makeBuilder = nil }
      do {
        try XMLEvents.parse(bytes, with: reader)
        try reader.checkLinks()
      } catch is XMLStoreReader.Stop {
      } catch let fault as XMLFault {
        let ending = bytes.suffix(1 << 20).filter { $0 > 0x20 }
        let isWhole =
          ending.contains(Array("</\(Self.rootName)>".utf8)) || prolog.hasDoctype
        throw file.error(isWhole ? .damaged : .truncated, "line \(fault.line): \(fault.cause)")
      }
    }
  }
}
