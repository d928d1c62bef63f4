/// A stack: a model, a store, its coordinator, and the contexts that use them.
///
/// The only way to get one is ``open(model:store:)``, so a container is always ready for use.
public final class PersistentContainer: Sendable {
  /// The context that runs on the main actor.
  public let mainContext: ObjectContext

  init(mainContext: ObjectContext) {
    self.mainContext = mainContext
  }

  /// Opens a store, creating or migrating it if need be, and returns a stack over it.
  ///
  /// If it throws, the store's data is as it was. Only if the disk fails just after a migration has
  /// been committed is the store left migrated, wholly.
  public static func open(model: ObjectModel, store: StoreDescription) async throws
    -> PersistentContainer
  {
    try await start(StoreCoordinator.open(model: model, description: store))
  }

  /// Opens several stores under one coordinator, as ``StoreDescription/init(combining:)`` describes.
  public static func open(model: ObjectModel, stores: [StoreDescription]) async throws
    -> PersistentContainer
  {
    try await open(model: model, store: StoreDescription(combining: stores))
  }

  static func start(_ coordinator: StoreCoordinator) async throws -> PersistentContainer {
    let (model, store) = (coordinator.model, coordinator.storeDescription)
    if store.keepsHistory && !store.options.isReadOnly {
      do {
        try await coordinator.write {
          (Write(rows: try HistoryLog(model: model, source: $0.source).starting()), ())
        }
      } catch {
        await coordinator.close()
        throw error
      }
    }
    let context = ObjectContext(.main, coordinator: coordinator, container: nil)
    // An object that the program holds keeps the graph alive, though perhaps not the context.
    context.core.onCommit(context.graph.makeCommitMerger())
    return context.container
  }

  /// Opens the SQLite store of this name in the platform's folder for application data.
  public static func open(name: String, model: ObjectModel) async throws -> PersistentContainer {
    try await open(model: model, store: .sqlite(named: name))
  }

  /// Removes a store's files. It is harmless if there are none, and refuses a store that is open or
  /// a file that is not a store.
  public static func destroy(_ store: StoreDescription) async throws {
    try await StoreWorker(blocks: store.blocks).run(store.destroy)
  }

  /// Lets the saves under way finish, ends all observation, and closes the store.
  ///
  /// Unsaved changes are not saved. Later use throws ``StoreError/Reason/closed``. Closing ignores
  /// cancellation, and is harmless to repeat.
  public func close() async {
    await coordinator.close()
  }

  /// Runs `body`, and then closes the stack, whether `body` returns or throws.
  @discardableResult
  public nonisolated(nonsending) func closing<Result>(
    after body: nonisolated(nonsending) (PersistentContainer) async throws -> Result
  ) async throws -> Result {
    do {
      let result = try await body(self)
      await close()
      return result
    } catch {
      await close()
      throw error
    }
  }

  /// Closes the stack, and removes its store's files.
  public func destroy() async throws {
    await close()
    try await Self.destroy(coordinator.storeDescription)
  }

  /// The actor through which all access to the store goes.
  public var coordinator: StoreCoordinator { mainContext.core.coordinator }

  /// The stack's model.
  public var model: ObjectModel { coordinator.model }

  /// The kind of the stack's store.
  public var storeKind: StoreKind { coordinator.store.kind }

  /// The main context's objects, for code on the main actor to use without `await`.
  @MainActor public var mainGraph: ObjectGraph { mainContext.graph }

  /// Returns a context that runs off the main actor and saves to the store.
  public func newBackgroundContext(mergePolicy: MergePolicy = .error) -> ObjectContext {
    let context = ObjectContext(.background, coordinator: coordinator, container: self)
    context.mergePolicy = mergePolicy
    return context
  }

  /// Returns the changes of each save and transaction of this stack, from now on, in commit order.
  public func saves() -> ChangeStream {
    ChangeStream(subscribe: coordinator.subscribe) { notice in
      if case .committed(_, let changes, _) = notice { changes } else { nil }
    }
  }

  /// Returns once the main graph has merged every commit of this stack so far, and each live query
  /// that a task other than `task` iterates has been given its current result and been asked for the next.
  package func waitUntilChangesAreDelivered(apartFrom task: TaskIdentity?) async throws {
    try await coordinator.hub.waitUntilSettled(for: task)
    await MainActor.run {}
  }
}

extension ObjectGraph {
  fileprivate func makeCommitMerger() -> @MainActor @Sendable (Bool) -> Void {
    // unsafe: this is the main graph, and the closure runs on the main actor.
    nonisolated(unsafe) weak let graph = self
    return { suspectsOtherWriters in
      do {
        try graph?.mergeCommits(suspectsOtherWriters: suspectsOtherWriters)
      } catch {
        // The objects stay as they were. The next commit tries again, and so does the next
        // `perform`, which has a caller to throw to.
      }
    }
  }
}
