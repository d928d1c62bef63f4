/// A context's objects: what is stored, with the context's unsaved changes on top.
///
/// A graph is lent to the closures of `perform` and `transaction`, and cannot leave them. The main
/// context's graph may also be used directly on the main actor, where each call is an operation of
/// its own.
// unchecked: the properties so marked are used for each object, and none of the program's code runs
// while one is half changed. The checks would take a tenth of a large save.
public final class ObjectGraph {
  let host: any GraphHost
  let model: ObjectModel
  /// Whether objects outlive an operation, and so must be kept up to date.
  let isMain: Bool
  let editor: RowEditor
  private let base: GraphBase
  @exclusivity(unchecked) var registry = ObjectRegistry()
  var undoHistory = UndoHistory()
  /// A failure in a call that could not throw, outside any operation. The next save throws it.
  var deferredFailure: (any Error)?
  /// Rises whenever rows that were loaded for a relationship may have gone out of date.
  @exclusivity(unchecked) var linkEpoch = 0
  /// The state of the store that the main graph's objects were last brought up to.
  var heldStamp: Stamp?
  /// The number of operations that have ended.
  private(set) var operationCount = 0
  weak var watch: CommitWatch?
  /// For the next object of the main graph that is read while something tracks accesses.
  @exclusivity(unchecked) var spareSignals: PropertySignals?

  // What follows lasts for one operation.
  @exclusivity(unchecked) private(set) var isOperating = false
  /// How many calls of `operate` are under way inside the first.
  @exclusivity(unchecked) private(set) var nesting = 0
  /// A failure that the operation's own code has not been able to throw, or has caught too late.
  private var failure: (any Error)?
  /// The objects whose state is not `clean`, in the order in which they were first touched.
  @exclusivity(unchecked) var unflushed: [AnyManaged] = []
  /// For some tables, by number, the clean values of most of those objects.
  @exclusivity(unchecked) var editBatches: [EditBatch?] = []
  /// How much of the editor's journal the objects have taken in.
  @exclusivity(unchecked) var syncedCount = 0
  /// Whether any object keeps rows that `linkEpoch` guards. On the main graph, that is assumed.
  @exclusivity(unchecked) var hasLoadedRelationships = false
  var walks: [RelationshipWalk] = []
  var earlierTransients: [(AnyManaged, any Sendable)] = []
  var queuedSignals: [(PropertySignals, PropertySignals.Signal)] = []
  var undoDirection: UndoHistory.Direction?
  var clearsUndoHistory = false

  init(host: any GraphHost, isMain: Bool = false) {
    let base = GraphBase(host: host)
    (self.host, self.isMain, self.base) = (host, isMain, base)
    model = host.model
    editor = RowEditor(model: model, makeID: host.makeID, open: base.open)
  }

  /// The changes that are being saved. Later ones are made on top of them, in the editor.
  var saving: PendingChanges? {
    get { base.saving }
    set { base.saving = newValue }
  }

  /// The layers of changes that the graph shows, innermost first.
  var layers: [PendingChanges] { [editor.changes] + base.layers.reversed() }

  /// Runs `body` against one state of the store, and keeps its changes only if it succeeds. Inside
  /// another operation it just runs `body`.
  @usableFromInline
  func operate<Result>(_ body: () throws -> Result) throws -> Result {
    if isOperating {
      nesting += 1
      defer { nesting -= 1 }
      return try body()
    }
    isOperating = true
    let checkpoint = editor.changes
    defer { endOperation() }
    do {
      let result = try body()
      try flush()
      if let failure { throw failure }
      let isTouched =
        editor.changes.revision != checkpoint.revision || editor.changes.hasDroppedLinks
      if isTouched || !editor.journal.isEmpty { keepChanges() }
      return result
    } catch {
      // What the closure threw may only follow from a failure that it was not told of.
      let cause = failure ?? error
      revert(to: checkpoint)
      throw cause
    }
  }

  /// Changes rows, and then the objects that show them.
  func edit<Result>(_ body: (RowEditor) throws -> Result) throws -> Result {
    try operate {
      try flush()
      let count = editor.journal.count
      do {
        let result = try body(editor)
        try syncObjects()
        return result
      } catch {
        // Half of a change must not be kept, even if the caller catches the error.
        if editor.journal.count != count { fail(error) }
        throw error
      }
    }
  }

  /// The data as the graph shows it. Use it only inside an operation.
  @usableFromInline
  func source() throws -> any RowSource {
    try flush()
    return try editor.source()
  }

  /// Whether reads go straight to one of Keepsake's own stores, so that nobody can tell how they are
  /// divided up. Use it only inside an operation.
  var readsDirectly: Bool {
    get throws { try editor.notes == nil && editor.pin().reader is any DirectSource }
  }

  /// Runs `body` for a call that cannot throw. The operation or the next save throws for it.
  func deferringFailure<Result>(_ body: () throws -> Result) -> Result? {
    do {
      // Outside an operation, a cancellation would be thrown by some other task's save.
      return try isOperating ? body() : Cancellation.ignoring(body)
    } catch {
      fail(error)
      return nil
    }
  }

  func fail(_ error: any Error) {
    if isOperating {
      failure = failure ?? error
    } else {
      deferredFailure = deferredFailure ?? error
    }
  }

  /// Marks the pending changes as changed in a way that the journal does not show.
  func touch() {
    editor.changes.revision = -1
  }

  func publish(_ edits: [RowChange], movesSave: Bool = false) {
    (editor.changes.revision, editor.changes.hasDroppedLinks) = (host.makeRevision(), false)
    host.publish((saving.map { [$0] } ?? []) + [editor.changes], edits: edits, movesSave: movesSave)
  }

  private func keepChanges() {
    publish(editor.journal)
    let settings = host.settings
    guard settings.isUndoEnabled, !clearsUndoHistory else {
      undoHistory = UndoHistory()
      return
    }
    let step = UndoHistory.Step(
      changes: editor.journal.coalesced(), revision: editor.changes.revision)
    undoHistory.record(step, madeBy: undoDirection, limit: max(settings.undoLimit, 0))
  }

  private func revert(to checkpoint: PendingChanges) {
    editor.changes = checkpoint
    linkEpoch += 1
    if isMain { revertObjects() }
  }

  private func endOperation() {
    operationCount += 1
    hasLoadedRelationships = false
    base.close()
    editor.unpin()
    editor.journal = []
    (unflushed, editBatches, earlierTransients, walks, syncedCount) = ([], [], [], [], 0)
    (failure, undoDirection, clearsUndoHistory, isOperating) = (nil, nil, false, false)
    guard isMain else { return registry.removeAll() }
    registry.letGo(survivor: keepWatching)
    if let watch, watch.subscription == nil { watch.subscription = host.watchForCommits() }
    sendQueuedSignals()
  }
}

@available(*, unavailable, message: "A graph cannot leave its context. Return snapshots instead.")
extension ObjectGraph: Sendable {}
