/// A context's objects: what is stored, with the context's unsaved changes on top.
///
/// A graph is lent to the closures of `perform` and `transaction`, and cannot leave them. The main
/// context's graph may also be used directly on the main actor, where each call is an operation of
/// its own.
///
/// ```swift
/// try await context.performAndSave { graph in
///   for note in try graph.fetch(Note.filter { !$0.isDone }) { note.isDone = true }
///   graph.insert(Note(title: "Rest"))
/// }
/// ```
public final class ObjectGraph {
  let host: any GraphHost
  let model: ObjectModel
  let layers: ContextLayers
  let objects = IdentityMap()

  /// Nil unless this is the main graph, whose objects outlive an operation.
  let upkeep: MainGraphUpkeep?

  var undoHistory = UndoHistory()

  /// A failure in a call that could not throw, outside any operation. The next save throws it.
  var deferredFailure: (any Error)?

  /// The operation under way, if there is one.
  private(set) var operation: GraphOperation?
  private var operationCount = 0

  init(host: any GraphHost, isMain: Bool = false) {
    self.host = host
    model = host.model
    layers = ContextLayers(host: host)
    upkeep = isMain ? MainGraphUpkeep(host: host, objects: objects) : nil
  }

  /// Runs `body` against one state of the store, and keeps its changes only if it succeeds. Inside
  /// another operation it is part of that one.
  @usableFromInline
  func operate<Result>(_ body: (GraphOperation) throws -> Result) throws -> Result {
    if let operation { return try body(operation) }
    operationCount += 1
    let operation = GraphOperation(self, number: operationCount)
    self.operation = operation
    defer {
      self.operation = nil
      operation.end()
    }
    do {
      let result = try body(operation)
      try operation.keepChanges()
      return result
    } catch {
      upkeep?.revert(operation)
      // What the closure threw may only follow from a failure that it was not told of.
      throw operation.failure ?? error
    }
  }

  /// Changes rows, which the objects then show. Every edit but the setting of a property comes here.
  func edit<Result>(_ body: (RowEditor) throws -> Result) throws -> Result {
    try operate { operation in
      try operation.flush()
      operation.loadCountedCollections()
      let count = operation.editor.journal.count
      do {
        return try body(operation.editor)
      } catch {
        // Half of a change must not be kept, even if the caller catches the error.
        if operation.editor.journal.count != count { operation.fail(error) }
        throw error
      }
    }
  }

  /// Runs `body` for a call that cannot throw. The operation or the next save throws for it.
  @discardableResult
  func deferringFailure<Result>(_ body: () throws -> Result) -> Result? {
    do {
      // Outside an operation, a cancellation would be thrown by some other task's save.
      return try operation == nil ? Cancellation.ignoring(body) : body()
    } catch {
      operation?.fail(error)
      if operation == nil { deferredFailure = deferredFailure ?? error }
      return nil
    }
  }

  /// Whether there are changes that have not been saved.
  public var hasChanges: Bool { unsavedLayers.contains { !$0.isEmpty } }

  /// The insertions, updates and deletions that have not been saved.
  public var pendingChanges: ChangeSet { ChangeSet(layers: unsavedLayers, model: model) }

  private var unsavedLayers: [PendingChanges] {
    guard let operation else { return layers.own(endingWith: layers.pending) }
    deferringFailure(operation.flush)
    return layers.own(endingWith: operation.editor.changes)
  }
}

@available(*, unavailable, message: "A graph cannot leave its context. Return snapshots instead.")
extension ObjectGraph: Sendable {}
