/// Running one custom stage.
extension Migrator {
  func run(_ stage: MigrationStage, before later: ArraySlice<MigrationStage>) throws {
    guard let transition = try transition(for: stage, before: later) else { return }
    session.unread = [:]
    session.readMembers = [:]
    var losses = try enter(transition)
    if let body = stage.body {
      losses = options.isDryRun ? [] : try run(body, of: stage, mending: losses)
    }
    let removals = removals(of: stage, in: current)
    plan.obstacles += losses.filter { !removals.contains($0.item) }.map(\.loss)
    guard plan.obstacles.isEmpty else {
      plan.hints.append(
        "The stage \(stage.name.debugDescription) would lose these values. Have its body read each of them, and add no other stage."
      )
      return
    }
    try drop(Set(transition.conversions.map(\.item.retired)))
    try drop(removals)
    for (item, path) in removedFields(of: stage, in: current) { try drop(field: path, of: item) }
    for conversion in transition.conversions where converted[conversion.item] != .byBody {
      converted[conversion.item] = stage.body == nil ? .exactly : .byBody
    }
  }

  /// Returns what a stage removes from `entities`.
  ///
  /// A name may have changed hands, and a stage means whatever had it at the time. So what today's
  /// model has is spared if the stage names it by a former name, or the store has it under one.
  private func removals(of stage: MigrationStage, in entities: [EntityDescription]) -> Set<
    SchemaItem
  > {
    let names = NameMatching(from: stored.entities, to: request.schema.entities)
    return Set(
      stage.removals.compactMap { name -> SchemaItem? in
        guard let item = entities.resolve(name) else { return nil }
        guard request.schema.entities.resolve(item.description) == item else { return item }
        let storedName =
          item.property.map { names.properties[item.entity]?[$0] } ?? names.entities[item.entity]
        let isRenamed = storedName != nil && storedName != item.property ?? item.entity
        return item.description == name && !isRenamed ? item : nil
      })
  }

  /// Runs a stage's body, and returns the losses that it cannot have known of, since it has not asked
  /// for those objects' old values.
  private func run(
    _ body: (MigrationContext) throws -> Void, of stage: MigrationStage,
    mending losses: [(item: SchemaItem, loss: MigrationObstacle)]
  ) throws -> [(item: SchemaItem, loss: MigrationObstacle)] {
    for case (let item, .wouldDrop) in losses { try session.noteHolders(of: item.retired) }
    let context = MigrationContext(session)
    do {
      try body(context)
      try context.finish()
    } catch let error where !(error is CancellationError || error is StoreError) {
      throw MigrationStageError(stage: stage.name, underlyingError: error)
    }
    outdatesHistory = true
    return try losses.compactMap { item, loss in
      // The body may have deleted the objects instead.
      let objects = try session.objectsWithUnreadValues(in: item)
      if objects.isEmpty { return nil }
      guard case .doesNotFit(let name, _) = loss else { return (item, loss) }
      return (item, .doesNotFit(name, objects: objects))
    }
  }

  /// Returns the way into the shape that a stage works on, or nil if it is wrong or is passed over.
  private func transition(for stage: MigrationStage, before later: ArraySlice<MigrationStage>)
    throws -> Transition?
  {
    for addition in stage.additions { try addition.check() }
    let target = request.schema.entities.merging(stage.additions)
    for name in stage.conversions where target.resolve(name)?.property == nil {
      // There is no need to convert what no code will read before it is dropped.
      let remover = later.firstIndex {
        $0.removals.contains { name == $0 || name.hasPrefix($0 + ".") }
      }
      if let remover, stage.body == nil, later[...remover].allSatisfy({ $0.body == nil }) {
        continue
      }
      plan.obstacles.append(
        .invalidStage(
          "the stage \(stage.name.debugDescription) converts \(name), which is not a property of the model or of its own additions"
        ))
    }
    guard plan.obstacles.isEmpty else { return nil }
    let conversions = Set(stage.conversions.compactMap(target.resolve))
    var transition = Transition(from: current, to: target, converting: conversions)
    let present = Set(transition.places.values)
    let subjects = conversions.union(removals(of: stage, in: transition.working))
      .union(removedFields(of: stage, in: transition.working).map(\.item))
    if !(stage.conversions.isEmpty && stage.removals.isEmpty), transition.conversions.isEmpty,
      subjects.isDisjoint(with: present)
    {
      let names = (stage.conversions + stage.removals).joined(separator: " or ")
      plan.hints.append(
        "The stage \(stage.name.debugDescription) was passed over, since the store has no \(names). If that is misspelt, correct it and add no other stage."
      )
      return nil
    }

    // A later body expects an attribute in an old shape or not at all, so today's must wait for it.
    let own = stage.additions.flatMap { entity in
      entity.attributes.compactMap { target.resolve("\(entity.name).\($0.name)") }
    }
    let awaited = later.filter { $0.body != nil }.flatMap {
      $0.conversions.compactMap(target.resolve) + removals(of: $0, in: target)
    }
    let premature = Set(awaited).subtracting(own).subtracting(
      conversions
    )
    .subtracting(present).filter { item in
      // Once it was missing, it would be taken for a renaming of what has its former name now.
      target.attribute(item)?.formerNames.allSatisfy {
        target.named(item.entity)?.propertyNames.contains($0) == false
      } ?? false
    }
    if !premature.isEmpty {
      transition = Transition(
        from: current, to: target.removing(premature), converting: conversions)
    }
    for entity in transition.working { try entity.checkRelationships(among: transition.working) }
    return transition
  }
}
