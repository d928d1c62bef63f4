/// Compares a model with one that may be of an earlier release.
extension [EntityDescription] {
  /// The full names of the attributes and fields that objects of an earlier model have no value for, or
  /// nil if this model does more than add to that one.
  func additions(to earlier: [EntityDescription]) -> Set<String>? {
    let names = NameMatching(from: earlier, to: self)
    var additions: Set<String> = []
    for old in earlier {
      guard let new = named(old.name), names.entities[old.name] == old.name,
        old.propertyNames.allSatisfy({ names.properties[old.name]?[$0] == $0 }),
        old.uniqueKeys.allSatisfy(new.uniqueKeys.contains),
        old.relationships.allSatisfy({ new.relationship($0.name)?.contains($0) == true }),
        old.attributes.allSatisfy({ new.attribute($0.name)?.contains($0) == true })
      else { return nil }
      for attribute in new.attributes {
        let name = SchemaItem(new.name, attribute.name).description
        guard let before = old.attribute(attribute.name) else {
          additions.insert(name)
          continue
        }
        for change in before.shapeChanges(to: attribute)
        where change.kind == .gainedField(isOptional: false) {
          additions.insert(name + change.path)
        }
      }
    }
    return additions
  }

  /// Whether this model has an entity, a property, a field or a case that another lacks, or has under
  /// another name.
  func hasMore(than other: [EntityDescription]) -> Bool {
    contains { entity in
      guard let old = other.named(entity.name) else { return true }
      return !Set(old.propertyNames).isSuperset(of: entity.propertyNames)
        || entity.attributes.contains { attribute in
          old.attribute(attribute.name)?.shapeChanges(to: attribute).contains(where: \.isGain)
            == true
        }
    }
  }
}

extension AttributeDescription {
  fileprivate func contains(_ old: AttributeDescription) -> Bool {
    guard type == old.type, isOptional == old.isOptional, (shape == nil) == (old.shape == nil),
      old.constraints.allSatisfy(constraints.contains)
    else { return false }
    return old.shapeChanges(to: self).allSatisfy { $0.isAddition(to: shape ?? ValueShape()) }
  }
}

extension RelationshipDescription {
  fileprivate func contains(_ old: RelationshipDescription) -> Bool {
    destination == old.destination && isToMany == old.isToMany && isOrdered == old.isOrdered
      && deleteRule == old.deleteRule && (old.inverse == nil || old.inverse == inverse)
      && old.constraints.allSatisfy(constraints.contains)
  }
}
