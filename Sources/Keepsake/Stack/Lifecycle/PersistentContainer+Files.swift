import Foundation

extension PersistentContainer {
  /// Copies the saved state into a new persistent store of any kind, while writes go on.
  ///
  /// IDs, links, order and history are kept. The store appears whole or not at all, and never takes
  /// the place of one that exists.
  public nonisolated(nonsending) func backup(to destination: StoreDescription) async throws {
    try await withCopier { try $0.backUp(to: destination) }
  }

  /// Copies the saved state into a new store of any kind, and opens a stack on that.
  public nonisolated(nonsending) func copy(to destination: StoreDescription) async throws
    -> PersistentContainer
  {
    guard let stack = try await withCopier({ try $0.create(destination) }) else {
      return try await Self.open(model: model, store: destination)
    }
    let choice = ExecutorChoice(blocks: destination.blocks)
    return try await Self.start(StoreCoordinator(stack, description: destination, choice: choice))
  }

  /// Replaces a store, even a damaged file, by the contents of a backup of any kind.
  ///
  /// It refuses a store that is open. IDs given out since the backup are not used again, and history
  /// tokens from since then are no longer accepted. If it throws, the store is as it was.
  public static nonisolated(nonsending) func restore(
    _ store: StoreDescription, from backup: StoreDescription
  ) async throws {
    let model = try await ObjectModel(storedIn: backup)
    try await StoreWorker(blocks: true).run(retryingFor: backup.lockTimeout) {
      let source = try StoreOpener(backup.readOnly().migrating(through: []), model: model).open()
      defer { source.close() }
      let reader = try source.beginReading()
      defer { reader.finish() }
      try StoreCopier(model: model, source: reader).replace(store)
    }
  }

  /// Returns what opening a store with this model would do to it, and changes nothing.
  public static nonisolated(nonsending) func migrationPlan(
    model: ObjectModel, store: StoreDescription
  ) async throws
    -> MigrationPlan
  {
    try await migrationPlan(model: model, store: store) { _ in }
  }

  /// Returns the plan for a store in which everything holds data.
  ///
  /// - Parameter knowsShapes: Whether its model says what is inside each type that restricts its values.
  package static nonisolated(nonsending) func migrationPlanAssumingData(
    model: ObjectModel, store: StoreDescription, knowsShapes: Bool
  ) async throws -> MigrationPlan {
    try await migrationPlan(model: model, store: store) {
      $0.assumesData = true
      $0.assumesShapesAreRecorded = knowsShapes
    }
  }

  private static nonisolated(nonsending) func migrationPlan(
    model: ObjectModel, store: StoreDescription, adjust: (inout Migrator.Options) -> Void
  )
    async throws -> MigrationPlan
  {
    var options = Migrator.Options(stages: store.migration.stages, isDryRun: true)
    adjust(&options)
    try store.checkIsWritable()
    return try await StoreWorker(blocks: true).run(retryingFor: store.lockTimeout) { [options] in
      let opener = StoreOpener(store, model: model, entities: store.entities.map(Set.init))
      guard let hosted = try opener.hosted() else { return try opener.migrate(options) }
      return try hosted.plan.isNeeded ? hosted.plan : hosted.opener.migrate(options)
    }
  }

  private nonisolated(nonsending) func withCopier<Result: Sendable>(
    _ body: @Sendable (StoreCopier) throws -> Result
  )
    async throws -> Result
  {
    try await withReader { [coordinator] base in
      let nextID = coordinator.storeDescription.options.isReadOnly ? 1 : try coordinator.makeID()
      return try body(
        StoreCopier(model: coordinator.model, source: base.reader, nextID: nextID))
    }
  }

  /// Runs a read outside any context, on a thread of its own unless it is brief and cannot block.
  nonisolated(nonsending) func withReader<Result: Sendable>(
    isBrief: Bool = false, _ body: @Sendable (BaseState) throws -> Result
  ) async throws
    -> Result
  {
    try await StoreWorker(blocks: !isBrief || coordinator.storeDescription.readsBlock).run {
      [coordinator] in
      let base = try coordinator.beginReading()
      defer { coordinator.endReading(base.reader) }
      return try body(base)
    }
  }
}

extension ObjectModel {
  /// Reads the model that a store records, for use with dynamic objects. It changes nothing.
  public nonisolated(nonsending) init(storedIn store: StoreDescription) async throws {
    try store.checkIsOnePersistentStore()
    let path = store.url?.path
    let schema = try await StoreWorker(blocks: true).run(retryingFor: store.lockTimeout) {
      guard let schema = try store.storedSchema() else {
        let isThere = path.map(FileManager.default.fileExists) == true
        throw StoreError(isThere ? .notAStore : .missing, path: path)
      }
      return schema
    }
    try self.init(schema, path: path)
  }
}

extension StoreDescription {
  /// Describes the store in a file that exists, whichever kind it is.
  public static func existing(at url: URL) throws -> StoreDescription {
    let file = try StoreFile(url)
    guard try file.status() != nil else { throw file.error(.missing) }
    guard try file.status(suffix: "-shm") == nil else { return .sqlite(url) }
    return switch StoreFile.kind(startingWith: try file.read(limit: 1 << 20).bytes) {
    case .xml: .xml(url)
    case .binary: .binary(url)
    default: .sqlite(url)
    }
  }
}
