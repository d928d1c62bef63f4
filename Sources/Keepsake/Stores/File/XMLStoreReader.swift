import Foundation

/// Builds a store's rows from its XML, which a person may have edited.
final class XMLStoreReader: XMLHandler {
  /// Ends the reading once the model is known, if that is all that is wanted.
  struct Stop: Error {}

  private enum Place { case outside, root, model, row, value, part }

  var makeBuilder: ((StoredSchema, Int64) throws -> ContentsBuilder?)?
  private let file: StoreFile
  private let size: Int
  private var valueCount = 0
  private var builder: ContentsBuilder?
  private var tables: [String: (schema: TableSchema, columns: [String: Int])] = [:]
  private var links: [(table: TableSchema, column: Int, target: Int64, line: Int)] = []

  private var place = Place.outside
  private var line = 0
  private var nextID: Int64 = 1
  private var table: (schema: TableSchema, columns: [String: Int])?
  private var row = Row(id: 0, values: [])
  private var rowLine = 0
  private var column = 0
  private var isBase64 = false
  private var text = ""
  private var parts: String?

  init(
    file: StoreFile, size: Int,
    makeBuilder: @escaping (StoredSchema, Int64) throws -> ContentsBuilder?
  ) {
    self.file = file
    self.size = size
    self.makeBuilder = makeBuilder
  }

  var takesText: Bool { place == .model || place == .value || place == .part }

  func text(_ more: String) {
    if text.isEmpty { text = more } else { text += more }
  }

  func start(_ element: String, attributes: [String: String], line: Int) throws {
    self.line = line
    let name = element == XMLCodec.otherName ? attributes["name"] ?? element : element
    switch place {
    case .outside:
      guard let version = number(attributes["format"]), version > 0 else {
        throw fault("the format number is missing")
      }
      guard version <= XMLCodec.version else {
        throw file.error(.newerFormat(version: Int(clamping: version)))
      }
      guard let next = number(attributes["nextID"]), next < .max / 2 else {
        throw fault("nextID is not a number")
      }
      nextID = next
      place = .root
    case .root where builder == nil:
      guard element == "_model" else { throw fault("_model must come first") }
      place = .model
    case .root:
      guard let found = tables[name] else { throw fault("the model has no entity \(name)") }
      guard let id = number(attributes["id"]) else { throw fault("\(name) has no numeric id") }
      guard attributes.count == (name == element ? 1 : 2) else {
        throw fault("\(name) may have no attribute but id")
      }
      valueCount += found.schema.columns.count
      guard size >= XMLCodec.leastSize(forValues: valueCount) else {
        throw fault("there are too many nil values for a file of this size")
      }
      row = Row(id: id, values: Array(repeating: .null, count: found.schema.columns.count))
      table = found
      rowLine = line
      place = .row
    case .row:
      guard let found = table?.columns[name] else {
        throw fault("\(table?.schema.name ?? "") has no property \(name)")
      }
      guard row.values[found].isNull else { throw fault("\(name) is given twice") }
      isBase64 = !attributes.isEmpty && attributes["encoding"] == "base64"
      guard attributes.count == (name == element ? 0 : 1) + (isBase64 ? 1 : 0) else {
        throw fault("\(name) has an attribute that is not understood")
      }
      column = found
      parts = nil
      place = .value
    case .value where element == "_part":
      try checkNoText()
      place = .part
    case .model, .value, .part:
      throw fault("the element \(element) is out of place; write < in text as &lt;")
    }
  }

  func end() throws {
    defer { text = "" }
    switch place {
    case .model: try endModel()
    case .part:
      parts = (parts.take() ?? "") + text
      place = .value
    case .value: try endValue()
    case .row: try endRow()
    case .root, .outside:
      guard builder != nil else { throw fault("_model is missing") }
    }
  }

  private func endModel() throws {
    let schema: StoredSchema
    do {
      schema = try StoredSchema(json: Data(text.utf8), of: file.path)
    } catch {
      throw fault("_model is not the JSON of a model")
    }
    guard let made = try makeBuilder?(schema, nextID) else { throw Stop() }
    for table in made.tables {
      tables[table.name] = (
        table, Dictionary(uniqueKeysWithValues: zip(table.columns.map(\.name), 0...))
      )
    }
    builder = made
    place = .root
  }

  private func endValue() throws {
    guard let table = table?.schema else { return }
    let schema = table.columns[column]
    if parts != nil { try checkNoText() }
    var whole: String? = parts ?? text
    if isBase64 {
      whole = whole.flatMap(Data.init(spacedBase64:)).flatMap {
        String(validating: $0, as: UTF8.self)
      }
    }
    guard let value = whole.flatMap({ StoredValue(plainText: $0, as: schema.type) }) else {
      throw fault("\(table.name).\(schema.name) is not \(schema.type.expectedSpelling)")
    }
    if schema.destination != nil, let target = value.integer {
      links.append((table, column, target, line))
    }
    row.values[column] = value
    place = .row
  }

  private func endRow() throws {
    guard let table = table?.schema else { return }
    line = rowLine
    for (column, value) in zip(table.columns, row.values) where value.isNull && !column.isOptional {
      throw fault("\(table.objectID(row.id)) lacks \(column.name)")
    }
    guard builder?.add(row, to: table) == true else {
      throw fault("the id \(row.id) is used twice, or is out of range")
    }
    place = .root
  }

  func checkLinks() throws {
    for (table, column, target, line) in links {
      guard let destination = table.columns[column].destination,
        builder?.hasRow(target, in: destination) == false
      else { continue }
      throw XMLFault(
        line: line,
        cause:
          "\(table.name).\(table.columns[column].name) links to \(target), which does not exist")
    }
  }

  private func checkNoText() throws {
    guard text.utf8.allSatisfy({ $0 <= 0x20 }) else {
      throw fault("there is text outside a _part")
    }
    text = ""
  }

  private func number(_ text: String?) -> Int64? {
    text.flatMap { StoredValue(plainText: $0, as: .int64)?.integer }
  }
  private func fault(_ cause: String) -> XMLFault { XMLFault(line: line, cause: cause) }
}
