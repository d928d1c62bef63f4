import Foundation

/// Judges the end state of a save against the model's rules.
struct Validator {
  /// The most bytes of text and data in one object. SQLite refuses a row of 1,000,000,000, and may
  /// have to keep a second spelling of text.
  static let sizeLimit = 256 << 20

  let editor: RowEditor
  let source: any RowSource
  private var failures: [ObjectValidationError.Failure] = []
  var model: ObjectModel { editor.model }

  /// Throws an ``ObjectValidationError`` with every failure among `changes`, which are the editor's.
  ///
  /// - Parameter linksOnly: For changes that are only passing through a parent, whose delete rules
  ///   would otherwise swallow a link to an object that it has deleted.
  static func validate(
    _ changes: [RowChange], _ summary: ChangeSet, in editor: RowEditor, linksOnly: Bool = false
  ) throws {
    var validator = Validator(editor: editor, source: try editor.source())
    for (table, run) in changes.byTable {
      try validator.checkLinks(run, in: table)
      try validator.checkReferences(run, in: table)
      if linksOnly { continue }
      try validator.checkValues(run, in: table)
      try validator.checkDenials(run, in: table)
      for key in table.uniqueKeys { try validator.checkUniqueness(of: key, run, in: table) }
    }
    for (table, entry) in summary.entities where !linksOnly {
      try validator.checkCounts(entry, in: table)
    }
    guard validator.failures.isEmpty else {
      throw ObjectValidationError(
        failures: validator.failures.sorted { $0.object.number < $1.object.number })
    }
  }

  mutating func fail(
    _ table: TableSchema, _ id: Int64, _ properties: [String],
    _ reason: ObjectValidationError.Reason, allowed: String? = nil,
    bound: ObjectValidationError.Bound? = nil
  ) {
    failures.append(
      .init(
        object: table.objectID(id), properties: properties, reason: reason, allowed: allowed,
        brokenBound: bound))
  }

  private mutating func checkValues(_ changes: ArraySlice<RowChange>, in table: TableSchema) throws
  {
    guard table.role == .entity else { return }
    let binding = model.binding(of: table)
    let constrained = table.columns.enumerated().filter { !$1.constraints.isEmpty }
    let checker = binding?.hasChecks == true ? binding : nil
    // Indexing, unlike iterating, does not copy each change.
    for place in changes.indices {
      guard let image = changes[place].newImage else { continue }
      let id = changes[place].id
      // A stored row is within the limits, and stays so while only numbers change.
      if changes[place].isInsertion
        || changes[place].columns.contains(where: { !image[$0].isSmall })
      {
        checkIsStorable(Row(id: id, values: image.values), in: table)
      }
      for (column, schema) in constrained where !table.isWithinNil(column, in: { image[$0] }) {
        for constraint in schema.constraints {
          if let (reason, bound) = Self.breach(of: constraint, by: image[column], schema) {
            fail(
              table, id, [schema.name], reason,
              allowed: constraint.allowed(for: schema.type), bound: bound)
          }
        }
      }
      guard let checker else { continue }
      for (property, message) in try checker.failedChecks(of: Row(id: id, values: image.values)) {
        fail(table, id, property.map { [$0] } ?? [], .failedCheck(message))
      }
    }
  }

  private mutating func checkIsStorable(_ row: Row, in table: TableSchema) {
    var size = 0
    for column in row.values.indices {
      let wasWithinLimit = size <= Self.sizeLimit
      size += row.values[column].byteCount
      if case .unstorable(let value) = row.values[column] {
        fail(table, row.id, [table.columns[column].name], .unstorable(value.reason))
      }
      if wasWithinLimit && size > Self.sizeLimit {
        let why = "it makes the object larger than \(Self.sizeLimit >> 20) MiB"
        fail(table, row.id, [table.columns[column].name], .unstorable(why))
      }
    }
  }

  private static func breach(
    of constraint: ValueConstraint, by value: StoredValue, _ column: ColumnSchema
  ) -> (ObjectValidationError.Reason, ObjectValidationError.Bound?)? {
    switch (constraint, value) {
    case (.required, .null): return (.required, nil)
    case (_, .null), (_, .unstorable): return nil
    case (.range(let bounds), _):
      return bounds.bound(brokenBy: value.normalized).map { (.outOfRange, $0) }
    case (.length(let bounds), .text(let text)):
      return bounds.bound(brokenBy: Int.encode(text.count)).map { (.invalidLength, $0) }
    case (.length(let bounds), .blob(let data)):
      return bounds.bound(brokenBy: Int.encode(data.count)).map { (.invalidLength, $0) }
    case (.pattern(let pattern), .text(let text)):
      let text = text.nfc
      let match = column.patterns[pattern]?.firstMatch(
        in: text, range: NSRange(text.startIndex..., in: text))
      return match == nil ? (.patternMismatch, nil) : nil
    default: return nil
    }
  }

  private mutating func checkUniqueness(
    of key: [Int], _ changes: ArraySlice<RowChange>, in table: TableSchema
  ) throws {
    let columns = ColumnSet(key)
    let names = key.map { table.columns[$0].name }
    var claims: [[StoredValue]: Int64] = [:]
    for change in changes where change.touches(columns) {
      guard let values = change.new?.uniqueKey(key) else { continue }
      if let other = claims[values] {
        fail(table, change.id, names, .notUnique(other: table.objectID(other)))
      } else {
        claims[values] = change.id
      }
    }
    // A row that holds one of the keys now, and keeps it, is a rival.
    let pending = editor.changes[table.number]
    try editor.base().source.forEach(
      in: table, withKey: key, among: Array(claims.keys), reading: columns
    ) { rival, values in
      let keepsKey =
        pending?.hides(rival.id) != true || pending?.row(rival.id)?.uniqueKey(key) == values
      guard keepsKey, let id = claims[values], id != rival.id else { return }
      fail(table, id, names, .notUnique(other: table.objectID(rival.id)))
    }
  }
}

extension Row {
  /// The row's normalized values in a unique key, or nil if they can clash with none.
  func uniqueKey(_ columns: [Int]) -> [StoredValue]? {
    let key = columns.map { values[$0].normalized }
    return key.allSatisfy { if case .unstorable = $0 { false } else { !$0.isNull } } ? key : nil
  }
}

extension RowSource {
  /// Passes to `body` each row that has one of `keys` in `columns`, and that key.
  func forEach(
    in table: TableSchema, withKey columns: [Int], among keys: [[StoredValue]],
    reading wanted: ColumnSet? = nil, _ body: (Row, [StoredValue]) throws -> Void
  ) throws {
    for chunk in keys.chunks(of: columns.count == 1 ? 512 : 1) {
      let parts = columns.enumerated().map { place, column in
        chunk.count == 1
          ? table.condition(column, equals: chunk[chunk.startIndex][place])
          : .isIn(table.operand(column), Set(chunk.lazy.map { $0[place] }))
      }
      var request = FetchRequest(table, where: .all(parts))
      request.columns = wanted
      try forEach(request) { row in try row.uniqueKey(columns).map { try body(row, $0) } }
    }
  }
}

extension StoredValue {
  fileprivate var isSmall: Bool {
    switch self {
    case .text, .blob, .unstorable: false
    default: true
    }
  }
}
