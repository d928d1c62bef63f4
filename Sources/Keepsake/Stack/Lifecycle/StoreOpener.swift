import Foundation

/// Opens the store that a description names, migrating it first if need be. It blocks.
struct StoreOpener {
  let description: StoreDescription
  let request: StoreRequest

  /// - Parameter entities: The names of the entities that the store holds, or nil for all.
  init(_ description: StoreDescription, model: ObjectModel, entities: Set<String>? = nil) {
    self.description = description
    var request = StoreRequest(model: model, options: description.options)
    request.schema = StoredSchema(
      entities: model.entities.filter { entities?.contains($0.name) ?? true },
      stages: description.migration.stages.map(\.name))
    self.request = request
  }

  /// Opens the store for a stack, whose model then has all that a later release has added.
  func openForStack() throws -> (resources: StackResources, description: StoreDescription) {
    if let store = try openIfItMatches() { return stack(over: store) }
    guard let hosted = try hosted() else { return stack(over: try migrateAndOpen()) }
    try hosted.plan.checkIsPossible()
    return hosted.opener.stack(over: try hosted.opener.open())
  }

  func open() throws -> any PersistentStore { try openIfItMatches() ?? migrateAndOpen() }

  private func stack(over store: any PersistentStore) -> (
    resources: StackResources, description: StoreDescription
  ) {
    (StackResources(model: request.model, store: store, ids: store.reservedIDs), description)
  }

  private func migrateAndOpen() throws -> any PersistentStore {
    if case .one = description.source, !description.options.isReadOnly {
      try migrate(description.migration).checkIsPossible()
    }
    return try openAsItIs()
  }

  /// Several stores are not tried, since each would be migrated if it did not match.
  private func openIfItMatches() throws -> (any PersistentStore)? {
    try checkStages()
    guard case .one = description.source else { return nil }
    do {
      return try openAsItIs()
    } catch let error as StoreError {
      guard case .incompatibleModel = error.reason else { throw error }
      return nil
    }
  }

  /// A store that does not record stages could not tell which have run, so it is refused any.
  private func openAsItIs() throws -> any PersistentStore {
    let store = try description.open(request)
    guard !request.schema.stages.isEmpty, !description.options.isReadOnly else { return store }
    do {
      let reader = try store.beginReading()
      defer { reader.finish() }
      guard Set(reader.schema?.stages ?? []).isSuperset(of: request.schema.stages) else {
        throw StoreError(
          .unsupported, path: description.url?.path, detail: "it does not record migration stages")
      }
      return store
    } catch {
      store.close()
      throw error
    }
  }

  /// A second stage of one name would never run, so it is refused at every open.
  private func checkStages() throws {
    let names = request.schema.stages
    let problems = Set(names.filter { name in names.count { $0 == name } > 1 }).sorted().map {
      "two stages are named \($0.debugDescription)"
    }
    try MigrationPlan(obstacles: problems.map(MigrationObstacle.invalidStage)).checkIsPossible()
  }

  /// Migrates the store, unless the plan that it returns has obstacles or it is a dry run.
  func migrate(_ options: Migrator.Options) throws -> MigrationPlan {
    try checkStages()
    if case .several(let stores) = description.source, options.isDryRun {
      return try Self.plan(for: stores, model: request.model)
    }
    do {
      return try attemptMigration(options)
    } catch let error as StoreError {
      switch error.reason {
      // Another process has got there first, so the caller should start again.
      case .incompatibleModel, .migrated: throw StoreError(.locked, path: error.path)
      default: throw error
      }
    }
  }

  private func attemptMigration(_ options: Migrator.Options) throws -> MigrationPlan {
    func isNeeded(_ stored: StoredSchema) -> Bool {
      MigrationPlan(from: stored, to: request.schema).isNeeded
        || request.hasShapesToRecord(in: stored)
    }
    guard case .one(let driver) = description.source, var stored = try driver.storedSchema(),
      isNeeded(stored)
    else { return MigrationPlan() }
    let old = try ObjectModel(stored, path: driver.url?.path)
    var oldRequest = StoreRequest(model: old, options: description.options)
    oldRequest.reservesIDs = false
    let store = try driver.open(oldRequest)
    defer { store.close() }
    let transaction = try store.beginTransaction()
    defer { transaction.finish() }
    // Another process may have run a stage meanwhile, or recorded what is inside the types.
    stored = transaction.schema ?? stored
    guard isNeeded(stored) else { return MigrationPlan() }
    let session = MigrationSession(transaction, model: old, firstID: store.reservedIDs.lowerBound)
    let migrator = Migrator(session, stored: stored, request: request, options: options)
    try migrator.run()
    guard migrator.plan.obstacles.isEmpty, !options.isDryRun else { return migrator.plan }
    let history = HistoryLog(model: session.model, source: transaction)
    if migrator.outdatesHistory, let end = try history.end() {
      // Every token so far expires, which tells its holder to read everything afresh.
      try transaction.write(
        history.appending([], ChangeSet([], model: session.model), author: nil, as: end + 1))
      try transaction.write(history.pruning(through: history.latestToken()))
    }
    try Task.checkCancellation()
    try transaction.commit(nextID: session.nextID)
    migrator.report(1, stage: nil)
    return migrator.plan
  }
}
