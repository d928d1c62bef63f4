/// What a save does with an object that someone else has changed since this context's base.
///
/// Additions to and removals from a to-many relationship never conflict: they combine.
///
/// ```swift
/// let importer = container.newBackgroundContext(mergePolicy: .storeTrump)
/// container.mainContext.mergePolicy = .objectTrump
/// ```
public enum MergePolicy: Sendable, CaseIterable {
  /// The save throws a ``MergeConflictError``.
  case error
  /// Both sides' changes are kept. Where both set a property, this context's value wins.
  case objectTrump
  /// Both sides' changes are kept. Where both set a property, the other's value wins.
  case storeTrump
  /// This context's object replaces the other's whole, even if that was deleted.
  case overwrite
  /// This context's changes to the object are dropped, even its deletion.
  case rollback
}
