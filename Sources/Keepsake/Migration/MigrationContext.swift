/// What a migration stage works with.
public final class MigrationContext {
  /// The store's objects, as dynamic objects in the old shape and the new together.
  public let graph: ObjectGraph
  private let session: MigrationSession

  init(_ session: MigrationSession) {
    self.session = session
    graph = ObjectGraph(host: session)
  }

  /// Calls `body` for each object of an entity, in order of ID.
  ///
  /// Changes are written as it goes, so memory stays flat. Objects that `body` inserts are not
  /// visited, nor are those that it has deleted.
  public func forEach(_ entity: String, _ body: (DynamicObject) throws -> Void) throws {
    let table = try graph.model.existingTable(named: entity)
    // Inside another loop or a group, the changes so far cannot be written yet.
    guard graph.operation == nil else {
      for object in try graph.fetch(DynamicQuery(table.name)) where try object.exists() {
        try body(object)
      }
      return
    }
    try finish()
    try session.forEachBatch(of: FetchRequest(table)) { rows in
      try graph.operate { operation in
        // The changes then know the state that they were made on, and need no catching up.
        try operation.editor.base()
        for object in rows.map({ DynamicObject(graph, table, stored: $0) })
        where try object.exists() { try body(object) }
      }
      try finish()
    }
  }

  func finish() throws { try session.write(graph) }
}

@available(*, unavailable, message: "A migration context cannot leave its stage.")
extension MigrationContext: Sendable {}

extension DynamicObject {
  /// In a stage that converts an attribute, returns the value that it had before.
  public func oldValue<Value>(_ attribute: String, as type: Value.Type = Value.self) throws -> Value
  {
    try value(retiredName(of: attribute), as: type)
  }

  /// In a stage that converts a relationship, returns the objects that it held before.
  public func oldMembers(_ relationship: String) throws -> [DynamicObject] {
    try members(retiredName(of: relationship))
  }

  private func retiredName(of property: String) throws -> String {
    let current = try graph.model.existingProperty(named: property, of: table).name
    let name = current.retired
    guard table.property(named: name) != nil else {
      throw QueryError(
        table.name, property,
        .unsupported("has no old value, since this stage is not converting it; read it as it is"))
    }
    (graph.host as? MigrationSession)?.noteReading(current, of: self)
    return name
  }
}
