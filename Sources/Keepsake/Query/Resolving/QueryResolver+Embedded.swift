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

  /// Throws if a value is embedded, where a single one is needed.
  func checkIsSingle(_ operand: Operand) throws {
    guard case .column(let path) = operand, path.table.embeddedValue(at: path.column) != nil else {
      return
    }
    throw error(operand, .unsupported("is an embedded value, so name one of its parts"))
  }
}
