/// Keeps the objects that the program holds outside any operation showing what a fetch would.
///
/// Only the main graph has such objects, and so only it has one of these.
final class MainGraphUpkeep {
  private let host: any GraphHost
  private let objects: IdentityMap
  let signals = SignalQueue()

  /// Alive for as long as any object is held.
  private weak var watch: CommitWatch?

  /// A state of the store that no held object is older than, if one is known.
  private var merged: StateID.Stored?

  init(host: any GraphHost, objects: IdentityMap) {
    self.host = host
    self.objects = objects
  }

  /// Has the graph hear of commits for as long as an object lives.
  func hold(_ object: AnyManaged, readIn editor: RowEditor, prefetched: RowCache?) {
    let shared = watch ?? CommitWatch()
    if watch == nil {
      watch = shared
      merged = editor.openedState
    }
    let held = object.makeHeld()
    held.watch = shared
    if let prefetched { held.prefetched = prefetched }
  }

  func operationDidEnd() {
    if let watch, watch.subscription == nil { watch.subscription = host.watchForCommits() }
    signals.send()
  }

  /// Brings the objects up to date with the store, if the context is set to.
  func mergeCommits(in graph: ObjectGraph) throws {
    guard watch != nil, host.settings.mergesAutomatically else { return }
    try graph.operate { operation in
      let base = try operation.editor.base()
      if let saves = try merged.flatMap(base.saves) {
        for save in saves { try reload(touchedBy: save.changes, in: operation) }
      } else {
        try operation.reload(objects.all, sparesUnreadable: true)
      }
      merged = try base.id().stored
    }
  }

  /// Reads objects again after a save, which hid from them what others did while it was under way.
  func reload(_ changes: [RowChange], andRowsOf sent: PendingChanges, in graph: ObjectGraph) {
    guard watch != nil else { return }
    readOrDoubt {
      try graph.operate { operation in
        try reload(touchedBy: ChangeSet(changes, model: graph.model), in: operation)
        // An edit of a row that someone else has deleted is no change, yet its object has one.
        var others: [AnyManaged] = []
        for table in sent.tables {
          table.edits.visit { id, edit in
            guard edit.underlying == nil, let object = objects[id, table.schema] else { return }
            others.append(object)
          }
        }
        try operation.reload(others, relationships: false)
      }
    }
  }

  /// Has an editor's changes know the rows that are beneath them now.
  func catchUp(_ editor: RowEditor) {
    if watch != nil { readOrDoubt { try editor.base() } }
  }

  /// Puts the objects back as they were before an operation that has failed. It reads nothing.
  func revert(_ operation: GraphOperation) {
    for object in operation.unflushed {
      guard case .inserted = object.state else { continue }
      object.state = .clean(object.encodeValue())
      object.setPresence(.deleted)
    }
    for case (let object, .edited(let stored, let earlier)) in operation.earlierStates.reversed() {
      object.restoreValue(from: earlier)
      object.state = .clean(stored)
    }
    readOrDoubt {
      for case let change? in operation.editor.journal.reversed().lazy.map(\.inverted) {
        try operation.graph.show(change)
      }
    }
  }

  /// Tells the observers of each to-many relationship whose members a change alters.
  func signalOwners(of change: RowChange) {
    change.forEachRelinkedOwner { table, owner, relationship in
      objects[owner, host.model.tables[table]]?.signal(relationships: [relationship])
    }
  }

  private func reload(touchedBy changes: ChangeSet, in operation: GraphOperation) throws {
    for (table, entry) in changes.entities {
      try operation.reload(
        entry.rowIDs.compactMap { objects[$0, table] }, relationships: false, sparesUnreadable: true
      )
      for (owner, relationships) in entry.relinked {
        objects[owner, table]?.signal(relationships: relationships)
      }
    }
  }

  /// Runs work for a call that has nobody to throw to. If it fails, the next merge reads every object
  /// again, and a `perform` that meets the same error throws it.
  private func readOrDoubt(_ work: () throws -> Void) {
    do {
      try Cancellation.ignoring(work)
    } catch {
      merged = nil
    }
  }
}

/// Shared by the held objects, so that nothing is watched once the last has gone.
final class CommitWatch {
  var subscription: AnyObject?
}

/// What an object of the main graph keeps beyond its row.
final class HeldObject {
  var watch: CommitWatch?
  var signals: PropertySignals?

  /// The rows that were prefetched with the object.
  var prefetched: RowCache?

  /// The large relationships that have been changed since they were last read.
  var onlyEdited = ColumnSet()
}

extension AnyManaged {
  final func makeHeld() -> HeldObject {
    let made = held ?? HeldObject()
    held = made
    return made
  }
}
