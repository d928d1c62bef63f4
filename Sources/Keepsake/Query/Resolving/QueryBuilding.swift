// What another module of this package needs in order to write queries in another notation.

/// An entity, as a query that is checked against a model sees it.
package struct QueryEntity: Sendable {
  let model: ObjectModel
  let table: TableSchema

  /// The name of the embedded value whose parts the steps mean, if any.
  var value: String?

  package var description: EntityDescription { model.entities[table.number] }

  /// Returns the name of the stored property that a step means, if there is one.
  package func propertyName(for step: QueryStep) -> String? {
    (try? QueryResolver(model: model, table: table).property(step.key, of: table, within: value))?
      .name
  }

  /// The entity as seen from within an attribute, if that is an embedded value.
  package func within(_ attribute: String) -> QueryEntity? {
    description.parts(of: attribute).isEmpty
      ? nil : QueryEntity(model: model, table: table, value: attribute)
  }

  package func destination(of relationship: RelationshipDescription) throws -> QueryEntity {
    QueryEntity(model: model, table: try model.existingTable(named: relationship.destination))
  }
}

/// A property, by name or by key path.
package struct QueryStep: Sendable {
  let key: PropertyKey

  package init(name: String) { key = PropertyKey(name: name) }
  package init<Root>(_ keyPath: PartialKeyPath<Root>) { key = PropertyKey(keyPath) }

  package var name: String { key.name }
}

extension PropertyPath {
  /// The path to the member of a scope or, for nil, to the query's own object.
  package init(startingAt scope: QueryScope?) { self.init(scope: scope) }

  package func appending(_ step: QueryStep) -> PropertyPath {
    PropertyPath(scope: scope, steps: steps + [step.key])
  }
}

extension QueryNode {
  /// A test of two normalized values that is written in Swift.
  package static func test(
    _ a: QueryNode, _ b: QueryNode = QueryNode(.constant(.null)),
    _ passes: @escaping @Sendable (StoredValue, StoredValue) -> Bool
  ) -> QueryNode {
    QueryNode(.testPair(a, ValueTest(passes), b))
  }

  /// Whether it is made of true and false alone, and so is the same for every object.
  package var isSettled: Bool {
    switch kind {
    case .all(let parts), .any(let parts): parts.allSatisfy(\.isSettled)
    case .not(let part): part.isSettled
    default: false
    }
  }
}

extension QueryCondition {
  package init(wrapping node: QueryNode) { self.init(node: node) }
}

extension StoredValue {
  /// Encodes a value of any type, and gives its attribute type or, for an ID, its entity's name.
  package static func describing(_ value: Any?) -> (
    value: StoredValue, type: AttributeType?, entity: String?
  ) {
    let typed = TypedValue(value)
    return (typed.value, typed.type, typed.entity)
  }

  /// Returns how values of a type, which may be an optional, are kept, and how to read them back.
  package static func reading<Value>(_ type: Value.Type) -> (
    type: AttributeType, decode: @Sendable (StoredValue) -> Value?
  )? {
    let wrapped = (type as? any OptionalType.Type)?.wrappedType ?? type
    guard !(wrapped is any EmbeddedValue.Type) else { return nil }
    return valueCoding(for: wrapped).map { ($0.attributeType, decoder(for: type)) }
  }
}
