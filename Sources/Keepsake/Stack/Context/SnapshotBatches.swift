/// The result of a query, a batch at a time, with the context free for other work in between.
///
/// No object comes twice, whatever is changed or saved meanwhile, and one that no longer matches when
/// its turn comes is left out. Memory is flat for a query that goes in order of ID. For one that is
/// sorted or uses a range of an index, the order is fixed at the start, at 8 bytes for each object.
///
/// ```swift
/// for try await notes in context.batches(of: Note.all, size: 500) {
///   print(notes.map(\.title))
/// }
/// ```
public struct SnapshotBatches<T: Entity>: AsyncSequence, Sendable {
  let context: ObjectContext
  let query: Query<T>
  let size: Int
  /// Fetches in code that the caller's module has specialised.
  private let read: @Sendable (ObjectGraph, Query<T>) throws -> [Snapshot<T>]

  @usableFromInline
  init(
    context: ObjectContext, query: Query<T>, size: Int,
    read: @escaping @Sendable (ObjectGraph, Query<T>) throws -> [Snapshot<T>]
  ) {
    self.context = context
    self.query = query
    self.size = size
    self.read = read
  }

  private nonisolated(nonsending) func fetch(_ query: Query<T>) async throws -> [Snapshot<T>] {
    try await context.perform { try read($0, query) }
  }

  /// Returns an iterator, which starts from the beginning.
  public func makeAsyncIterator() -> Iterator { Iterator(batches: self) }

  /// Goes through the batches of a result. None is empty.
  public struct Iterator: AsyncIteratorProtocol, Sendable {
    private enum Position {
      case start
      /// Going by ID, up to the last that there was at the start.
      case after(ObjectID<T>?, end: ObjectID<T>, remaining: Int)
      case listed(ArraySlice<ObjectID<T>>)
    }

    fileprivate let batches: SnapshotBatches
    private var position = Position.start

    fileprivate init(batches: SnapshotBatches) {
      self.batches = batches
    }

    /// Fetches the next batch, or returns nil after the last.
    public nonisolated(nonsending) mutating func next() async throws -> [Snapshot<T>]? {
      let context = batches.context
      let query = batches.query
      let size = batches.size
      while true {
        switch position {
        case .start: position = try await context.perform { try Self.start(query, size, in: $0) }
        case .after(let last, let end, let remaining):
          let rest = query.filter { object in
            object.objectID <= end && (last.map { object.objectID > $0 } ?? true)
          }
          let batch = try await batches.fetch(
            (last == nil ? rest : rest.offset(0)).limit(Swift.min(size, remaining)))
          guard let last = batch.last else { return nil }
          position = .after(last.objectID, end: end, remaining: remaining - batch.count)
          return batch
        case .listed(let ids):
          guard !ids.isEmpty else { return nil }
          let wanted = ids.prefix(size)
          let found = try await batches.fetch(query.unwindowed.filter { $0.isIn(wanted) })
          position = .listed(ids.dropFirst(size))
          let byID = Dictionary(uniqueKeysWithValues: found.map { ($0.objectID, $0) })
          if !found.isEmpty { return wanted.compactMap { byID[$0] } }
        }
      }
    }

    private static func start(_ query: Query<T>, _ size: Int, in graph: ObjectGraph) throws
      -> Position
    {
      guard size > 0 else { throw QueryError(T.entityName, nil, .invalidWindow) }
      let request = try query.resolved(in: graph.model).request
      guard request.order.isEmpty, IndexPlan(request).hasOneOrderedRun else {
        return .listed(try graph.fetch(query.objectIDs)[...])
      }
      let end = try graph.fetch(T.all.maximum(of: \.objectID))
      return end.map { .after(nil, end: $0, remaining: request.limit ?? .max) } ?? .listed([])
    }
  }
}
