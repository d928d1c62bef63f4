/// Jobs that share a transaction, and so one sync.
///
/// One that fails to prepare fails alone; a failure of the store fails them all. None is answered
/// before the commit, since each has seen the earlier.
final class WriteGroup {
  /// The last entry of a store's history as of a version, or nil if it keeps none.
  typealias HistoryEnd = (version: Int, end: Int64?)

  let transaction: any StoreTransaction
  let version: Int
  private let history: HistoryLog
  private(set) var historyEnd: Int64?

  /// How many more jobs may join. Those that come after the group has begun wait for the next.
  private(set) var room: Int
  private(set) var jobs: [WriteJob] = []
  private(set) var answers: [WriteJob.Answer] = []
  private(set) var writes: [Write] = []

  /// - Parameter known: Spares a query, if it is for the transaction's version.
  init(_ transaction: any StoreTransaction, model: ObjectModel, room: Int, known: HistoryEnd?)
    throws
  {
    self.transaction = transaction
    self.room = room
    version = try transaction.version()
    history = HistoryLog(model: model, source: transaction)
    historyEnd = try known?.version == version ? known?.end : history.end()
  }

  var hasSaves: Bool { writes.contains { $0.changes != nil } }

  /// Prepares a job and writes its rows. If it throws, the whole group has failed.
  func add(_ job: WriteJob, in stack: StackResources) throws {
    jobs.append(job)
    room -= 1
    let write: Write
    do {
      let base = BaseState(
        transaction, log: stack.log, era: stack.log.era, uncommittedSaves: writes.count)
      let (prepared, succeed) = try job.prepare(on: base)
      if !prepared.rows.isEmpty { try stack.store.checkCanWrite(prepared.rows) }
      write = prepared
      answers.append(succeed)
    } catch {
      job.callOff()
      return answers.append { job.fail(error) }
    }
    guard !write.rows.isEmpty || write.nextID != nil else { return }
    if let nextID = write.nextID {
      let least = max(nextID, stack.ids.withLock { $0.lowerBound })
      let ids = try transaction.reserveIDs(from: least)
      stack.ids.withLock { $0 = ids }
    }
    try transaction.write(write.rows)
    writes.append(write)
    guard let changes = write.changes else {
      historyEnd = try history.end()
      return
    }
    guard let end = historyEnd else { return }
    try transaction.write(history.appending(write.rows, changes, author: write.author, as: end + 1))
    historyEnd = end + 1
  }
}
