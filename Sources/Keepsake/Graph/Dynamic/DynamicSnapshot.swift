/// An immutable copy of an object whose properties are read by name.
public struct DynamicSnapshot: Sendable {
  let model: ObjectModel
  let table: TableSchema
  let row: Row

  /// The object's ID.
  public var objectID: AnyObjectID { table.objectID(row.id) }

  /// The object's entity.
  public var entity: EntityDescription { model.entities[table.number] }

  /// Returns an attribute, or a to-one relationship as an ``AnyObjectID``.
  ///
  /// Ask for an optional type if the value may be nil. Any type of number will do that holds the
  /// value exactly.
  public func value<Value>(_ name: String, as type: Value.Type = Value.self) throws -> Value {
    let (column, schema) = try model.existingColumn(named: name, of: table)
    let stored = row.values[column]
    let wanted = unwrappedType(of: Value.self)
    var result: Value?
    if let destination = schema.destination, wanted == AnyObjectID.self {
      result = stored.integer.map(model.tables[destination].objectID) as? Value
    } else if schema.destination == nil, let coding = valueCoding(for: wanted),
      schema.type.isAlike(coding.attributeType)
    {
      result = stored.converted(from: schema.type, to: coding.attributeType).flatMap(
        StoredValue.decoder(for: Value.self))
    } else {
      throw ObjectError(table, row.id, .wrongType(property: schema.name, expected: schema.kindName))
    }
    guard let result else { throw ObjectError(unreadable: column, of: row, in: table) }
    return result
  }

  /// Returns an attribute as stores keep it, or the number of a to-one relationship's ID.
  public func storedValue(_ name: String) throws -> StoredValue {
    try row.values[model.existingColumn(named: name, of: table).number]
  }
}

extension ColumnSchema {
  /// What the column holds, for an error message.
  var kindName: String { destination == nil ? type.rawValue : "an object of its destination" }
}
