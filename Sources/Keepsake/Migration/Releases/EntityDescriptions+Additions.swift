/// Compares a model with one that may be of an earlier release.
extension [EntityDescription] {
  /// Whether this model only adds to an earlier one.
  func contains(model earlier: [EntityDescription]) -> Bool {
    earlier.allSatisfy { old in
      guard let new = named(old.name) else { return false }
      return old.uniqueKeys.allSatisfy(new.uniqueKeys.contains)
        && old.relationships.allSatisfy { new.relationship($0.name)?.contains($0) == true }
        && old.attributes.allSatisfy { new.attribute($0.name)?.contains($0) == true }
    }
  }

  /// Whether this model gives anything of an earlier one another name.
  func renames(_ earlier: [EntityDescription]) -> Bool {
    let names = NameMatching(from: earlier, to: self)
    return ([names.entities] + names.properties.values).joined().contains { $0.key != $0.value }
  }

  /// The full names of the attributes and fields that objects of an earlier model have no value for.
  func additions(to earlier: [EntityDescription]) -> [String] {
    flatMap { new in
      new.attributes.flatMap { attribute -> [String] in
        let item = SchemaItem(new.name, attribute.name)
        guard let before = earlier.attribute(item) else {
          return earlier.named(new.name) == nil ? [] : [item.description]
        }
        return before.shapeChanges(to: attribute).filter(\.isGain).map { "\(item)\($0.path)" }
          .filter { $0 != item.description }
      }
    }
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
