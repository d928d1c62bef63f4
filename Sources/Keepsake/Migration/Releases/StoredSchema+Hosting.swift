extension StoredSchema {
  /// Returns the store's entities as a program is to use them, if it can do so without a migration
  /// although its own differ.
  ///
  /// That is so for an earlier release to whose model later ones have only added, and for a reader that
  /// differs only inside its attributes' types. What the program lacks gets the recorded defaults.
  func entities(hosting wanted: StoredSchema, isReadOnly: Bool) -> [EntityDescription]? {
    let hosted = entities.map { withDefaults($0, known: wanted.entities.named($0.name)) }
    if lineage?.model(wanted)?.isContained == true, hosted.additions(to: wanted.entities) != nil,
      // With only rules and indexes to lose, it may as well be a later release that has dropped them.
      isReadOnly || hosted.hasMore(than: wanted.entities)
    {
      return hosted
    }
    let outer = EntityDescription.differences(
      stored: entities.withoutShapes, model: wanted.entities)
    let inner = EntityDescription.differences(stored: entities, model: wanted.entities)
    return isReadOnly && outer.isEmpty && !inner.isEmpty ? hosted : nil
  }

  /// Whether stacks that are open on an earlier record may go on, since what they write is still whole:
  /// only cases and optional fields have been added, or what was there has been recorded.
  func suitsStacks(on old: StoredSchema) -> Bool {
    stages == old.stages
      && EntityDescription.differences(stored: old.entities.withoutShapes, model: entities).isEmpty
      && entities.allSatisfy { entity in
        entity.attributes.allSatisfy { attribute in
          old.entities.attribute(SchemaItem(entity.name, attribute.name))?.shapeChanges(
            to: attribute
          )
          .allSatisfy { $0.isAddition(to: ValueShape()) } ?? false
        }
      }
  }

  private func withDefaults(_ entity: EntityDescription, known: EntityDescription?)
    -> EntityDescription
  {
    var entity = entity
    entity.formerNames = known?.formerNames ?? []
    for (place, stored) in entity.attributes.enumerated() {
      var attribute = known?.attribute(stored.name) ?? stored
      attribute.type = stored.type
      attribute.isOptional = stored.isOptional
      attribute.constraints = stored.constraints
      attribute.shape = stored.shape
      let name = SchemaItem(entity.name, stored.name).description
      if known?.attribute(stored.name) == nil, let recorded = lineage?.defaults[name] {
        let enclosing = entity.attribute(stored.name.enclosingName)
        let make: @Sendable () -> StoredValue = { recorded.make(as: stored.type) }
        attribute.typedDefault.makePart = make
        attribute.typedDefault.make = { enclosing?.makeDefault().isNull == true ? .null : make() }
      }
      for path in stored.shape?.requiredFields ?? [] {
        guard let recorded = lineage?.defaults[name + path] else { continue }
        attribute.shape?.defaults[path] = { JSON(stored: recorded.make(as: .codable)) }
      }
      entity.attributes[place] = attribute
    }
    for side in known?.relationships ?? [] {
      entity.editRelationship(side.name) { $0.formerNames = side.formerNames }
    }
    return entity
  }
}

extension [EntityDescription] {
  fileprivate var withoutShapes: [EntityDescription] {
    map { entity in
      var entity = entity
      for place in entity.attributes.indices { entity.attributes[place].shape = nil }
      return entity
    }
  }
}
