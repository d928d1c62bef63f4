/// An object that both a context and someone else have changed, or that one of them has linked to an
/// object that the other has deleted.
public struct MergeConflict: Sendable, CustomStringConvertible {
  /// The object.
  public let object: AnyObjectID
  /// The properties that the context has changed.
  public let myProperties: [String]
  /// The properties that the other has changed.
  public let theirProperties: [String]

  /// For a conflict over a link, the deleted object that it leads to.
  public let deletedTarget: AnyObjectID?

  /// In a failed save, the position, counted from 0, of the value in a bulk upsert that made the change.
  public internal(set) var upsertPosition: Int?

  private let linker: Side?
  private let rows: (base: Row?, theirs: Row?, mine: Row?)
  private let binding: (any AnyEntityBinding)?

  init(_ edit: Edit, theirs: ColumnSet, in table: TableSchema, model: ObjectModel) {
    object = table.objectID(edit.latest.id)
    myProperties = edit.changed.map { table.columns[$0].name }
    theirProperties = theirs.map { table.columns[$0].name }
    rows = (edit.base, edit.underlying, edit.mine)
    binding = model.binding(of: table)
    deletedTarget = nil
    linker = nil
  }

  enum Side { case thisContext, other }

  /// - Parameter losesObject: Whether the deletion takes the holder of the link with it.
  init(
    linkBy linker: Side, _ holder: LinkHolder, to target: AnyObjectID, losesObject: Bool,
    model: ObjectModel
  ) {
    let properties = holder.property.map { [$0] } ?? []
    self.linker = linker
    object = holder.table.objectID(holder.id)
    deletedTarget = target
    binding = model.binding(of: holder.table)
    myProperties = linker == .thisContext ? properties : []
    theirProperties = linker == .other ? properties : []
    rows =
      linker == .other
      ? (nil, holder.stored, losesObject ? nil : holder.shown)
      : (holder.stored, losesObject ? nil : holder.stored ?? holder.shown, holder.shown)
  }

  /// Whether the context has deleted the object.
  public var isDeletedByMe: Bool { rows.mine == nil }

  /// Whether the other has deleted the object.
  public var isDeletedByThem: Bool { rows.theirs == nil }

  /// The three versions of the object, each nil where it did not exist.
  ///
  /// - Returns: Nil if the object is of another entity.
  public func versions<T: Entity>(as type: T.Type) throws -> (base: T?, theirs: T?, mine: T?)? {
    guard let binding = binding as? EntityBinding<T> else { return nil }
    return try (
      rows.base.map(binding.value), rows.theirs.map(binding.value), rows.mine.map(binding.value)
    )
  }

  /// The object, and what each side did to it.
  public var description: String { deeds.prefixed(withUpsertPosition: upsertPosition) }

  private var deeds: String {
    if let deletedTarget {
      return linker == .other
        ? "\(object): another linked it to \(deletedTarget), which this context deleted"
        : "\(object): this context linked it to \(deletedTarget), which another deleted"
    }
    func deed(_ isDeleted: Bool, _ properties: [String]) -> String {
      isDeleted
        ? "deleted it"
        : properties.isEmpty ? "restored it" : "changed \(properties.joined(separator: ", "))"
    }
    return
      "\(object): this context \(deed(isDeletedByMe, myProperties)); another \(deed(isDeletedByThem, theirProperties))"
  }
}

extension MergeConflict: CustomReflectable {
  /// Leaves out the stored values, so that a test failure or a dump does not print them.
  public var customMirror: Mirror { Mirror(self, children: ["description": description]) }
}

/// A save that failed because of conflicts. The changes are still pending.
///
/// ```swift
/// do {
///   try await context.save()
/// } catch let error as MergeConflictError {
///   for conflict in error.conflicts { print(conflict.object, conflict.theirProperties) }
///   await context.rollback()
/// }
/// ```
public struct MergeConflictError: KeepsakeError {
  /// Every conflict, one for each object.
  public let conflicts: [MergeConflict]

  /// The conflicts.
  public var description: String {
    "The save conflicts with changes made elsewhere. Roll back and try again, or set a merge policy."
      + conflicts.bulleted
  }
}
