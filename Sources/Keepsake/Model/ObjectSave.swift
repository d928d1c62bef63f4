/// What a `beforeSave` rule can know about the save of one object.
///
/// ```swift
/// struct Memo: Entity {
///   var modified = Date.distantPast
///
///   static var rules: [Rule<Self>] {
///     [.beforeSave { memo, save in if save.author != "server" { memo.modified = .now } }]
///   }
/// }
/// ```
public struct ObjectSave<T: Entity>: Sendable {
  /// The author of the context or transaction that changed the object.
  ///
  /// A child context with no author has its parent's. A change keeps its author on the way through
  /// parent contexts. If the object carries the changes of different authors, this is nil.
  public let author: String?

  let storedRow: Row?
  let binding: EntityBinding<T>

  /// Whether the save adds the object, or brings back one that was deleted.
  public var isInsertion: Bool { storedRow == nil }

  /// The value that the save replaces, or nil for an insertion.
  ///
  /// It includes what others have saved meanwhile. When a child saves to its parent, it is the
  /// parent's value. A property that is transient, or whose stored value cannot be read, has its
  /// default.
  ///
  /// - Complexity: Each use decodes the object.
  public var storedValue: T? {
    guard let storedRow else { return nil }
    if let value = try? binding.value(from: storedRow) { return value }
    // This save may be the one that mends the value, so it must not fail for it.
    var value = T()
    for column in storedRow.values.indices {
      try? binding.rowFields.write(storedRow, only: ColumnSet([column]), to: &value)
    }
    return value
  }
}
