/// An object together with values that were worked out for it, as one row of a list.
///
/// Get these from `annotated(with:)`, and read the entity's properties directly on them.
///
/// ```swift
/// for try await rows in context.observe(Album.all.annotated { $0.songs.count }) {
///   for row in rows { print(row.title, row.values ?? 0) }
/// }
/// ```
@dynamicMemberLookup
public struct Annotated<T: Entity, Values: Sendable>: Sendable, Identifiable, Equatable {
  /// The object.
  public let snapshot: Snapshot<T>

  /// The value, or a tuple if there are several.
  public let values: Values

  /// What was read, since neither an entity nor a tuple need be Equatable.
  @usableFromInline let stored: [StoredValue]

  @inlinable
  init(_ snapshot: Snapshot<T>, _ values: Values, stored: [StoredValue]) {
    self.snapshot = snapshot
    self.values = values
    self.stored = stored
  }

  /// The ID of the object.
  public var id: ObjectID<T> { snapshot.objectID }

  /// Reads a property of the entity.
  @inlinable
  public subscript<Value>(dynamicMember keyPath: KeyPath<T, Value>) -> Value {
    snapshot.wrappedValue[keyPath: keyPath]
  }

  /// Whether the two are of one object, with the same stored properties and the same values.
  public static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.id == rhs.id && lhs.stored == rhs.stored
  }
}
