/// One `perform`, or one call on the main graph, and all that lasts only as long.
///
/// It edits a copy of the graph's pending changes, so one that fails is simply dropped.
// unchecked: changing the properties so marked runs none of the program's code.
@usableFromInline
final class GraphOperation {
  /// What an operation does to the undo history, if it succeeds.
  enum UndoEffect {
    case addsStep
    case reversesStep(UndoHistory.Direction)
    case clearsHistory
  }

  @usableFromInline let graph: ObjectGraph
  let objects: IdentityMap
  let number: Int
  let editor: RowEditor
  var undoEffect = UndoEffect.addsStep

  /// A failure that the operation's own code has not been able to throw, or has caught too late.
  private(set) var failure: (any Error)?

  /// The objects that have been inserted or set since the last flush, in that order.
  @exclusivity(unchecked) var unflushed: [AnyManaged] = []

  /// On the main graph, each object as it was before each edit.
  var earlierStates: [(object: AnyManaged, state: AnyManaged.State)] = []

  /// By table number, where the next copy of a struct goes.
  @exclusivity(unchecked) var copies: [StructCopies?] = []

  /// Loads the collections that have only been counted. It must run before any row changes.
  var loadsOfCounted: [() -> Void] = []

  private let reading: StoreReading
  private var loader: RelationshipLoader?

  init(_ graph: ObjectGraph, number: Int) {
    self.graph = graph
    objects = graph.objects
    self.number = number
    let host = graph.host
    reading = StoreReading(host: host)
    editor = RowEditor(model: graph.model, changes: graph.layers.pending, ids: host) { [reading] in
      let (store, ancestors) = try reading.begin()
      return try graph.layers.base(over: store, ancestors: ancestors)
    }
    editor.onChange = graph.show
  }

  var relationships: RelationshipLoader {
    if let loader { return loader }
    let made = RelationshipLoader(editor: editor, objects: objects)
    loader = made
    return made
  }

  /// The data as the graph shows it. Every read comes here.
  @usableFromInline
  func source() throws -> any RowSource {
    try flush()
    return try editor.source()
  }

  func loadCountedCollections() {
    while let load = loadsOfCounted.popLast() { load() }
  }

  func fail(_ error: any Error) {
    failure = failure ?? error
  }

  /// Makes the operation's changes the graph's, unless anything has failed.
  func keepChanges() throws {
    try flush()
    loadCountedCollections()
    if let failure { throw failure }
    assert(invariantsHold)
    graph.layers.keep(editor.changes, edits: editor.journal)
    if case .addsStep = undoEffect, editor.journal.isEmpty { return }
    let settings = graph.host.settings
    var direction: UndoHistory.Direction?
    switch settings.isUndoEnabled ? undoEffect : .clearsHistory {
    case .clearsHistory:
      graph.undoHistory = UndoHistory()
      return
    case .reversesStep(let reversed): direction = reversed
    case .addsStep: break
    }
    let step = UndoHistory.Step(
      changes: editor.journal.coalesced(), revision: graph.layers.pending.revision)
    graph.undoHistory.record(step, madeBy: direction, limit: max(settings.undoLimit, 0))
  }

  /// Lets go of the objects and rows that have been read. Those that the program holds stay known.
  func releaseObjects() {
    let prefetched = loader.take()?.finish()
    objects.release { graph.upkeep?.hold($0, readIn: editor, prefetched: prefetched) }
  }

  func end() {
    unflushed = []
    earlierStates = []
    releaseObjects()
    reading.end()
    graph.upkeep?.operationDidEnd()
  }
}

/// An operation's use of the store, which begins only if it reads.
private final class StoreReading {
  private let host: any GraphHost
  private var reader: (any StoreReader)?

  init(host: any GraphHost) {
    self.host = host
  }

  func begin() throws -> (store: BaseState, ancestors: [PendingChanges]) {
    end()
    let state = try host.beginReading()
    reader = state.store.reader
    return state
  }

  func end() {
    if let reader = reader.take() { host.endReading(reader) }
  }
}
