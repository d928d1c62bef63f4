/// A scratch pad for reading and changing objects, which nobody else sees until it is saved.
///
/// A context runs its operations one at a time, first come, first served. Main, background and child
/// contexts are all of this type, so code that takes a context works with any of them.
///
/// ```swift
/// let context = container.newBackgroundContext()
/// let note = try await context.insert(Note(title: "Water the plants"))
/// try await context.update(note.objectID) { $0.isDone = true }
/// try await context.save()
/// ```
public actor ObjectContext {
  /// The kinds of context.
  public enum Kind: Sendable {
    /// The container's one context that runs on the main actor.
    case main
    /// A context that runs off the main actor and saves to the store.
    case background
    /// A context that runs off the main actor and saves to its parent.
    case child
  }

  /// The kind of context.
  public nonisolated let kind: Kind
  /// The context that this one saves to, or nil if it saves to the store.
  public nonisolated var parent: ObjectContext? { parentLink }

  // unsafe: it changes only when nothing else can reach the context.
  private nonisolated(unsafe) var parentLink: ObjectContext?

  nonisolated let core: ContextCore
  private nonisolated let queue = TurnQueue()
  // unsafe: it is used only on this actor's executor. For the main context that is the main actor's,
  // which is what lets `mainGraph` hand it out.
  nonisolated(unsafe) let graph: ObjectGraph
  private nonisolated let choice: ExecutorChoice
  private nonisolated let owner: Locked<Owner>

  /// A container keeps its main context alive, so that one cannot keep the container in turn.
  private struct Owner {
    var strong: PersistentContainer?
    weak var weak: PersistentContainer?
  }

  init(
    _ kind: Kind, coordinator: StoreCoordinator, container: PersistentContainer?,
    parent: ObjectContext? = nil
  ) {
    self.kind = kind
    parentLink = parent
    core = ContextCore(coordinator: coordinator, parent: parent?.core)
    graph = ObjectGraph(host: core, isMain: kind == .main)
    choice = kind == .main ? .main : ExecutorChoice(blocks: coordinator.storeDescription.readsBlock)
    owner = Locked(Owner(strong: container))
  }

  deinit {
    releaseChain(&parentLink) { $0.parentLink.take() }
  }

  /// The main actor's executor for the main context. Others have the default one or, if the store's
  /// reads block, a thread of their own.
  public nonisolated var unownedExecutor: UnownedSerialExecutor { choice.executor }

  /// The container that the context belongs to.
  public nonisolated var container: PersistentContainer {
    owner.withLock { owner in
      let container = owner.strong ?? owner.weak ?? PersistentContainer(mainContext: self)
      owner.weak = container
      return container
    }
  }

  /// Returns a context that sees this one's unsaved changes and saves into it.
  ///
  /// Dropping a child discards its changes.
  public nonisolated func newChildContext() -> ObjectContext {
    ObjectContext(.child, coordinator: core.coordinator, container: container, parent: self)
  }

  /// Runs a closure on the context's objects. It reads one state of the store, which includes every
  /// save that has returned. If it throws, the context is left as it was.
  @discardableResult
  public nonisolated(nonsending) func perform<Result: Sendable>(
    _ body: @Sendable (ObjectGraph) throws -> Result
  ) async throws -> Result {
    try await inTurn { context in try context.graph.operate { _ in try context.run(body) } }
  }

  /// Runs a closure whose last expression happens to be an object, such as an `insert`.
  @discardableResult
  public nonisolated(nonsending) func perform<T>(
    _ body: @Sendable (ObjectGraph) throws -> Managed<T>
  ) async throws -> ConfinedObject {
    try await perform { ConfinedObject(try body($0)) }
  }

  /// Runs a closure whose last expression is a to-many relationship, which cannot leave the context.
  @discardableResult
  public nonisolated(nonsending) func perform<T>(
    _ body: @Sendable (ObjectGraph) throws -> RelatedObjects<T>
  ) async throws -> ConfinedObject {
    try await perform { ConfinedObject(try body($0)) }
  }

  /// Whether there are changes that have not been saved.
  public nonisolated var hasChanges: Bool { core.layers.contains { !$0.isEmpty } }

  /// The insertions, updates and deletions that have not been saved.
  public nonisolated var pendingChanges: ChangeSet {
    ChangeSet(layers: core.layers, model: core.model)
  }

  /// Discards the changes that have not been saved, and the undo history. It ignores cancellation.
  public nonisolated(nonsending) func rollback() async {
    await inTurnIgnoringCancellation { $0.graph.rollback() }
  }

  /// Rolls back, and forgets the main graph's objects, which can then no longer be changed.
  public nonisolated(nonsending) func reset() async {
    await inTurnIgnoringCancellation { $0.graph.reset() }
  }

  /// Brings held objects and live queries up to date, as is needed only when
  /// ``automaticallyMergesChangesFromParent`` is off. Unsaved changes stay.
  public nonisolated(nonsending) func refresh() async throws {
    try await perform { try $0.refresh() }
    core.hub.post(.refreshed(context: core.number))
  }

  /// Reads one object again, and drops its unsaved edits or its deletion if asked to.
  public nonisolated(nonsending) func refresh<T>(_ id: ObjectID<T>, discardingChanges: Bool = false)
    async throws
  {
    try await perform { try $0.refresh(id, discardingChanges: discardingChanges) }
  }

  /// Reverses the last step by new pending edits, and returns false if there is none.
  @discardableResult
  public nonisolated(nonsending) func undo() async throws -> Bool {
    try await inTurn { try $0.graph.undo() }
  }

  /// Makes the last undone step again, and returns false if there is none.
  @discardableResult
  public nonisolated(nonsending) func redo() async throws -> Bool {
    try await inTurn { try $0.graph.redo() }
  }

  /// Whether there is a step to undo.
  public var canUndo: Bool { graph.canUndo }

  /// Whether there is a step to redo.
  public var canRedo: Bool { graph.canRedo }

  /// Runs the closure of a `perform`, inside an operation of the graph.
  func run<Result>(_ body: (ObjectGraph) throws -> Result) throws -> Result {
    core.coordinator.probe?.willPerform(in: self)
    try graph.upkeep?.mergeCommits(in: graph)
    return try body(graph)
  }

  /// Runs `body` on the actor once the operations before it have ended. Every operation comes here.
  nonisolated(nonsending) func inTurn<Value: Sendable>(
    _ body: @Sendable (isolated ObjectContext) async throws -> Value
  ) async throws -> Value {
    guard await queue.enter() else { throw CancellationError() }
    return try await finishTurn(body).get()
  }

  /// The turn ends here, on the actor, so that it does not wait for the caller's executor.
  private func finishTurn<Value: Sendable>(
    _ body: @Sendable (isolated ObjectContext) async throws -> Value
  ) async -> Result<Value, any Error> {
    defer { queue.leave() }
    do {
      try Task.checkCancellation()
      try core.coordinator.checkIsOpen()
      return .success(try await body(self))
    } catch {
      return .failure(error)
    }
  }

  private nonisolated(nonsending) func inTurnIgnoringCancellation(
    _ body: @Sendable (isolated ObjectContext) -> Void
  ) async {
    await queue.enterIgnoringCancellation()
    await finishTurn(ignoringCancellation: body)
  }

  private func finishTurn(ignoringCancellation body: @Sendable (isolated ObjectContext) -> Void) {
    body(self)
    queue.leave()
  }
}

extension ObjectContext: Hashable {
  /// Whether the two are the same context.
  public static func == (lhs: ObjectContext, rhs: ObjectContext) -> Bool { lhs === rhs }

  /// Hashes the context's identity.
  public nonisolated func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
