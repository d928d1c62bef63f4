/// The layers of unsaved changes that a graph shows: its ancestors', those of its own that are being
/// saved, and those made since.
final class ContextLayers {
  private let host: any GraphHost

  /// The changes as the last operation left them.
  private(set) var pending = PendingChanges()

  /// The changes that a save has set aside. What the main actor edits meanwhile goes on top of them,
  /// so is neither lost nor taken for saved.
  private(set) var saving: PendingChanges?

  /// The ancestors' changes as last brought up to date, so that this is not done for each operation.
  private var ancestors: [PendingChanges] = []

  init(host: any GraphHost) {
    self.host = host
  }

  /// The context's own layers, outermost first.
  func own(endingWith newest: PendingChanges) -> [PendingChanges] {
    saving.map { [$0, newest] } ?? [newest]
  }

  /// The layers beneath the pending changes, innermost first.
  var beneath: [PendingChanges] { (saving.map { [$0] } ?? []) + ancestors.reversed() }

  /// Returns the state beneath the pending changes.
  ///
  /// - Parameter published: The ancestors' changes, outermost first.
  func base(over store: BaseState, ancestors published: [PendingChanges]) throws -> BaseState {
    guard !published.isEmpty || !ancestors.isEmpty || saving != nil else { return store }
    var base = store
    var layers = published
    let places = Dictionary(zip(ancestors.lazy.map(\.revision), 0...), uniquingKeysWith: min)
    for place in layers.indices {
      // A copy that has dropped a repeated link is not used again, since its owner still has that.
      if var known = places[layers[place].revision].map({ ancestors[$0] }),
        known.linkCount == layers[place].linkCount
      {
        known.receipt = layers[place].receipt
        layers[place] = known
      }
      base = try base.adding(&layers[place])
    }
    ancestors = layers
    guard var layer = saving else { return base }
    defer { saving = layer }
    return try base.adding(&layer)
  }

  /// Keeps the changes that an operation has ended with, and makes them known if they are other.
  func keep(_ changes: PendingChanges, edits: [RowChange]) {
    let isNew = !changes.sharesTables(with: pending)
    pending = changes
    if isNew { publish(edits, movesSave: false) }
  }

  /// Sets the pending changes aside, and returns them. `endSave` must follow.
  func beginSave() -> PendingChanges {
    var changes = exchange(&pending, with: PendingChanges())
    changes.receipt = SaveReceipt()
    saving = changes
    publish([], movesSave: true)
    return changes
  }

  /// Drops the changes that were set aside, and has `changes` pending.
  func endSave(leaving changes: PendingChanges, edits: [RowChange]) {
    saving = nil
    pending = changes
    publish(edits, movesSave: true)
  }

  private func publish(_ edits: [RowChange], movesSave: Bool) {
    pending.revision = host.makeRevision()
    host.publish(own(endingWith: pending), edits: edits, movesSave: movesSave)
  }
}

extension PendingChanges {
  fileprivate var linkCount: Int {
    tables.reduce(0) { $0 + ($1.schema.role == .links ? $1.rows.rows.count : 0) }
  }
}
