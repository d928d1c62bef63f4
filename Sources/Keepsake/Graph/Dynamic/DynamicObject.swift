/// A live object whose properties are read and set by name, for code that has no Swift type for it.
///
/// It works on the same graph, and under the same rules, as a ``Managed`` object, and likewise cannot
/// leave its context. Two instances for one object of one graph are equal.
///
/// ```swift
/// let person = try graph.insert(entity: "Person", ["name": "Ada"])
/// try person.set("age", to: 36)
/// let name: String = try person.value("name")
/// ```
public final class DynamicObject {
  let graph: ObjectGraph
  let table: TableSchema
  private let id: Int64
  /// The row as it was read from beneath the graph's changes, and the operation that read it.
  private var stored: (row: Row, operation: Int)?

  init(_ graph: ObjectGraph, _ table: TableSchema, id: Int64) {
    self.graph = graph
    self.table = table
    self.id = id
  }

  /// - Parameter stored: The row as the graph shows it now.
  convenience init(_ graph: ObjectGraph, _ table: TableSchema, stored: Row) {
    self.init(graph, table, id: stored.id)
    remember(stored)
  }

  /// The object's permanent ID.
  public var objectID: AnyObjectID { table.objectID(id) }

  /// The object's entity.
  public var entity: EntityDescription { graph.model.entities[table.number] }

  /// An immutable copy that may leave the context.
  public var snapshot: DynamicSnapshot {
    get throws { DynamicSnapshot(model: graph.model, table: table, row: try existingRow()) }
  }

  /// Whether the object has not been deleted.
  public func exists() throws -> Bool { try row() != nil }

  /// Returns an attribute, as ``DynamicSnapshot/value(_:as:)`` does.
  public func value<Value>(_ name: String, as type: Value.Type = Value.self) throws -> Value {
    try snapshot.value(name, as: type)
  }

  /// Sets an attribute, or a to-one relationship to an object or an ID, or either to nil.
  ///
  /// A number may be of any type, if the attribute holds it exactly. A ``StoredValue`` is taken as it is.
  public func set(_ name: String, to value: Any?) throws {
    try graph.edit { editor in
      let old = try existingRow()
      var new = old
      try graph.assign(value, to: name, in: &new, of: table)
      try editor.update(old, to: new, in: table)
    }
  }

  /// Returns the object that a to-one relationship leads to.
  public func object(_ relationship: String) throws -> DynamicObject? {
    try value(relationship, as: AnyObjectID?.self).flatMap(graph.object)
  }

  /// Returns the objects in a relationship, in its order if it has one and otherwise by ID.
  public func members(_ relationship: String) throws -> [DynamicObject] {
    try graph.operate { operation in
      let schema = try self.relationship(named: relationship)
      let destination = graph.model.tables[schema.destination]
      return try (operation.editor.members(of: [existingRow()], schema)[id] ?? []).map {
        DynamicObject(graph, destination, stored: $0)
      }
    }
  }

  /// Adds an object to a to-many relationship, at the end or, if that is ordered, at a position.
  public func add(_ member: DynamicObject, to relationship: String, at position: Int? = nil) throws
  {
    try editMembers(of: relationship, member) { editor, schema in
      _ = try member.existingRow()
      guard let position else { return try editor.add(member.id, to: id, schema) }
      try editor.place(member.id, at: position, under: id, in: table, schema, mustBeMember: false)
    }
  }

  /// Removes an object from a to-many relationship, without deleting it.
  public func remove(_ member: DynamicObject, from relationship: String) throws {
    try editMembers(of: relationship, member) { try $0.remove(member.id, from: id, $1) }
  }

  private func editMembers(
    of name: String, _ member: DynamicObject, _ body: (RowEditor, RelationshipSchema) throws -> Void
  ) throws {
    try graph.edit { editor in
      let schema = try relationship(named: name)
      if case .toOne = schema.storage {
        throw QueryError(table.name, name, .unsupported("is not a to-many relationship"))
      }
      try graph.check(member)
      guard member.table.number == schema.destination else {
        throw ObjectError(
          table, id,
          .wrongType(property: name, expected: graph.model.tables[schema.destination].name))
      }
      _ = try existingRow()
      try body(editor, schema)
    }
  }

  private func relationship(named name: String) throws -> RelationshipSchema {
    guard let number = try graph.model.existingProperty(named: name, of: table).relationship else {
      throw QueryError(table.name, name, .unsupported("is not a relationship"))
    }
    return table.relationships[number]
  }

  func existingRow() throws -> Row {
    guard let row = try row() else { throw ObjectError(table, id, .deleted) }
    return row
  }

  func row() throws -> Row? {
    try graph.operate { operation in
      try operation.flush()
      if let stored, stored.operation == operation.number, !isChanged(in: operation) {
        return stored.row
      }
      let row = try operation.editor.row(id, in: table.number)
      if let row { remember(row) }
      return row
    }
  }

  /// Beneath the graph's changes, nothing moves during one operation.
  private func remember(_ row: Row) {
    guard let operation = graph.operation, !isChanged(in: operation) else { return }
    stored = (row, operation.number)
  }

  private func isChanged(in operation: GraphOperation) -> Bool {
    operation.editor.changes[table.number]?.hides(id) == true
  }
}

@available(
  *, unavailable, message: "An object cannot leave its context. Use its .snapshot or .objectID."
)
extension DynamicObject: Sendable {}

extension DynamicObject: Hashable {
  /// Whether the two stand for the same object in the same graph.
  public static func == (lhs: DynamicObject, rhs: DynamicObject) -> Bool {
    lhs.graph === rhs.graph && lhs.table === rhs.table && lhs.id == rhs.id
  }

  /// Hashes the object's ID.
  public func hash(into hasher: inout Hasher) { hasher.combine(id) }
}
