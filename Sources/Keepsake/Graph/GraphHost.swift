/// What a graph needs from the stack around it.
protocol GraphHost: AnyObject, IDAuthority {
  var model: ObjectModel { get }
  var settings: ContextSettings { get }

  func makeRevision() -> Int

  /// Returns a state of the store, and the ancestors' changes that go with it, outermost first.
  func beginReading() throws -> (store: BaseState, ancestors: [PendingChanges])
  func endReading(_ reader: any StoreReader)

  /// Makes the graph's changes known to child contexts and observers.
  ///
  /// - Parameters:
  ///   - layers: The changes that are being saved, if any, and those made since.
  ///   - edits: How what the context shows has changed.
  ///   - movesSave: Whether a save has just begun or ended.
  func publish(_ layers: [PendingChanges], edits: [RowChange], movesSave: Bool)

  /// Tells observers that these rows may now be shown otherwise, though nothing was edited.
  func noteReplaced(_ rows: [RowChange])

  /// Has the graph told of others' commits for as long as the result is kept.
  func watchForCommits() -> AnyObject?
}

struct ContextSettings: Sendable {
  var mergePolicy = MergePolicy.error
  var mergesAutomatically = true
  var isUndoEnabled = false
  var undoLimit = 1_000
  var author: String?
}

/// A host whose graph reads through a write lock, and tells nobody of its edits.
protocol PrivateGraphHost: GraphHost {}

extension PrivateGraphHost {
  var settings: ContextSettings { ContextSettings() }
  func endReading(_ reader: any StoreReader) {}
  func publish(_ layers: [PendingChanges], edits: [RowChange], movesSave: Bool) {}
  func noteReplaced(_ rows: [RowChange]) {}
  func watchForCommits() -> AnyObject? { nil }
}
