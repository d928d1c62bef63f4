import Observation

/// The results of a query, kept up to date on the main actor, to back a view.
///
/// It has its first results as soon as it is made, and stops following the query when it is released.
///
/// ```swift
/// let list = LiveResults(Note.all.sorted(by: \.title), in: container.mainContext)
/// print(list.snapshots.map(\.title))
/// list.query = list.query.filter { !$0.isDone }
/// ```
@MainActor
public final class LiveResults<T: Entity>: Observable {
  private let context: ObjectContext
  private let registrar = ObservationRegistrar()
  private var results: QueryResults<T>?
  private var failure: (any Error)?
  private var currentQuery: Query<T>
  private var task: Task<Void, Never>?

  /// Fetches a query's results, and starts following them.
  public init(_ query: Query<T>, in context: ObjectContext) {
    currentQuery = query
    self.context = context
    start()
  }

  deinit {
    task?.cancel()
  }

  /// The query. Setting it fetches at once, as for a search field.
  public var query: Query<T> {
    get {
      registrar.access(self, keyPath: \.query)
      return currentQuery
    }
    set {
      registrar.withMutation(of: self, keyPath: \.query) { currentQuery = newValue }
      start()
    }
  }

  /// The objects, in the query's order.
  public var snapshots: [Snapshot<T>] {
    registrar.access(self, keyPath: \.snapshots)
    return results?.snapshots ?? []
  }

  /// The error that has stopped the updates, if one has. The last results stay.
  ///
  /// If a stored value could not be read, the updates go on once that has been mended or deleted.
  public var error: (any Error)? {
    registrar.access(self, keyPath: \.error)
    return failure
  }

  private func start() {
    task?.cancel()
    if failure != nil { show(error: nil) }
    var iterator = context.observe(currentQuery).makeAsyncIterator()
    do {
      let current = try Cancellation.ignoring { try iterator.start(after: results) }
      if let current { show(current) }
    } catch {
      show(error: error)
    }
    task = Task { [weak self] in
      while iterator.canGoOn && !Task.isCancelled {
        do {
          let next = try await iterator.next(isolation: MainActor.shared)
          if let next, !Task.isCancelled { self?.show(next) }
        } catch {
          if !Task.isCancelled { self?.show(error: error) }
        }
      }
    }
  }

  private func show(_ next: QueryResults<T>) {
    if failure != nil { show(error: nil) }
    registrar.withMutation(of: self, keyPath: \.snapshots) { results = next }
  }

  private func show(error: (any Error)?) {
    registrar.withMutation(of: self, keyPath: \.error) { failure = error }
  }
}
