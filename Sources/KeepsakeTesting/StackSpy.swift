import Keepsake

/// Records what a stack does, and can make it fail or wait at a chosen moment.
///
/// Pass one to `forTesting`, or attach it to any store with `watched(by:)`.
///
/// ```swift
/// let spy = StackSpy()
/// let container = try await PersistentContainer.forTesting(Note.self, spy: spy)
/// spy.failNext(.save)
/// await #expect(throws: InjectedFault.self) {
///   try await container.transaction { $0.insert(Note()) }
/// }
/// ```
public final class StackSpy: Sendable {
  /// One save that had changes.
  public struct Save: Sendable {
    /// The context that saved; nil for a transaction, or if the context has since been released.
    public fileprivate(set) weak var context: ObjectContext?
    /// The kind of that context, or nil for a transaction.
    public let contextKind: ObjectContext.Kind?
    /// What the save held.
    public let changes: ChangeSet
  }

  /// One operation of a context: a `perform`, or a call such as `insert` or `fetch`.
  public struct Perform: Sendable {
    /// The context, unless it has since been released.
    public fileprivate(set) weak var context: ObjectContext?
    /// The kind of that context.
    public let contextKind: ObjectContext.Kind
  }

  /// The things that can be made to fail.
  public enum Operation: Sendable {
    /// Opening the store.
    case open
    /// A lookup, fetch or count that reaches the store, outside a save or a transaction.
    case fetch
    /// A transaction, or the save of a context that has changes.
    case save
    /// The commit of a group of saves, after they have been written. All of them fail.
    case commit
  }

  private struct State {
    var saves: [Save] = []
    var performs: [Perform] = []
    var fetches: [String: Int] = [:]
    var commitCount = 0
    var faults: [(operation: Operation, countdown: Int, error: any Error)] = []
    var pauses: [(stage: SavePause.Stage, hold: SavePause.Hold)] = []
  }

  private let state = Locked(State())

  /// Creates a spy that has seen nothing.
  public init() {}

  /// The saves so far, in the order in which they ended.
  public var saves: [Save] { state.withLock { $0.saves } }

  /// The operations so far, in the order in which they began.
  public var performs: [Perform] { state.withLock { $0.performs } }

  /// The number of lookups, fetches and counts that reached the store outside saves and transactions.
  public var fetchCount: Int { state.withLock { $0.fetches.values.reduce(0, +) } }

  /// The number of commits. Saves that queue up share one.
  public var commitCount: Int { state.withLock { $0.commitCount } }

  /// The changes of each save of one context.
  public func saves(in context: ObjectContext) -> [ChangeSet] {
    saves.filter { $0.context === context }.map(\.changes)
  }

  /// The number of operations that one context has run.
  public func performCount(in context: ObjectContext) -> Int {
    performs.count { $0.context === context }
  }

  /// The part of ``fetchCount`` that asked for one entity.
  public func fetchCount(of entity: any Entity.Type) -> Int {
    state.withLock { $0.fetches[entity.entityName] ?? 0 }
  }

  /// Forgets what has been recorded. Faults and pauses stay armed.
  public func reset() {
    state.withLock { $0 = State(faults: $0.faults, pauses: $0.pauses) }
  }

  /// Makes the next operation of a kind throw, once.
  public func failNext(_ operation: Operation, with error: any Error = InjectedFault()) {
    fail(operation, number: 1, with: error)
  }

  /// Makes the `number`th operation of a kind from now on throw, once. The next is number 1.
  public func fail(_ operation: Operation, number: Int, with error: any Error = InjectedFault()) {
    state.withLock { $0.faults.append((operation, number, error)) }
  }

  /// Holds the next save or transaction that reaches a stage, until the pause is released.
  public func pauseNextSave(at stage: SavePause.Stage = .beforeWriting) -> SavePause {
    let pause = SavePause()
    state.withLock { $0.pauses.append((stage, pause.hold)) }
    return pause
  }

  private func begin(_ operation: Operation) throws {
    try state.withLock { state in
      for place in state.faults.indices where state.faults[place].operation == operation {
        state.faults[place].countdown -= 1
      }
      let isDue = { (fault: (Operation, Int, any Error)) in fault.0 == operation && fault.1 <= 0 }
      guard let place = state.faults.firstIndex(where: isDue) else { return }
      throw state.faults.remove(at: place).error
    }
  }
}

extension StackSpy: StackProbe {
  package func willOpen() throws { try begin(.open) }

  package func willRead(_ table: StoreAPI.TableSchema) throws {
    state.withLock { $0.fetches[table.name, default: 0] += 1 }
    try begin(.fetch)
  }

  package func willPerform(in context: ObjectContext) {
    state.withLock { $0.performs.append(Perform(context: context, contextKind: context.kind)) }
  }

  package func didSave(_ changes: ChangeSet, in context: ObjectContext?) {
    state.withLock {
      $0.saves.append(Save(context: context, contextKind: context?.kind, changes: changes))
    }
  }

  package nonisolated(nonsending) func reach(_ point: SavePoint) async throws {
    let hold = state.withLock { state in
      state.pauses.firstIndex { $0.stage.point == point }.map { state.pauses.remove(at: $0).hold }
    }
    // Only a save that has not begun to write can still be cancelled.
    await hold?.wait(ignoringCancellation: point != .beforeWriting)
    switch point {
    case .beforeWriting: try begin(.save)
    case .beforeCommit:
      try begin(.commit)
      state.withLock { $0.commitCount += 1 }
    case .afterCommit: break
    }
  }
}

/// The error that a fault throws unless it is given another.
public struct InjectedFault: KeepsakeError, Equatable {
  /// Creates the error.
  public init() {}

  /// Says that the failure was made on purpose.
  public var description: String { "A test made this operation fail." }
}

extension StoreDescription {
  /// Returns this description with a spy on any stack that is opened from it.
  public func watched(by spy: StackSpy?) -> StoreDescription {
    var description = self
    description.probe = spy
    return description
  }
}
