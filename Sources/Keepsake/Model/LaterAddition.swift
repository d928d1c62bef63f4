/// What a later release of the program has added to a column, of which this release's types know nothing.
enum LaterAddition: Sendable {
  /// The whole attribute, with the means to make its default.
  case attribute(@Sendable () -> StoredValue)
  /// Fields within it. The shape is the store's, and has the defaults of those that need a value.
  case fields(ValueShape)
}

extension ObjectModel {
  /// Returns the model of a store that has more than this one, with this one's types bound to it.
  func widened(to hosted: [EntityDescription]) throws -> ObjectModel {
    try Self.check(hosted)
    return try ObjectModel(unchecked: hosted) { entity, column in
      let own = tables.first { $0.role == .entity && $0.name == entity.name }
      let attribute = entity.attribute(column.name)
      guard let known = own?.columns.first(where: { $0.name == column.name }) else {
        column.addition = attribute?.typedDefault.makePart.map(LaterAddition.attribute)
        return
      }
      column.isKeptInHistory = known.isKeptInHistory
      column.coding = known.coding
      column.shape = known.shape
      column.addition = known.addition
      if let shape = attribute?.shape, !shape.defaults.isEmpty { column.addition = .fields(shape) }
    } binding: { table in
      bindings.first { $0.table.name == table.name }?.bound(to: table)
    }
  }
}

extension TableSchema {
  /// Gives a new object the defaults of the attributes that its type lacks.
  func fillLaterAttributes(of row: inout Row) {
    for column in laterAttributes where !isWithinNil(column, in: { row.values[$0] }) {
      if case .attribute(let makeDefault) = columns[column].addition {
        row.values[column] = makeDefault()
      }
    }
  }
}
