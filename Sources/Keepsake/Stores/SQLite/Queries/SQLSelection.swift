/// The columns that a query selects: those of its rows, and then the values that SQL works out.
struct SQLSelection {
  private enum Source {
    case constant(StoredValue)
    case row(column: Int?)
    case result(index: Int32, AttributeType)

    /// Text of another row, which is followed by that row's `_spelling`.
    case linkedText(index: Int32, ColumnPath)
  }

  let layout: SQLRowLayout
  private let values: [Operand]
  private let sources: [Source]

  /// - Parameter layout: It includes the row's own columns that are among the values.
  init(_ layout: SQLRowLayout, computing values: [Operand] = []) {
    self.layout = layout
    self.values = values
    var next = Int32(layout.names.count + 1)
    sources = values.map { operand in
      if let value = operand.constant { return .constant(value) }
      if let path = operand.ownPath { return .row(column: path.column) }
      let index = next
      if case .column(let path) = operand, path.schema?.isText == true {
        next += 2
        return .linkedText(index: index, path)
      }
      next += 1
      return .result(index: index, operand.type ?? .int64)
    }
  }

  /// Whether it has whole rows, or values that take work.
  var isWide: Bool {
    layout.isWhole || values.contains { $0.constant == nil && $0.ownPath == nil }
  }

  func columns(_ writer: inout SQLWriter) -> String {
    var text = layout.selection
    for (operand, source) in zip(values, sources) {
      switch source {
      case .constant, .row: break
      case .result: text += ", \(writer.sql(operand))"
      case .linkedText(_, let path):
        text += ", \(writer.sql(path)), \(writer.alias(of: path))._spelling"
      }
    }
    return text
  }

  /// The number by which ORDER BY can name a value, if it is worked out here.
  func position(of operand: Operand) -> Int32? {
    guard let place = values.firstIndex(of: operand), case .result(let index, _) = sources[place]
    else { return nil }
    return index + 1
  }

  func read(_ statement: SQLiteStatement, of row: Row, into result: inout [StoredValue]) throws {
    for (place, source) in sources.enumerated() {
      result[place] =
        switch source {
        case .constant(let value): value
        case .row(let column): column.map { row.values[$0] } ?? .integer(row.id)
        case .result(let index, let type): statement.value(at: index, type: type, isOptional: true)
        case .linkedText(let index, let path): try text(at: index, of: path, in: statement, row.id)
        }
    }
  }

  private func text(
    at index: Int32, of path: ColumnPath, in statement: SQLiteStatement, _ id: Int64
  )
    throws -> StoredValue
  {
    let value = statement.value(at: index, type: .string, isOptional: true)
    guard case .blob(let json) = statement.value(at: index + 1, type: .data, isOptional: true),
      let name = path.schema?.name,
      let text = try SQLRowLayout.spellings(in: json, of: id, in: layout.table)[name],
      value == .text(text.nfc)
    else { return value }
    return .text(text)
  }
}
