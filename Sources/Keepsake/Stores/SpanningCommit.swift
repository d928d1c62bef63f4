/// Keeps a save that lands in a durable store and in others whole for readers, who never wait for its sync.
///
/// The durable store commits first, and its readers may see that before its commit has returned. Whoever
/// finds it so, the writer or a reader, then commits the others, which takes no time.
final class SpanningCommit: Sendable {
  private enum State {
    case none
    case underWay(durable: (member: Int, version: Int)?, rest: () throws -> Void)
    case completed(Result<Void, any Error>)

    mutating func complete() {
      if case .underWay(_, let rest) = self { self = .completed(Result(catching: rest)) }
    }
  }

  private let state = Locked(State.none)

  /// Runs `first` with no lock held, and then `rest` unless a reader has.
  ///
  /// - Parameter durable: The member that `first` commits, and the version that this gives it.
  func run(
    durable: (member: Int, version: Int)?, first: () throws -> Void,
    rest: @escaping () throws -> Void
  ) throws {
    state.withLock { $0 = .underWay(durable: durable, rest: rest) }
    defer { state.withLock { $0 = .none } }
    try first()
    try state.withLock { state in
      state.complete()
      if case .completed(let outcome) = state { try outcome.get() }
    }
  }

  /// Returns readers that show all of a save or none of it.
  func consistent(_ begin: () throws -> CombinedAccess) throws -> CombinedAccess {
    try state.withLock { state in
      let access = try begin()
      guard case .underWay(let durable?, _) = state,
        access.versions[durable.member] >= durable.version
      else { return access }
      access.finish()
      state.complete()
      return try begin()
    }
  }
}
