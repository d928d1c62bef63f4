/// An object in a query: the one under test, or one that a to-one relationship leads to.
///
/// Its members are the entity's properties. Everything beyond a missing object is nil.
@dynamicMemberLookup
public struct QueryPath<T: Entity>: Sendable {
  var paths = PathChoice()

  /// The query's own object.
  @usableFromInline static var root: Self { Self() }

  /// The object's ID.
  public var objectID: QueryValue<ObjectID<T>> { QueryValue(node: paths.node { .path($0) }) }

  /// An attribute.
  public subscript<Value>(dynamicMember keyPath: KeyPath<T, Value>) -> QueryValue<Value> {
    QueryValue(node: paths.appending(keyPath).node { .path($0) }, hasPropertyType: true)
  }

  /// An optional attribute. It has the same operators as any other.
  public subscript<Value>(dynamicMember keyPath: KeyPath<T, Value?>) -> QueryValue<Value> {
    QueryValue(node: paths.appending(keyPath).node { .path($0) })
  }

  /// A to-one relationship.
  public subscript<Destination>(
    dynamicMember keyPath: KeyPath<T, ObjectID<Destination>?>
  ) -> QueryPath<Destination> {
    QueryPath<Destination>(paths: paths.appending(keyPath))
  }

  /// A to-many relationship.
  public subscript<Destination>(
    dynamicMember keyPath: KeyPath<T, ToMany<Destination>>
  ) -> QueryMembers<Destination> {
    QueryMembers(paths: paths.appending(keyPath))
  }

  /// Whether the object is one of these.
  public func isIn(_ ids: some Sequence<ObjectID<T>>) -> QueryCondition { objectID.isIn(ids) }

  /// Whether this is the object with an ID, or is missing for nil.
  public static func == (lhs: Self, rhs: ObjectID<T>?) -> QueryCondition { lhs.objectID == rhs }

  /// Whether this is not the object with an ID, or is present for nil.
  public static func != (lhs: Self, rhs: ObjectID<T>?) -> QueryCondition { !(lhs == rhs) }

  /// Whether an ID is that of the object, or nil for none.
  public static func == (lhs: ObjectID<T>?, rhs: Self) -> QueryCondition { rhs == lhs }

  /// Whether an ID is not that of the object.
  public static func != (lhs: ObjectID<T>?, rhs: Self) -> QueryCondition { rhs != lhs }

  /// The first object or, if that is missing, the second.
  public static func ?? (lhs: Self, rhs: Self) -> Self {
    Self(paths: PathChoice(lhs.paths, where: (lhs != nil).node, else: rhs.paths))
  }

  /// The ID of the object or, if that is missing, another.
  public static func ?? (lhs: Self, rhs: ObjectID<T>?) -> QueryValue<ObjectID<T>> {
    lhs.objectID ?? rhs
  }

  /// Whether two paths lead to the same object, or both to none.
  public static func == (lhs: Self, rhs: Self) -> QueryCondition { lhs.objectID == rhs.objectID }

  /// Whether two paths lead to different objects.
  public static func != (lhs: Self, rhs: Self) -> QueryCondition { !(lhs == rhs) }
}
