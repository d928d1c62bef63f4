extension StoredSchema {
  /// Returns the store's entities as a program is to use them, if it can do so without a migration
  /// although its own differ.
  ///
  /// That is so for an earlier release to whose model later ones have only added, and for a reader that
  /// differs only inside its attributes' types. What the program lacks gets the recorded defaults.
  func entities(hosting wanted: StoredSchema, isReadOnly: Bool) -> [EntityDescription]? {
    let hosted = entities.map { withDefaults($0, known: wanted.entities.named($0.name)) }
    if lineage?.model(wanted)?.keepsMeaning == true, hosted.contains(model: wanted.entities),
      // With only rules and indexes to lose, it may as well be a later release that has dropped them.
      isReadOnly || hosted.hasMore(than: wanted.entities)
    {
      return hosted
    }
    let inner = EntityDescription.differences(stored: entities, model: wanted.entities)
    return isReadOnly && !inner.isEmpty && differsOnlyWithinTypes(from: wanted) ? hosted : nil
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
      if known?.attribute(stored.name) == nil {
        let recorded = lineage?.defaults[name]
        let enclosing = entity.attribute(stored.name.enclosingName)
        let make: @Sendable () -> StoredValue = {
          // A file that has been edited by hand may have anything here.
          let value = recorded?.make(as: stored.type) ?? .null
          return value.fits(stored.type) ? value : stored.makeDefault()
        }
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
