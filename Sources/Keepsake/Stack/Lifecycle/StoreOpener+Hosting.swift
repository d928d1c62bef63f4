/// Opening a store that has more than the model, and leaving that in place.
extension StoreOpener {
  /// Returns an opener whose model has all that the stores have, or nil if none is to be opened that way.
  ///
  /// - Returns: With it, the obstacles that there are if the Swift types cannot read all that is stored.
  func hosted() throws -> (opener: StoreOpener, plan: MigrationPlan)? {
    var members = [(description: description, schema: request.schema)]
    if case .several(let stores) = description.source {
      members = try zip(description.members(stores), Self.assignments(stores, model: request.model))
        .map { ($0, StoreOpener($0, model: request.model, entities: $1).request.schema) }
    }
    let hosted = try members.map { member, wanted in
      try member.storedSchema()?.entities(hosting: wanted, isReadOnly: member.options.isReadOnly)
    }
    guard hosted.contains(where: { $0 != nil }) else { return nil }
    let entities = zip(hosted, members).map { $0 ?? $1.schema.entities }
    let model = try request.model.widened(to: Array(entities.joined()))

    var plan = MigrationPlan()
    for (member, own) in zip(members.map(\.description), hosted) {
      guard let own else { continue }
      let opener = StoreOpener(member.readOnly(), model: model, entities: Set(own.map(\.name)))
      for review in try opener.reviewValues() { plan.note(review, isDeclared: false) }
      guard !plan.obstacles.isEmpty else { continue }
      plan.differences = request.model.differences(from: model)
      guard member.options.isReadOnly else { break }
      throw StoreError(.incompatibleModel(differences: plan.differences), path: member.url?.path)
    }
    let names = entities.map { $0.map(\.name) }
    guard case .several(let stores) = description.source else {
      return (StoreOpener(description, model: model, entities: Set(names[0])), plan)
    }
    let holding = zip(stores, names).map { store, names in store.with { $0.entities = names } }
    return (StoreOpener(description.with { $0.source = .several(holding) }, model: model), plan)
  }

  /// Reads the values whose recorded shape has something that their Swift type may be unable to read.
  private func reviewValues() throws -> [ValueReview] {
    let reviews = request.schema.entities.flatMap { entity in
      entity.attributes.compactMap {
        ValueReview(
          SchemaItem(entity.name, $0.name), was: $0.shape, in: request.model, replacesNil: false)
      }
    }.filter { $0.changes.contains { $0.kind != .lostField } }
    guard !reviews.isEmpty else { return [] }
    let store = try description.open(request)
    defer { store.close() }
    let reader = try store.beginReading()
    defer { reader.finish() }
    return try reviews.map { review in
      var review = review
      let table = try request.model.existingTable(named: review.item.entity)
      let column = try request.model.existingColumn(named: review.name, of: table).number
      var rows = FetchRequest(table, where: review.filter(in: table, column: column))
      rows.columns = ColumnSet([column])
      try reader.forEachBatch(of: rows) { rows in
        for row in rows {
          _ = review.judge(row.values[column], of: table.objectID(row.id), fills: false)
        }
      }
      return review
    }
  }
}
