/// A sequence of change sets, in the order in which they were made.
///
/// It holds every change from the moment it is made by `saves()` or `unsavedChanges()`, even before
/// anyone iterates it. A consumer never holds up a writer. If one falls more than 1,024 change sets
/// or about a million objects behind, the oldest are dropped, and ``ChangeSet/droppedCount`` says
/// so. The sequence ends when its task is cancelled or its container closes.
///
/// ```swift
/// for await changes in container.saves() {
///   print(changes.inserted(Note.self).count, "new notes")
/// }
/// ```
public struct ChangeStream: AsyncSequence, Sendable {
  private let buffer: Buffer
  private let subscription: ChangeHub.Subscription

  init(
    subscribe: (any Subscriber) -> ChangeHub.Subscription,
    select: @escaping @Sendable (Notice) -> ChangeSet?
  ) {
    buffer = Buffer(select: select)
    subscription = subscribe(buffer)
  }

  /// Returns an iterator. Several iterators of one stream share its elements among them.
  public func makeAsyncIterator() -> Iterator { Iterator(stream: self) }

  /// Goes through a stream of change sets.
  public struct Iterator: AsyncIteratorProtocol, Sendable {
    private let consumer: Consumer

    fileprivate init(stream: ChangeStream) {
      consumer = Consumer(stream)
    }

    /// Waits for the next change set, or returns nil if the sequence has ended.
    public mutating func next() async -> ChangeSet? { await next { await $0.run() } }

    /// Returns the next change set, or nil if the sequence has ended or `wait` has returned false.
    package nonisolated(nonsending) func next(
      waitingBy wait: nonisolated(nonsending) (PendingWait) async throws -> Bool
    ) async rethrows -> ChangeSet? {
      let buffer = consumer.stream.buffer
      defer { consumer.note(.busy(.current)) }
      while true {
        if Task.isCancelled {
          buffer.cancel()
          consumer.stream.subscription.hub.remove(buffer)
        }
        let (element, isFinished) = buffer.take(for: ObjectIdentifier(consumer))
        if element != nil || isFinished { return element }
        consumer.note(.waiting)
        guard try await wait(PendingWait { await buffer.wait() }) else { return nil }
      }
    }
  }

  /// What an iterator's task is doing, from which to tell whether all has been delivered.
  private enum Activity: Equatable {
    case waiting
    case busy(TaskIdentity?)
  }

  /// Lives as long as an iterator and its copies do.
  private final class Consumer: Sendable {
    let stream: ChangeStream

    init(_ stream: ChangeStream) {
      self.stream = stream
    }

    deinit {
      note(nil)
    }

    func note(_ activity: Activity?) {
      stream.buffer.note(activity, of: ObjectIdentifier(self))
      stream.subscription.hub.noteProgress()
    }
  }

  /// Takes the change sets that have arrived, without waiting for more.
  package func takeBuffered() -> [ChangeSet] { Array(sequence(state: buffer) { $0.take() }) }

  private final class Buffer: Subscriber {
    private struct State {
      var elements: ArraySlice<ChangeSet> = []
      var size = 0
      var isFinished = false
      var consumers: [ObjectIdentifier: Activity] = [:]

      mutating func take() -> ChangeSet? {
        let first = elements.popFirst()
        size -= first?.size ?? 0
        // A slice keeps what has been popped off it, until it next has to grow.
        if elements.startIndex > elements.count { elements = ArraySlice(Array(elements)) }
        return first
      }
    }

    private let state = Locked(State())
    private let gate = Gate()
    private let select: @Sendable (Notice) -> ChangeSet?

    init(select: @escaping @Sendable (Notice) -> ChangeSet?) {
      self.select = select
    }

    var watchesStore: Bool { false }

    func receive(_ notice: Notice) {
      if case .closed = notice {
        state.withLock { $0.isFinished = true }
      } else if let changes = select(notice), !changes.isEmpty {
        state.withLock { state in
          guard !state.isFinished else { return }
          state.elements.append(changes)
          state.size += changes.size
          while state.elements.count > 1_024 || (state.size > 1 << 20 && state.elements.count > 1) {
            let dropped = (state.take()?.droppedCount ?? 0) + 1
            state.elements[state.elements.startIndex].droppedCount += dropped
          }
        }
      } else {
        return
      }
      gate.signal()
    }

    func take() -> ChangeSet? { state.withLock { $0.take() } }

    func take(for consumer: ObjectIdentifier) -> (ChangeSet?, isFinished: Bool) {
      state.withLock { state in
        state.consumers[consumer] = .busy(nil)
        return (state.take(), state.isFinished)
      }
    }

    func note(_ activity: Activity?, of consumer: ObjectIdentifier) {
      state.withLock { $0.consumers[consumer] = activity }
    }

    func isSettled(for task: TaskIdentity?) -> Bool {
      state.withLock { state in
        state.consumers.values.allSatisfy { activity in
          activity == .waiting ? state.elements.isEmpty : task != nil && activity == .busy(task)
        }
      }
    }

    nonisolated(nonsending) func wait() async {
      await gate.wait { state.withLock { $0.isFinished || !$0.elements.isEmpty } }
    }

    func cancel() {
      state.withLock { $0 = State(isFinished: true) }
      gate.signal()
    }
  }
}
