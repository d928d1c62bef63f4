/// An object in terms of its entity's description, for showing to a person.
package struct ObjectRecord: Sendable {
  package let id: AnyObjectID
  package let attributes: [(description: AttributeDescription, value: StoredValue)]
  package let relationships: [(description: RelationshipDescription, members: [AnyObjectID])]
}

extension ObjectGraph {
  /// Returns every object, by entity name and then by ID.
  package func records() throws -> [ObjectRecord] {
    try operate { operation in
      try zip(model.entities, model.tables).flatMap { entity, table in
        let rows = try operation.source().rows(FetchRequest(table))
        let members = try table.relationships.map { try operation.editor.members(of: rows, $0) }
        return rows.map { row in
          let related = zip(table.relationships, members).map { relationship, members in
            (members[row.id] ?? []).map { model.tables[relationship.destination].objectID($0.id) }
          }
          return ObjectRecord(
            id: table.objectID(row.id), attributes: Array(zip(entity.attributes, row.values)),
            relationships: Array(zip(entity.relationships, related)))
        }
      }
    }
  }
}
