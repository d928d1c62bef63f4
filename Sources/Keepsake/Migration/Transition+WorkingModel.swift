/// Describes the working model, once everything old has its place.
extension Transition {
  mutating func keepProperties(of entity: EntityDescription) {
    let home = workingName(of: entity.name)
    let target = new.named(home)
    func place(_ property: String?, of entity: String) -> String? {
      property.flatMap { places[SchemaItem(entity, $0)]?.property }
    }
    // A former name must lead to the converted property, and not to its old values.
    func formerNames(_ own: [String], was: String, now: String) -> [String] {
      conversions.contains { $0.item.retired == SchemaItem(home, now) } ? [] : own + [was]
    }
    let attributes = entity.attributes.map { before in
      let name = place(before.name, of: entity.name) ?? before.name
      var attribute = before
      if let after = target?.attribute(name) {
        if before.type.fitsInPlace(in: after.type) {
          attribute = after
          // The values are as they were until the last step has reviewed them.
          attribute.shape = before.shape
        } else {
          attribute.formerNames = after.formerNames
        }
        if before.isOptional || after.isOptional { attribute.loosen() }
      } else {
        attribute.formerNames = formerNames(before.formerNames, was: before.name, now: name)
      }
      attribute.name = name
      attribute.dropRules()
      return attribute
    }
    let relationships = entity.relationships.map { before in
      var relationship = before
      relationship.name = place(before.name, of: entity.name) ?? before.name
      relationship.destination = workingName(of: before.destination)
      relationship.inverse = place(before.inverse, of: before.destination)
      relationship.constraints = []
      let after = target?.relationship(relationship.name)
      relationship.deleteRule =
        after?.deleteRule ?? (relationship.name.isRetired ? .nullify : before.deleteRule)
      relationship.formerNames =
        after?.formerNames
        ?? formerNames(before.formerNames, was: before.name, now: relationship.name)
      return relationship
    }
    working.edit(home) { ($0.attributes, $0.relationships) = (attributes, relationships) }
  }

  mutating func addProperties(of entity: EntityDescription) {
    let kept = Set(places.values)
    let isOld = names.entities[entity.name] != nil
    for var attribute in entity.attributes
    where !kept.contains(SchemaItem(entity.name, attribute.name)) {
      if isOld { additions.append(SchemaItem(entity.name, attribute.name)) }
      if isOld { attribute.loosen() }
      for conversion in conversions where conversion.item.entity == entity.name {
        guard let name = conversion.item.property,
          let source = working.attribute(conversion.item.retired)
        else { continue }
        if name == attribute.name && source.type == attribute.type {
          attribute.shape = source.shape
        }
        if attribute.name.isPart(of: name) && attribute.type == .codable { attribute.shape = nil }
      }
      attribute.dropRules()
      working.edit(entity.name) { $0.attributes.append(attribute) }
    }
    for var relationship in entity.relationships
    where !kept.contains(SchemaItem(entity.name, relationship.name)) {
      relationship.constraints = []
      if let inverse = relationship.inverse,
        kept.contains(SchemaItem(relationship.destination, inverse))
      {
        // It joins a relationship that is there already. If that has been held back in its old
        // shape for a later step, this side must wait too.
        guard let other = working.named(relationship.destination)?.relationship(inverse),
          other.inverse == nil,
          other.destination == entity.name, relationship.isToMany, !relationship.isOrdered,
          other.isToMany == new.inverse(of: relationship)?.isToMany
        else { continue }
        working.edit(relationship.destination) {
          $0.editRelationship(inverse) { $0.inverse = relationship.name }
        }
      }
      working.edit(entity.name) { $0.relationships.append(relationship) }
    }
  }

  /// A stage may look objects up by old keys or new ones, so it has the indexes of both.
  mutating func addIndexes() {
    var keys = new.flatMap { entity in
      (entity.uniqueKeys + entity.indexes).map { (entity.name, $0) }
    }
    for entity in old {
      keys += (entity.uniqueKeys + entity.indexes).map { key in
        (
          workingName(of: entity.name),
          key.compactMap { places[SchemaItem(entity.name, $0)]?.property }
        )
      }
    }
    for (name, key) in keys {
      working.edit(name) { entity in
        let isIndexable = key.allSatisfy {
          (entity.attribute($0).map { $0.type != .codable })
            ?? (entity.relationship($0)?.isToMany == false)
        }
        if isIndexable && !entity.indexes.contains(key) { entity.indexes.append(key) }
      }
    }
  }
}

extension AttributeDescription {
  /// Lets the attribute be nil for a while, and keeps the default that it has when it may not.
  fileprivate mutating func loosen() {
    guard !isOptional else { return }
    let strict = self
    typedDefault.make = { strict.makeDefault() }
    isOptional = true
  }
}
