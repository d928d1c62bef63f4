/// The last step of every migration: all that is inferred, and the check of the new rules.
extension Migrator {
  /// - Parameter checksRows: False if a stage's body has not been run, so the rows prove nothing.
  func finish(checksRows: Bool) throws {
    let target = request.schema.entities
    let transition = Transition(from: current, to: target)
    let origins = transition.origins
    for item in transition.leftovers where try origins[item].map(holdsData) == true {
      let name = SchemaItem(item.entity.unretired, item.property?.unretired)
      plan.obstacles.append(.wouldDrop(name.description))
    }
    for item in transition.leftovers
    where try !isForward && current.attribute(item) != nil && holdsData(SchemaItem(item.entity)) {
      emptied.insert(item.description)
    }
    suggestRenames(in: transition)
    for conversion in transition.conversions
    where try (!conversion.isInferred || (conversion.losesOrder && !isForward))
      && conversion.carriesValues
      && origins[conversion.item.retired].map(holdsData) == true
    {
      plan.obstacles.append(.wouldConvert(conversion.item.description))
      if conversion.losesOrder { plan.hints.append("\(conversion.item) would lose its order.") }
    }
    if options.assumesData { assumeValues(unpackedIn: transition) }
    // The rest is tried even so, since the stage to suggest depends on whether the values fit.
    for (_, loss) in try enter(transition) {
      if case .doesNotFit = loss, !checksRows { continue }
      plan.obstacles.append(loss)
    }
    if !isForward { try refuseToReplaceNil() }
    if checksRows || options.assumesData { try reviewValues() }
    guard plan.obstacles.isEmpty, checksRows else { return }
    let added = Set(transition.additions)
    for entity in target {
      let tightened = entity.attributes.filter {
        let item = SchemaItem(entity.name, $0.name)
        // One that has only now been added has its default everywhere.
        return !$0.isOptional && current.attribute(item)?.isOptional == true
          && (!added.contains(item) || origins[item.retired] != nil)
      }
      if stored.entities.named(entity.name).map({
        !EntityDescription.differences(stored: [$0], model: [entity]).isEmpty
      }) != false || outdatesHistory,
        try session.completeEmbeddedValues(of: entity)
      {
        outdatesHistory = true
      }
      if try session.fill(tightened.map(\.name), of: entity.name) { outdatesHistory = true }
    }
    try narrow(to: target)
    for entity in target where needsChecking(entity) {
      let binding = request.model.table(named: entity.name).flatMap(request.model.binding)
      let failures = try session.base.failures(
        in: session.model.existingTable(named: entity.name), of: session.model,
        readingAs: session.written.contains(entity.name) ? binding : nil,
        progress: session.onProgress)
      plan.obstacles += failures.map(MigrationObstacle.breaksRule)
    }
  }

  /// Notes each attribute that holds a nil which would have to take the default.
  private func refuseToReplaceNil() throws {
    for entity in request.schema.entities {
      for attribute in entity.attributes where attribute.needsValue {
        let item = SchemaItem(entity.name, attribute.name)
        let obstacle = MigrationObstacle.wouldConvert(item.description)
        // No release makes a value of another kind out of this one without a stage.
        guard converted[item] == nil, let old = stored.entities.attribute(item), !old.needsValue,
          old.type.isAlike(attribute.type) || old.type == .codable || attribute.type == .codable,
          !plan.obstacles.contains(obstacle), try options.assumesData || session.holdsNil(item)
        else { continue }
        plan.obstacles.append(obstacle)
        plan.hints.append("Where \(item) is nil, it would take its default.")
      }
    }
  }

  /// Points out the new attributes that are likely to be ones whose data would be dropped.
  private func suggestRenames(in transition: Transition) {
    guard !plan.obstacles.isEmpty else { return }
    let origins = transition.origins
    for entity in request.schema.entities {
      let dropped = transition.leftovers.filter { $0.entity == entity.name }
        .compactMap { origins[$0].flatMap(current.attribute) }
      // An attribute that is converted counts as an addition too.
      let added = transition.additions
        .filter { $0.entity == entity.name && origins[$0.retired] == nil }
        .compactMap { entity.attribute($0.property) }
      for rename in LikelyRename.all(from: dropped, to: added) {
        let old = SchemaItem(entity.name, rename.old)
        guard plan.obstacles.contains(.wouldDrop(old.description)) else { continue }
        plan.hints.append(
          "If \(old) has become \(rename.new), keep its data with .renamed(\\.\(rename.new), from: \(rename.old.debugDescription))."
        )
      }
    }
  }

  /// Whether stored objects might break the entity's rules, which they have not been held to before.
  private func needsChecking(_ entity: EntityDescription) -> Bool {
    func rules(_ entity: EntityDescription?) -> Set<AnyHashable> {
      guard let entity else { return [] }
      let attributes = entity.attributes.flatMap { attribute in
        attribute.constraints.map { [attribute.name, $0] as [AnyHashable] }
      }
      let relationships = entity.relationships.flatMap { side in
        side.constraints.map { [side.name, $0] as [AnyHashable] }
      }
      return Set(
        (attributes + relationships).map(AnyHashable.init) + entity.uniqueKeys.map(AnyHashable.init)
      )
    }
    let old = rules(stored.entities.named(entity.name))
    let new = rules(entity)
    return session.written.contains(entity.name) || !new.isSubset(of: outdatesHistory ? [] : old)
  }
}
