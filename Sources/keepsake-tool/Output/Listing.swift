import CommandLineSupport
import Keepsake

/// Writes objects as they come, so that memory does not grow with their number.
protocol Listing {
  mutating func add(_ object: DynamicSnapshot) throws
  mutating func finish() throws
}

/// The ID, the attributes and the to-one relationships of an entity.
private struct Columns {
  private let properties: [(name: String, type: AttributeType)]

  init(_ entity: EntityDescription) {
    properties =
      entity.attributes.map { ($0.name, $0.type) }
      + entity.relationships.filter { !$0.isToMany }.map { ($0.name, .int64) }
  }

  /// No property's name starts with an underscore.
  var names: [String] { ["_id"] + properties.map(\.name) }

  var numeric: Set<Int> {
    let others: [AttributeType] = [.bool, .string, .data, .date, .uuid, .url, .codable]
    return Set(
      [0] + properties.indices.filter { !others.contains(properties[$0].type) }.map { $0 + 1 })
  }

  func cells(of object: DynamicSnapshot) throws -> [Cell] {
    try [Cell(value: .integer(object.objectID.number), type: .int64)]
      + properties.map { Cell(value: try object.storedValue($0.name), type: $0.type) }
  }
}

/// An array with an object on each line.
struct JSONListing: Listing {
  private let columns: Columns
  private let keys: [String]
  private var output = BufferedOutput()
  /// Held back until it is known whether a comma follows.
  private var last: String?

  init(_ entity: EntityDescription) {
    columns = Columns(entity)
    keys = columns.names.map(\.jsonString)
  }

  mutating func add(_ object: DynamicSnapshot) throws {
    try output.print(last.map { $0 + "," } ?? "[")
    let members = try zip(keys, columns.cells(of: object)).map { "\($0): \($1.json)" }
    last = "  {\(members.joined(separator: ", "))}"
  }

  mutating func finish() throws {
    try output.print(last.map { $0 + "\n]" } ?? "[]")
    try output.flush()
  }
}

/// A table whose columns are fitted to its first rows.
struct TableListing: Listing {
  private static let fittedRows = 1_000
  /// A cell that is longer than this is shown whole, but does not widen its column.
  private static let widestColumn = 60

  private let columns: Columns
  private var output = BufferedOutput()
  private var waiting: [[String]]
  private var layout: ColumnLayout?

  init(_ entity: EntityDescription) {
    columns = Columns(entity)
    waiting = [columns.names]
  }

  mutating func add(_ object: DynamicSnapshot) throws {
    waiting.append(try columns.cells(of: object).map(\.text))
    if layout != nil || waiting.count > Self.fittedRows { try write() }
  }

  mutating func finish() throws {
    try write()
    try output.flush()
  }

  private mutating func write() throws {
    let fitted =
      layout
      ?? ColumnLayout(
        fitting: waiting.map { $0.map { String($0.prefix(Self.widestColumn)) } },
        rightAligned: columns.numeric)
    for row in waiting { try output.print(fitted.line(row)) }
    layout = fitted
    waiting = []
  }
}
