/// Jobs that share a transaction. One that fails to prepare fails alone; a failure of the store fails
/// them all. None is answered before the commit, since each has seen the earlier.
struct WriteGroup {
  fileprivate let transaction: any StoreTransaction
  fileprivate let jobs: [WriteJob]
  fileprivate var answers: [@Sendable () -> Void] = []
  fileprivate var writes: [Write] = []
  fileprivate var version = 0
  fileprivate var historyEnd: Int64?

  var hasSaves: Bool { writes.contains { $0.changes != nil } }
}

extension StoreCoordinator {
  enum Staging {
    /// The group is written, and `commit` or `abandon` must follow.
    case staged(WriteGroup)
    /// Another stack has the write lock. The jobs that have time left are still waiting.
    case locked
    /// The jobs have been told why.
    case failed
  }

  /// Writes waiting jobs in a new transaction.
  func stageGroup(of isMember: (WriteJob) -> Bool) -> Staging {
    let transaction: any StoreTransaction
    do {
      transaction = try store.beginTransaction()
    } catch {
      let isLocked = (error as? StoreError)?.reason == .locked
      for job in takeJobs(where: { isLocked ? hasTimedOut($0) : isMember($0) }) { job.fail(error) }
      return isLocked ? .locked : .failed
    }
    var room = restrictingStore?.allowsGroups == false ? 1 : Int.max
    let jobs = takeJobs { job in
      guard isMember(job) else { return false }
      room -= 1
      return room >= 0
    }
    var group = WriteGroup(transaction: transaction, jobs: jobs)
    do {
      try write(&group)
      return .staged(group)
    } catch {
      abandon(group, because: error)
      return .failed
    }
  }

  func commit(_ group: WriteGroup) {
    if !group.writes.isEmpty {
      let start = ContinuousClock.now
      do {
        try group.transaction.commit(nextID: unusedIDs.lowerBound)
      } catch {
        return abandon(group, because: error)
      }
      let isQuick =
        start.duration(to: .now) < .milliseconds(1) && quickStore?.mayWaitForReaders == false
      state.withLock { $0.commitsQuickly = isQuick }
      let saves = group.writes.compactMap { write in
        write.changes.map { CommitLog.Save($0, rows: write.rows) }
      }
      log.record(saves, after: group.version)
      knownHistory = (group.version + 1, group.historyEnd)
    }
    group.transaction.finish()
    for write in group.writes {
      if let changes = write.changes {
        hub.post(.committed(write.rows, changes, RowSketch(write.rows)))
      }
    }
    dispose(of: group.writes, size: group.writes.reduce(0) { $0 + $1.rows.count })
    for answer in group.answers { answer() }
  }

  func abandon(_ group: WriteGroup, because error: any Error) {
    group.transaction.finish()
    if (error as? StoreError)?.reason == .outcomeUnknown { noteUnknownChange() }
    for job in group.jobs { job.fail(error) }
  }

  private func hasTimedOut(_ job: WriteJob) -> Bool {
    job.blockedSince.withLock { since in
      defer { since = since ?? .now }
      return since.map { $0.duration(to: .now) >= storeDescription.lockTimeout } ?? false
    }
  }

  private func write(_ group: inout WriteGroup) throws {
    let transaction = group.transaction
    let history = HistoryLog(model: model, source: transaction)
    group.version = try transaction.version()
    group.historyEnd =
      try knownHistory?.version == group.version ? knownHistory?.end : history.end()
    for job in group.jobs {
      let write: Write
      do {
        let (prepared, succeed) = try job.prepare(
          Underlay(transaction, log: log, isPristine: group.writes.isEmpty))
        if !prepared.rows.isEmpty { try restrictingStore?.checkCanWrite(prepared.rows) }
        write = prepared
        group.answers.append(succeed)
      } catch {
        group.answers.append { job.fail(error) }
        continue
      }
      guard !write.rows.isEmpty || write.nextID != nil else { continue }
      if let nextID = write.nextID {
        let ids = try transaction.reserveIDs(from: max(nextID, unusedIDs.lowerBound))
        state.withLock { $0.ids = ids }
      }
      try transaction.write(write.rows)
      group.writes.append(write)
      if let changes = write.changes, let end = group.historyEnd {
        try transaction.write(
          history.appending(write.rows, changes, author: write.author, as: end + 1))
        group.historyEnd = end + 1
      } else if write.changes == nil {
        group.historyEnd = try history.end()
      }
    }
  }
}
