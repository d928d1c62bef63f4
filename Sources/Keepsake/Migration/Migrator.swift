/// Takes a store from the model that it records to another, within one transaction.
final class Migrator {
  struct Options: Sendable {
    var stages: [MigrationStage] = []
    var progress: (@Sendable (MigrationProgress) -> Void)?
    /// Whether to run no stage's body, and commit nothing.
    var isDryRun = false
    /// Whether to refuse all that would be refused in a store where everything holds data.
    var assumesData = false
    /// Whether, in such a store, an attribute with no recorded shape could hold anything.
    var assumesShapesAreRecorded = false
  }

  /// How a stage has converted a property.
  enum Conversion { case exactly, byBody }

  var plan: MigrationPlan
  let session: MigrationSession
  let stored: StoredSchema
  let request: StoreRequest
  let options: Options
  /// The descriptions of the session's model, which know the former names and the defaults.
  var current: [EntityDescription]
  /// The properties that stages have converted so far.
  var converted: [SchemaItem: Conversion] = [:]
  /// Whether the model is known to be of a later release than the store's. Only then may it replace nil or
  /// forget an order unasked: going back to an earlier release looks just the same.
  let isForward: Bool
  /// See ``Lineage/emptied``.
  var emptied: Set<String>
  /// Whether objects have changed in ways that the store's history does not tell.
  var outdatesHistory = false
  private var progress = (fraction: 0.0, stage: String?.none)

  init(_ session: MigrationSession, stored: StoredSchema, request: StoreRequest, options: Options) {
    self.session = session
    self.stored = stored
    self.request = request
    self.options = options
    current = stored.entities
    plan = MigrationPlan(from: stored, to: request.schema)
    emptied = Set(stored.lineage?.emptied ?? [])
    let knowsLastStage = stored.stages.last.map(request.schema.stages.contains) ?? true
    isForward =
      stored.lineage?.model(request.schema) == nil
      && ((knowsLastStage && !plan.stages.isEmpty)
        || request.schema.entities.hasMore(than: stored.entities))
  }

  /// Does all but commit. It stops early, with obstacles in the plan, if the migration is refused.
  func run() throws {
    let stages = options.stages.filter { plan.stages.contains($0.name) }
    // Going back would leave the stage recorded, so it would never run on what is written meanwhile.
    if stages.isEmpty, let last = stored.stages.last, !request.schema.stages.contains(last) {
      plan.obstacles.append(.unknownStage(last))
    }
    let share = 0.99 / Double(stages.count + 1)
    for (place, stage) in (stages + [nil]).enumerated() where plan.obstacles.isEmpty {
      // A step makes an unknown number of passes, so each takes half of what is left of its share.
      var span = (start: Double(place) * share, width: share / 2)
      session.onProgress = { [weak self] done in
        self?.report(span.start + span.width * done, stage: stage?.name)
        if done == 1 { span = (span.start + span.width, span.width / 2) }
      }
      report(span.start, stage: stage?.name)
      if let stage {
        try run(stage, before: stages[(place + 1)...])
      } else {
        try finish(checksRows: !options.isDryRun || stages.allSatisfy { $0.body == nil })
      }
    }
    guard plan.obstacles.isEmpty else {
      plan.hints += session.unpackingFaults.sorted().prefix(5)
      return
    }
    var schema = StoredSchema(
      entities: request.schema.entities, stages: stored.stages + plan.stages)
    schema.lineage = (stored.lineage ?? Lineage()).migrated(
      from: stored, to: schema, isForward: isForward)
    let absent = emptied.subtracting(schema.entities.attributeAndFieldNames)
    schema.lineage?.emptied = absent.isEmpty ? nil : absent.sorted()
    try session.transaction.record(schema)
  }

  func report(_ fraction: Double, stage: String?) {
    guard !options.isDryRun,
      fraction > progress.fraction || fraction == 0 || stage != progress.stage
    else { return }
    progress = (max(fraction, progress.fraction), stage)
    options.progress?(MigrationProgress(fractionCompleted: progress.fraction, stage: stage))
  }

  func holdsData(_ item: SchemaItem) throws -> Bool {
    try options.assumesData || session.holdsData(item)
  }

  /// Moves the store into a transition's working model, and carries its data across.
  ///
  /// - Returns: For each property with old values that could not be carried over, what dropping them
  ///   would lose.
  @discardableResult
  func enter(_ transition: Transition) throws -> [(item: SchemaItem, loss: MigrationObstacle)] {
    outdatesHistory = outdatesHistory || transition.places.contains { $0 != $1 }
    let origins = transition.origins
    try session.reshape(to: ObjectModel(unchecked: transition.working)) { origins[$0] }
    current = transition.working

    let defaulted = transition.additions.filter {
      current.attribute($0)?.makePartDefault().isNull == false
        && !(emptied.contains($0.description) && transition.new.attribute($0)?.needsValue == false)
    }
    for (entity, items) in Dictionary(grouping: defaulted, by: \.entity) {
      try session.fill(items.compactMap(\.property), of: entity)
    }
    // Carrying the ordered side first spares putting its members back in order.
    func isOrdered(_ conversion: Transition.Conversion) -> Bool {
      current.relationship(conversion.item.retired)?.isOrdered == true
    }
    let conversions = transition.conversions
    return try (conversions.filter(isOrdered) + conversions.filter { !isOrdered($0) }).compactMap {
      let item = $0.item
      guard $0.carriesValues else {
        return try holdsData(item.retired) ? (item, .wouldDrop(item.description)) : nil
      }
      let misfits = try session.convert(item)
      return misfits.isEmpty ? nil : (item, .doesNotFit(item.description, objects: misfits))
    }
  }

  /// Drops entities and properties, with their data.
  func drop(_ items: Set<SchemaItem>) throws {
    guard !items.isEmpty else { return }
    // What stays of a relationship may need other storage once its inverse is gone.
    let remaining = current.removing(items)
    try enter(Transition(from: current, to: remaining))
    try narrow(to: remaining)
    outdatesHistory = true
  }

  /// Drops from the store all that `entities` lacks. What stays keeps its name and its storage.
  func narrow(to entities: [EntityDescription]) throws {
    try session.reshape(to: ObjectModel(unchecked: entities)) { $0 }
    current = entities
  }
}
