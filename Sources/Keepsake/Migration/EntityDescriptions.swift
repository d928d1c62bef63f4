/// Looking into and editing a model that has not been checked or laid out.
extension [EntityDescription] {
  func named(_ name: String?) -> EntityDescription? { first { $0.name == name } }

  func inverse(of relationship: RelationshipDescription) -> RelationshipDescription? {
    named(relationship.destination)?.relationship(relationship.inverse)
  }

  func attribute(_ item: SchemaItem) -> AttributeDescription? {
    named(item.entity)?.attribute(item.property)
  }

  func relationship(_ item: SchemaItem) -> RelationshipDescription? {
    named(item.entity)?.relationship(item.property)
  }

  /// The full name of each attribute, and of each part within one.
  var attributeAndFieldNames: [String] {
    flatMap { entity in
      entity.attributes.flatMap { attribute in
        (attribute.shape?.parts.keys.map { $0 } ?? [""]).map {
          "\(entity.name).\(attribute.name)\($0)"
        }
      }
    }
  }

  /// The other side of a relationship.
  func inverse(of item: SchemaItem) -> SchemaItem? {
    relationship(item).flatMap { side in side.inverse.map { SchemaItem(side.destination, $0) } }
  }

  mutating func edit(_ name: String, _ change: (inout EntityDescription) -> Void) {
    if let place = firstIndex(where: { $0.name == name }) { change(&self[place]) }
  }

  /// Finds what a name such as `Person` or `Person.name` means, going by former names too.
  func resolve(_ path: String) -> SchemaItem? {
    for usesFormerNames in [false, true] {
      for entity in self {
        for name in [entity.name] + (usesFormerNames ? entity.formerNames : []) {
          if path == name { return SchemaItem(entity.name) }
          guard path.hasPrefix(name + "."),
            let property = entity.currentName(of: String(path.dropFirst(name.count + 1)))
          else { continue }
          return SchemaItem(entity.name, property)
        }
      }
    }
    return nil
  }

  /// The descriptions without some items, and without all that depends on those.
  func removing(_ items: Set<SchemaItem>) -> [EntityDescription] {
    filter { !items.contains(SchemaItem($0.name)) }.map { entity in
      var entity = entity
      let name = entity.name
      let named = items.filter { $0.entity == name }.compactMap(\.property)
      let removed = Set(named + named.flatMap(entity.parts))
      entity.attributes.removeAll { removed.contains($0.name) }
      entity.relationships.removeAll {
        removed.contains($0.name) || items.contains(SchemaItem($0.destination))
      }
      for (place, relationship) in entity.relationships.enumerated()
      where items.contains(SchemaItem(relationship.destination, relationship.inverse ?? "")) {
        entity.relationships[place].inverse = nil
      }
      let remaining = Set(entity.propertyNames)
      entity.indexes.removeAll { !remaining.isSuperset(of: $0) }
      return entity
    }
  }

  /// These descriptions with more entities and properties, which override any of the same name.
  func merging(_ additions: [EntityDescription]) -> [EntityDescription] {
    var result = self
    for addition in additions where resolve(addition.name) == nil {
      result.append(EntityDescription(name: addition.name, formerNames: addition.formerNames))
    }
    let known = result
    var added: Set<SchemaItem> = []
    for addition in additions {
      result.edit(known.resolve(addition.name)?.entity ?? addition.name) { entity in
        func takeOver(_ name: inout String, _ formerNames: inout [String]) {
          guard let current = entity.currentName(of: name) else { return }
          formerNames +=
            entity.attribute(current)?.formerNames ?? entity.relationship(current)?.formerNames
            ?? []
          name = current
          entity.attributes.removeAll { $0.name == current }
          entity.relationships.removeAll { $0.name == current }
        }
        for var attribute in addition.attributes {
          takeOver(&attribute.name, &attribute.formerNames)
          entity.attributes.append(attribute)
        }
        for var relationship in addition.relationships {
          takeOver(&relationship.name, &relationship.formerNames)
          relationship.destination =
            known.resolve(relationship.destination)?.entity ?? relationship.destination
          relationship.inverse = relationship.inverse.map {
            known.named(relationship.destination)?.currentName(of: $0) ?? $0
          }
          entity.relationships.append(relationship)
          added.insert(SchemaItem(entity.name, relationship.name))
        }
        let keys = addition.indexes.map { $0.map { entity.currentName(of: $0) ?? $0 } }
        entity.indexes += keys
      }
    }
    // A side whose partner has been overridden belongs to a later version.
    for entity in result {
      let orphans = entity.relationships.filter {
        $0.inverse != nil && result.inverse(of: $0)?.inverse != $0.name
          && !added.contains(SchemaItem(entity.name, $0.name))
      }
      result.edit(entity.name) { $0.relationships.removeAll(where: orphans.contains) }
    }
    return result
  }
}
