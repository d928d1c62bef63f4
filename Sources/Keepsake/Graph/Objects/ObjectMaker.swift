/// Turns rows into values and objects of one entity, in code that the caller's module specialises.
@usableFromInline
struct ObjectMaker<T: Entity> {
  @usableFromInline let operation: GraphOperation
  @usableFromInline let fields: RowFields
  @usableFromInline let binding: EntityBinding<T>

  @inlinable
  init(_ operation: GraphOperation) throws {
    self.operation = operation
    let found = try operation.binding(for: T.self)
    fields = found.fields
    // unsafe: the binding is that of this entity.
    binding = unsafeDowncast(found.binding, to: EntityBinding<T>.self)
  }

  /// Transient defaults are made afresh, so that objects do not share an instance.
  @usableFromInline
  func transients(of id: Int64) -> T { operation.transients(of: id, in: fields.table) as? T ?? T() }

  @inlinable
  func value(from row: Row) throws -> T {
    var value = fields.hasTransients ? transients(of: row.id) : binding.prototype
    try fields.write(row, to: &value)
    return consume value
  }

  @inlinable
  func snapshot(of row: Row) throws -> Snapshot<T> {
    Snapshot(objectID: ObjectID(number: row.id), wrappedValue: try value(from: row))
  }

  /// Returns the graph's instance for a row that it shows now.
  @inlinable
  func object(for row: Row) throws -> Managed<T> {
    if let known = try operation.knownObject(for: row, fields) {
      // unsafe: the objects of a table are all of its entity.
      return unsafeDowncast(known, to: Managed<T>.self)
    }
    let object = Managed(
      try value(from: row), graph: operation.graph, id: row.id, fields: fields,
      state: .clean(fields.isLossless ? nil : row.values))
    operation.register(object, fields)
    return object
  }

  /// Returns `object(for:)` as the caller's module has specialised it.
  @inlinable
  static func objects(in operation: GraphOperation) throws -> (Row) throws -> AnyManaged {
    let maker = try Self(operation)
    return { try maker.object(for: $0) }
  }

  /// Returns what `make` makes of each row that a query chooses.
  @inlinable
  func map<Element>(_ query: Query<T>, _ make: (Row) throws -> Element) throws -> [Element] {
    var elements: [Element] = []
    elements.reserveCapacity(query.likelyCount)
    try forEach(query) { row, _ in elements.append(try make(row)) }
    return elements
  }

  @usableFromInline
  func forEach(_ query: Query<T>, _ body: (Row, [StoredValue]) throws -> Void) throws {
    let resolver = QueryResolver(model: operation.graph.model, table: fields.table)
    try operation.runner().forEach(query.resolved(resolver), body)
  }

  @inlinable
  func row(_ id: ObjectID<T>) throws -> Row? { try operation.row(id.number, fields) }
}

extension GraphOperation {
  // These two are not generic, since looking a type's metadata up takes longer than they do.

  @usableFromInline
  func binding(for type: any Entity.Type) throws -> (fields: RowFields, binding: AnyObject) {
    let fields = try graph.model.rowFields(for: type)
    guard let binding = graph.model.binding(of: fields.table) else {
      throw ModelError(type.entityName, nil, "is not in the model", fix: "Add it to the model.")
    }
    return (fields, binding)
  }

  @usableFromInline
  func row(_ id: Int64, _ fields: RowFields) throws -> Row? {
    try source().row(id, in: fields.table)
  }

  /// Gives the function that makes the objects of one entity in an operation.
  @usableFromInline typealias MakeObjects = (GraphOperation) throws -> (Row) throws -> AnyManaged
}

extension GraphOperation: QueryContext {
  @usableFromInline
  var model: ObjectModel { graph.model }

  @usableFromInline
  func runner() throws -> QueryRunner { QueryRunner(try source()) }

  @usableFromInline
  func snapshotMaker<T>(for type: T.Type) throws -> (Row) throws -> Snapshot<T> {
    try ObjectMaker<T>(self).snapshot
  }
}
