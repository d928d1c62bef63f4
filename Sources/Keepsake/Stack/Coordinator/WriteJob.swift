/// What one save or transaction writes.
struct Write: Sendable {
  let rows: [RowChange]

  /// Nil for housekeeping, such as a change to history itself, of which nobody is told.
  var changes: ChangeSet?
  var author: String?

  /// For rows that come from another store, the least ID that it has not used.
  var nextID: Int64?
}

/// A write that waits for its turn, and the way to answer its caller.
final class WriteJob: Sendable {
  typealias Answer = @Sendable () -> Void
  typealias Prepare = @Sendable (BaseState) throws -> (Write, succeed: Answer)

  let arrival = ContinuousClock.now

  /// Undoes what `prepare` has promised. It is called under the write lock, if the commit fails.
  let callOff: @Sendable () -> Void

  /// It is let go of before the caller is answered, so that it cannot keep a dropped stack open.
  private let preparation: Locked<Prepare?>
  private let failure: @Sendable (any Error) -> Void

  init(
    prepare: @escaping Prepare, callOff: @escaping @Sendable () -> Void,
    fail: @escaping @Sendable (any Error) -> Void
  ) {
    preparation = Locked(prepare)
    self.callOff = callOff
    failure = fail
  }

  /// Works out the write. Cancellation counts only until this has returned.
  func prepare(on base: BaseState) throws -> (Write, succeed: Answer) {
    guard let prepare = preparation.withLock({ $0.take() }), !Task.isCancelled else {
      throw CancellationError()
    }
    let prepared = try prepare(base)
    try Task.checkCancellation()
    return prepared
  }

  func fail(_ error: any Error) {
    _ = preparation.withLock { $0.take() }
    failure(error)
  }
}
