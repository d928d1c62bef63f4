import Dispatch

extension RowSource {
  /// Goes through a result. If it is long, a second thread starts from its far end.
  ///
  /// - Parameters:
  ///   - near: Is given the rows from the first on.
  ///   - makeFar: Returns what is to be given the rows from the last on, or nil to do without.
  /// - Returns: The ID of the row at which the two met, or nil if `near` has been given every row.
  @usableFromInline
  func scanFromBothEnds(
    _ request: FetchRequest, near: (Int64, RowCursor) throws -> Void,
    makeFar: () -> (@Sendable (Int64, RowCursor) throws -> Void)?
  ) throws -> Int64? {
    var (count, scan, meeting) = (0, BackwardScan?.none, Int64?.none)
    defer { scan?.stop() }
    try scanAnyhow(request) { id, cursor in
      try near(id, cursor)
      count += 1
      // Starting a thread takes a good part of the time that these rows have.
      if count == 2_048 { scan = BackwardScan(request, in: self, makeFar) }
      guard BackwardScan.isLandmark(id), scan?.hasPassed(id) == true else { return true }
      meeting = id
      return false
    }
    return meeting
  }

  /// Does what `rows(_:)` does, and is quicker for a result that may be long.
  func allRows(_ request: FetchRequest) throws -> [Row] {
    var rows: [Row] = []
    var far: Locked<[Row]>?
    let meeting = try scanFromBothEnds(request) { _, cursor in
      rows.appendInBulk(try cursor.row())
    } makeFar: {
      let end = Locked<[Row]>([])
      far = end
      return { _, cursor in
        let row = try cursor.row()
        end.withLock { $0.appendInBulk(row) }
      }
    }
    guard let meeting, let rest = far?.withLock({ $0 }) else { return rows }
    rows += rest.prefix { $0.id != meeting }.reversed()
    return rows
  }
}

/// Goes through a result from its far end, on a second thread, until it meets the first thread.
///
/// One row in 128, chosen by its ID, is a landmark. Each side notes those that it passes, and stops at
/// one that the other has noted. So neither needs to know how long the result is, and if this side
/// is slow or fails, the other simply does more, and meets any error itself.
private final class BackwardScan: Sendable {
  private let landmarks: Locked<Set<Int64>>
  private let hasEnded: DispatchSemaphore
  private let task: Task<Void, any Error>

  /// Starts the scan, unless it would not help. `stop()` must follow.
  init?(
    _ request: FetchRequest, in source: any RowSource,
    _ makeBody: () -> (@Sendable (Int64, RowCursor) throws -> Void)?
  ) {
    guard hasSeveralCores, request.limit ?? .max >= 8_192, IndexPlan(request).givesOrder,
      let open = (source as? any DirectSource)?.twinOpener(for: request), let body = makeBody()
    else { return nil }
    let (landmarks, hasEnded) = (Locked<Set<Int64>>([]), DispatchSemaphore(value: 0))
    (self.landmarks, self.hasEnded) = (landmarks, hasEnded)
    // On a thread of its own, it neither waits for the cooperative pool nor takes from it. It is not
    // detached, because a program's decoders may read task-local values.
    task = Task(executorPreference: BlockingExecutor()) {
      defer { hasEnded.signal() }
      guard !Task.isCancelled, let twin = try open() else { return }
      defer { twin.finish() }
      try twin.scanBackwards(request) { id, cursor in
        try body(id, cursor)
        return !Self.isLandmark(id)
          || (landmarks.withLock { $0.insert(id).inserted } && !Task.isCancelled)
      }
    }
  }

  static func isLandmark(_ id: Int64) -> Bool {
    id.scrambled >> 57 == 0
  }

  /// Notes that the first thread has passed a landmark, and returns whether this one has too.
  func hasPassed(_ id: Int64) -> Bool { !landmarks.withLock { $0.insert(id).inserted } }

  /// Returns once the body will not be called again.
  func stop() {
    task.cancel()
    hasEnded.wait()
  }
}

extension RowSource {
  /// Goes through the end of a result, last row first. It may stop short of the first, or go past it.
  fileprivate func scanBackwards(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool)
    throws
  {
    var (backwards, awaited) = (request.reversed, Int64?.none)
    if let end = request.end {
      var probe = request
      (probe.offset, probe.limit) = (end - 1, 1)
      if let last = try first(probe) {
        // The first sort key leads near to the last row, and those that tie with it are skipped.
        let key = backwards.order[0]
        let value = try Evaluator(nil).value(key.operand, for: last).normalized
        guard !value.isNull else { return }
        let bound = Condition.compare(
          key.operand, key.isDescending ? .lessOrEqual : .greaterOrEqual, .constant(value))
        (backwards.filter, awaited) = (.all([bound, request.filter]), last.id)
      }
    }
    try scanAnyhow(backwards) { id, cursor in
      if id == awaited { awaited = nil }
      return try awaited != nil || body(id, cursor)
    }
  }
}

extension FetchRequest {
  /// The request in the opposite order, with no window.
  fileprivate var reversed: FetchRequest {
    var request = self
    (request.limit, request.offset) = (nil, 0)
    if order.isEmpty { request.order = [SortKey(operand: table.operand(nil))] }
    for place in request.order.indices { request.order[place].isDescending.toggle() }
    // Naming the columns gets the twin a layout of its own. Threads slow down over a shared one.
    request.columns = columns ?? ColumnSet(table.columns.indices)
    return request
  }
}
