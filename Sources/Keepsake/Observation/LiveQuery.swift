/// A sequence of a query's results: first the current ones, then new ones whenever they differ.
///
/// A result is worked out when the consumer asks for it, from one consistent state, and never on the
/// main actor. A slow consumer therefore skips states, and costs nothing meanwhile. The sequence
/// ends when its task is cancelled or its container closes, and after throwing an error. Only after a
/// stored value that cannot be read may the iterator be asked again, which waits for the next change.
///
/// ```swift
/// for try await results in context.observe(Note.all.sorted(by: \.title)) {
///   print(results.snapshots.map(\.title))
/// }
/// ```
public struct LiveQuery<Element: Sendable>: AsyncSequence, Sendable {
  /// Returns the next element, given the last, or nil if it would be no different.
  typealias Read = @Sendable (ObjectGraph, Element?) throws -> Element?

  private let context: any ObservedContext
  private let read: Read

  init(in context: any ObservedContext, read: @escaping Read) {
    self.context = context
    self.read = read
  }

  /// Returns an iterator, which follows the query by itself.
  public func makeAsyncIterator() -> Iterator { Iterator(self) }

  /// Goes through the results of a live query.
  public struct Iterator: AsyncIteratorProtocol, Sendable {
    private let query: LiveQuery
    private let worker: StoreWorker
    private var watch: (observer: Observer, subscription: ChangeHub.Subscription)?
    private var isFinished = false
    /// The element last delivered.
    private var last: Element?

    fileprivate init(_ query: LiveQuery) {
      self.query = query
      worker = StoreWorker(blocks: query.context.readsBlock)
    }

    /// Waits for the next result, or returns nil if the sequence has ended.
    public mutating func next(isolation actor: isolated (any Actor)? = #isolation) async throws
      -> Element?
    {
      try await next(isolation: actor) { await $0.run() }
    }

    /// Returns the next result, or nil if the sequence has ended or `wait` has returned false.
    ///
    /// - Parameter wait: Called when there is nothing new. If it throws, the sequence goes on.
    package mutating func next(
      isolation actor: isolated (any Actor)? = #isolation,
      waitingBy wait: nonisolated(nonsending) (PendingWait) async throws -> Bool
    ) async throws -> Element? {
      guard let observer = subscribe() else { return nil }
      defer { observer.didReturn() }
      while true {
        if !observer.isDue {
          guard try await wait(PendingWait { await observer.wait() }) else { return nil }
        }
        guard !Task.isCancelled, observer.beginRun() else { break }
        do {
          let element = try await worker.run { [query, last] in try query.run(after: last, observer)
          }
          guard let element else { continue }
          last = element
          return element
        } catch is CancellationError where Task.isCancelled {
          break
        } catch let error as StoreError where error.reason == .closed {
          break
        } catch {
          didFail(with: error)
          throw error
        }
      }
      finish()
      return nil
    }

    /// Works out the first result on this thread, and returns nil if it is no different from `shown`.
    mutating func start(after shown: Element?) throws -> Element? {
      guard let observer = subscribe() else { return nil }
      _ = observer.beginRun()
      do {
        let element = try query.run(after: shown, observer)
        last = element ?? shown
        return element
      } catch {
        didFail(with: error)
        throw error
      }
    }

    /// Whether it can be asked for more after the error that it has just thrown.
    var canGoOn: Bool { !isFinished }

    private mutating func didFail(with error: any Error) {
      guard error.isOfAnUnreadableValue else { return finish() }
      // The result must come even if it is as before, since it says that all is well again.
      last = nil
      watch?.observer.didFail()
    }

    /// Starts following changes, if that has not begun.
    private mutating func subscribe() -> Observer? {
      if watch == nil && !isFinished {
        let observer = Observer(query.context)
        watch = (observer, query.context.subscribe(observer))
      }
      return watch?.observer
    }

    private mutating func finish() {
      watch?.observer.finish()
      watch = nil
      last = nil
      isFinished = true
    }
  }

  private func run(after last: Element?, _ observer: Observer) throws -> Element? {
    do {
      let (element, reads) = try context.makeReadingGraph().observe { try read($0, last) }
      observer.didRun(reading: reads)
      return element
    } catch let error as StoreError where error.reason == .suspended {
      observer.didMeetSuspension()
      return nil
    }
  }
}

/// A sequence's wait for something new, which may be run in another task and given up harmlessly.
package struct PendingWait: Sendable {
  private let wait: nonisolated(nonsending) @Sendable () async -> Void

  init(_ wait: nonisolated(nonsending) @escaping @Sendable () async -> Void) {
    self.wait = wait
  }

  /// Returns true, once there may be something new or the task is cancelled.
  package nonisolated(nonsending) func run() async -> Bool {
    await wait()
    return true
  }
}

extension ObjectGraph {
  /// Runs code that may only read, and notes what it reads.
  fileprivate func observe<Result>(
    _ body: (ObjectGraph) throws -> Result
  ) throws -> (result: Result, reads: ReadSet) {
    let notes = ReadSetBuilder()
    return try operate { operation in
      operation.editor.readLog = notes
      let result = try body(self)
      try operation.flush()
      if let change = operation.editor.journal.first {
        throw ObjectError(change.table, change.id, .readOnly)
      }
      return (result, notes.reads)
    }
  }
}

extension Error {
  /// Whether a change to the data may mend it.
  fileprivate var isOfAnUnreadableValue: Bool {
    if case .unreadable = (self as? ObjectError)?.reason { return true }
    return (self as? QueryError)?.reason == .unreadable
  }
}
