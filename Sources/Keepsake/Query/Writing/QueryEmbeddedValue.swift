/// An embedded value in a query. Its members are its parts, all of which are nil if it is.
///
/// ```swift
/// struct Size: EmbeddedValue { var width = 0 }
/// struct Picture: Entity { var size: Size? }
///
/// let small = Picture.filter { $0.size == nil || $0.size.width < 100 }
/// ```
@dynamicMemberLookup
public struct QueryEmbeddedValue<Value: EmbeddedValue>: Sendable {
  let paths: PathChoice

  /// An attribute.
  public subscript<Part>(dynamicMember keyPath: KeyPath<Value, Part>) -> QueryValue<Part> {
    QueryValue(node: paths.appending(keyPath).node { .path($0) }, hasPropertyType: true)
  }

  /// An optional attribute. It has the same operators as any other.
  public subscript<Part>(dynamicMember keyPath: KeyPath<Value, Part?>) -> QueryValue<Part> {
    QueryValue(node: paths.appending(keyPath).node { .path($0) })
  }

  /// A to-one relationship.
  public subscript<Destination>(dynamicMember keyPath: KeyPath<Value, ObjectID<Destination>?>)
    -> QueryPath<Destination>
  {
    QueryPath(paths: paths.appending(keyPath))
  }

  /// An embedded value within this one.
  public subscript<Part: EmbeddedValue>(dynamicMember keyPath: KeyPath<Value, Part>)
    -> QueryEmbeddedValue<Part>
  {
    QueryEmbeddedValue<Part>(paths: paths.appending(keyPath))
  }

  /// An optional embedded value within this one.
  public subscript<Part: EmbeddedValue>(dynamicMember keyPath: KeyPath<Value, Part?>)
    -> QueryEmbeddedValue<Part>
  {
    QueryEmbeddedValue<Part>(paths: paths.appending(keyPath))
  }

  /// Whether every part is as in a constant or, for nil, the value is nil.
  public static func == (lhs: Self, rhs: Value?) -> QueryCondition {
    QueryCondition(node: lhs.paths.node { .hasParts($0, rhs) })
  }

  /// Whether some part is not as in a constant or, for nil, the value is not nil.
  public static func != (lhs: Self, rhs: Value?) -> QueryCondition { !(lhs == rhs) }

  /// Whether a constant has the same parts as the value.
  public static func == (lhs: Value?, rhs: Self) -> QueryCondition { rhs == lhs }

  /// Whether a constant differs from the value in some part.
  public static func != (lhs: Value?, rhs: Self) -> QueryCondition { rhs != lhs }

  /// The first value or, if that is nil, the second.
  public static func ?? (lhs: Self, rhs: Self) -> Self {
    Self(paths: PathChoice(lhs.paths, where: (lhs != nil).node, else: rhs.paths))
  }
}

extension QueryPath {
  /// An embedded value.
  public subscript<Value: EmbeddedValue>(dynamicMember keyPath: KeyPath<T, Value>)
    -> QueryEmbeddedValue<Value>
  {
    QueryEmbeddedValue(paths: paths.appending(keyPath))
  }

  /// An optional embedded value.
  public subscript<Value: EmbeddedValue>(dynamicMember keyPath: KeyPath<T, Value?>)
    -> QueryEmbeddedValue<Value>
  {
    QueryEmbeddedValue(paths: paths.appending(keyPath))
  }
}

extension QueryValue {
  /// Unavailable: only an ``EmbeddedValue`` has parts that a query can read.
  @available(
    *, unavailable,
    message: "A query cannot read part of a value. If the type is yours, make it an EmbeddedValue."
  )
  public subscript<Part>(dynamicMember keyPath: KeyPath<Value, Part>) -> QueryValue<Part> {
    QueryValue<Part>(node: node)
  }
}
