/// Resolves embedded values as wholes.
extension QueryResolver {
  /// The condition that the value at the end of a path has the parts of a constant.
  func hasParts(_ path: PropertyPath, of constant: (any EmbeddedValue)?) throws -> Condition {
    var (owner, property) = try resolve(path)
    let binding = model.binding(of: owner.table)
    guard let presence = property?.column, let constant,
      let parts = binding?.columns(of: constant, at: presence)
    else {
      owner.column = property?.column
      return .comparing(.column(owner), .equal, .constant(.null))
    }
    return .allOf(
      try parts.map { column, value in
        owner.column = column
        return try isIn(.column(owner), [value])
      })
  }

  /// Pairs the columns of two embedded values, or returns nil unless the first is one and the second is no
  /// constant.
  func pairedParts(_ a: Operand, _ b: Operand) throws -> [(ColumnPath, ColumnPath)]? {
    guard let first = a.embeddedColumns, b.constant == nil else { return nil }
    guard let second = b.embeddedColumns, first.map(\.name) == second.map(\.name) else {
      throw error(a, .unsupported("is an embedded value, and the other has not the same parts"))
    }
    return zip(first, second).map { ($0.path, $1.path) }
  }

  /// Throws if a value is embedded, where a single one is needed.
  func checkIsSingle(_ operand: Operand) throws {
    guard operand.embeddedColumns != nil else { return }
    throw error(operand, .unsupported("is an embedded value, so name one of its parts"))
  }
}

extension Operand {
  /// For an embedded value, its own column and those of its parts, by their names within it.
  fileprivate var embeddedColumns: [(name: Substring, path: ColumnPath)]? {
    guard case .column(var path) = self, let value = path.table.embeddedValue(at: path.column)
    else { return nil }
    let columns = path.table.columns
    return value.all.map { column in
      path.column = column
      return (name: columns[column].name.dropFirst(columns[value.presence].name.count), path: path)
    }.sorted { $0.name < $1.name }
  }
}
