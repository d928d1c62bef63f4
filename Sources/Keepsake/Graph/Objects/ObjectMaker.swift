/// Turns rows into values and objects of one entity, in code that the caller's module specialises.
@usableFromInline
struct ObjectMaker<T: Entity> {
  /// Calls `objects(_:noting:)` as the caller's module has specialised it.
  @usableFromInline typealias Load = (Self, FetchRequest, ((Row) -> Void)?) throws -> [Managed<T>]

  @usableFromInline let graph: ObjectGraph
  @usableFromInline let fields: RowFields
  @usableFromInline let prototype: T
  /// If so, a value does not come from its row alone, and the prototype is of no use.
  @usableFromInline let hasTransients: Bool

  @usableFromInline
  init(_ graph: ObjectGraph) throws {
    let binding = try graph.model.binding(for: T.self)
    (self.graph, fields) = (graph, binding.rowFields)
    (prototype, hasTransients) = (binding.prototype, binding.hasTransients)
  }

  /// A value whose persistent properties are yet to be set.
  @inlinable
  @inline(always)
  func blank(_ id: Int64) -> T { hasTransients ? transients(of: id) : prototype }

  @usableFromInline
  func transients(of id: Int64) -> T { graph.keptValue(id, fields) as? T ?? T() }

  @inlinable
  func value(from row: Row) throws -> T {
    var value = blank(row.id)
    try fields.write(row, to: &value)
    return value
  }

  @inlinable
  func value(_ id: Int64, at cursor: RowCursor) throws -> T {
    var value = blank(id)
    try fields.write(cursor, to: &value)
    return value
  }

  @inlinable
  func snapshot(of row: Row) throws -> Snapshot<T> {
    Snapshot(objectID: ObjectID(number: row.id), wrappedValue: try value(from: row))
  }

  /// Returns the graph's instance for a row that it shows now.
  @inlinable
  func object(for row: Row) throws -> Managed<T> {
    try known(row.id) { row } ?? newObject(for: row, value: value(from: row))
  }

  @inlinable
  func known(_ id: Int64, row: () throws -> Row) throws -> Managed<T>? {
    guard let known = try graph.knownObject(id, fields, row: row) else { return nil }
    return known as? Managed<T>
  }

  @inlinable
  func newObject(for row: Row, value: consuming T) -> Managed<T> {
    let object = Managed(value, graph: graph, id: row.id, fields: fields)
    graph.register(object, values: row.values)
    return object
  }
}
