/// A stack: a model, a store, its coordinator, and the contexts that use them.
///
/// The only way to get one is ``open(model:store:)``, so a container is always ready for use.
///
/// ```swift
/// let container = try await PersistentContainer.open(name: "Notes", model: ObjectModel(Note.self))
/// let notes = try await container.mainContext.fetch(Note.all)
/// ```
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
  public static nonisolated(nonsending) func open(model: ObjectModel, store: StoreDescription)
    async throws
    -> PersistentContainer
  {
    try store.probe?.willOpen()
    let worker = StoreWorker(blocks: store.blocks)
    let opened = try await worker.run(retryingFor: store.lockTimeout) {
      try StoreOpener(store, model: model).openForStack()
    }
    return try await start(
      StoreCoordinator(opened.resources, description: opened.description, choice: worker.choice))
  }

  /// Opens several stores under one coordinator, as ``StoreDescription/init(combining:)`` describes.
  public static nonisolated(nonsending) func open(model: ObjectModel, stores: [StoreDescription])
    async throws
    -> PersistentContainer
  {
    try await open(model: model, store: StoreDescription(combining: stores))
  }

  static nonisolated(nonsending) func start(_ coordinator: StoreCoordinator) async throws
    -> PersistentContainer
  {
    let model = coordinator.model
    let store = coordinator.storeDescription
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
  public static nonisolated(nonsending) func open(name: String, model: ObjectModel) async throws
    -> PersistentContainer
  {
    try await open(model: model, store: .sqlite(named: name))
  }

  /// Removes a store's files. It is harmless if there are none, and refuses a store that is open or
  /// a file that is not a store.
  public static nonisolated(nonsending) func destroy(_ store: StoreDescription) async throws {
    try await store.run(store.destroy)
  }

  /// Lets the saves under way finish, ends all observation, and closes the store.
  ///
  /// Unsaved changes are not saved. Later use throws ``StoreError/Reason/closed``. Closing ignores
  /// cancellation, and is harmless to repeat.
  public nonisolated(nonsending) func close() async {
    await coordinator.close()
  }

  /// Lets the reads and writes under way finish, and then lets go of every lock on the store.
  ///
  /// Await it before the app is suspended. Until ``resume()``, whatever needs the store throws
  /// ``StoreError/Reason/suspended``, unsaved changes stay pending, and live queries wait. It ignores
  /// cancellation, and is harmless to repeat.
  public nonisolated(nonsending) func suspend() async {
    await coordinator.suspend()
  }

  /// Takes the store into use again, and catches up with what others have saved meanwhile.
  ///
  /// If it throws, the stack is still suspended. It does nothing to one that is not.
  public nonisolated(nonsending) func resume() async throws {
    try await coordinator.resume()
  }

  /// Runs `body`, and then closes the stack, whether `body` returns or throws.
  @discardableResult
  public nonisolated(nonsending) func closing<Result>(
    after body: nonisolated(nonsending) (PersistentContainer) async throws -> Result
  ) async throws -> Result {
    let outcome = await Swift.Result { try await body(self) }
    await close()
    return try outcome.get()
  }

  /// Closes the stack, and removes its store's files.
  public nonisolated(nonsending) func destroy() async throws {
    await close()
    try await Self.destroy(coordinator.storeDescription)
  }

  /// The actor through which all access to the store goes.
  public var coordinator: StoreCoordinator { mainContext.core.coordinator }

  /// The stack's model, with whatever a later release of the program has added to the store.
  public var model: ObjectModel { coordinator.model }

  /// The kind of the stack's store.
  public var storeKind: StoreKind { coordinator.stack.store.kind }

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
  package nonisolated(nonsending) func waitUntilChangesAreDelivered(apartFrom task: TaskIdentity?)
    async throws
  {
    try await coordinator.hub.waitUntilSettled(for: task)
    await MainActor.run {}
  }
}

extension ObjectGraph {
  fileprivate func makeCommitMerger() -> @MainActor @Sendable () -> Void {
    // unsafe: this is the main graph, and the closure runs on the main actor.
    nonisolated(unsafe) weak let graph = self
    return {
      do {
        if let graph { try graph.upkeep?.mergeCommits(in: graph) }
      } catch {
        // The objects stay as they were. The next commit tries again, and so does the next
        // `perform`, which has a caller to throw to.
      }
    }
  }
}
