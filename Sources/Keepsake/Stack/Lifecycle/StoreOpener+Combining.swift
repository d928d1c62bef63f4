extension StoreOpener {
  /// Opens several stores as one.
  static func open(_ descriptions: [StoreDescription], model: ObjectModel, keepsHistory: Bool)
    throws -> any PersistentStore
  {
    // One store must not be migrated if the next is going to refuse.
    if descriptions.count > 1 { try plan(for: descriptions, model: model).checkIsPossible() }
    var members: [CombinedStore.Member] = []
    do {
      for (description, entities) in zip(descriptions, try assignments(descriptions, model: model))
      {
        let opener = StoreOpener(description, model: model, entities: entities)
        members.append(
          CombinedStore.Member(
            store: try opener.open(), tables: opener.request.tables,
            isReadOnly: description.options.isReadOnly,
            isDurable: description.isPersistent))
      }
      let store = try CombinedStore(members, model: model)
      guard !store.hasOneDurableWriter else { return store }
      for member in members where !member.isReadOnly {
        let reader = try member.store.beginReading()
        defer { reader.finish() }
        guard try keepsHistory || HistoryLog(model: model, source: reader).end() != nil else {
          continue
        }
        throw StoreError(
          .unsupported, detail: "history needs a stack with at most one writable file")
      }
      return store
    } catch {
      for member in members { member.store.close() }
      throw error
    }
  }

  /// Returns what opening would do to all the stores that may be written.
  static func plan(for descriptions: [StoreDescription], model: ObjectModel) throws -> MigrationPlan
  {
    var whole = MigrationPlan()
    for (description, entities) in zip(descriptions, try assignments(descriptions, model: model))
    where !description.options.isReadOnly {
      let part = try StoreOpener(description, model: model, entities: entities)
        .migrate(Migrator.Options(stages: description.migration.stages, isDryRun: true))
      whole.differences += part.differences
      whole.stages += part.stages
      whole.obstacles += part.obstacles
      whole.hints += part.hints
    }
    return whole
  }

  /// Returns the names of each store's entities, having checked that each entity has one store.
  static func assignments(_ descriptions: [StoreDescription], model: ObjectModel) throws
    -> [Set<String>]
  {
    let named = descriptions.flatMap { $0.entities ?? [] }
    for name in named { _ = try model.existingTable(named: name) }
    let rest = Set(model.entities.map(\.name)).subtracting(named)
    let result = descriptions.map { $0.entities.map(Set.init) ?? rest }
    for entity in model.entities {
      let homes = result.filter { $0.contains(entity.name) }
      guard homes.count == 1 else {
        throw ModelError(
          entity.name, nil, "is held by \(homes.count) stores",
          fix: "Name it in holding(_:) on exactly one.")
      }
      for relationship in entity.relationships where !homes[0].contains(relationship.destination) {
        throw ModelError(
          entity.name, relationship.name,
          "leads to \(relationship.destination), which is in another store",
          fix: "Put both in one store, or refer to it by a unique attribute.")
      }
    }
    guard !descriptions.isEmpty else { throw StoreError(.missing, detail: "no store was given") }
    return result
  }
}
