/// The setting of one property, for every object of a batch update.
///
/// ```swift
/// try await container.update(Note.all, .set(\.isDone, to: true), .set(\.title) { $0.title + "!" })
/// ```
public struct Assignment<T: Entity>: Sendable {
  enum Source {
    /// As it was spelled, and perhaps unstorable, which is for the save to report.
    case constant(StoredValue)
    case calculated(QueryNode)
    case embedded(any EmbeddedValue)
  }

  let key: PropertyKey
  let source: Source

  /// Sets an attribute or a to-one relationship to a value.
  public static func set<Value>(_ property: WritableKeyPath<T, Value>, to value: Value)
    -> Assignment
  {
    if let value = value as? any EmbeddedValue {
      return Assignment(key: PropertyKey(property), source: .embedded(value))
    }
    let encode = StoredValue.encoder(forProperty: Value.self)
    return Assignment(key: PropertyKey(property), source: .constant(encode(value)))
  }

  /// Sets an optional attribute or a to-one relationship to a value or to nil.
  public static func set<Value>(_ property: WritableKeyPath<T, Value?>, to value: Value?)
    -> Assignment
  {
    let source: Source =
      (value as? any EmbeddedValue).map(Source.embedded)
      ?? .constant(value.map(StoredValue.init(encoding:)) ?? .null)
    return Assignment(key: PropertyKey(property), source: source)
  }

  /// Sets an attribute to a value that is worked out from each object as it was before the update.
  ///
  /// If that is nil for any object, the update throws a ``QueryError`` and changes nothing.
  public static func set<Value>(
    _ property: WritableKeyPath<T, Value>, by value: (QueryPath<T>) -> QueryValue<Value>
  ) -> Assignment {
    Assignment(key: PropertyKey(property), source: .calculated(value(QueryPath()).node))
  }

  /// Sets an optional attribute to a value that is worked out from each object as it was before.
  public static func set<Value>(
    _ property: WritableKeyPath<T, Value?>, by value: (QueryPath<T>) -> QueryValue<Value>
  ) -> Assignment {
    Assignment(key: PropertyKey(property), source: .calculated(value(QueryPath()).node))
  }

  /// Sets a to-one relationship to the object that a path leads to from each object.
  public static func set<Destination>(
    _ property: WritableKeyPath<T, ObjectID<Destination>?>,
    by path: (QueryPath<T>) -> QueryPath<Destination>
  ) -> Assignment {
    Assignment(key: PropertyKey(property), source: .calculated(path(QueryPath()).objectID.node))
  }
}

extension Assignment {
  /// The columns that it sets, each with its value.
  func settings(_ resolver: QueryResolver) throws -> [(column: Int, value: Operand)] {
    let column = try resolver.column(key)
    switch source {
    case .constant(let value): return [(column, .constant(value))]
    case .calculated(let node):
      let value = try resolver.operand(node)
      let parts = try resolver.pairedParts(resolver.table.operand(column), value)
      return parts?.map { ($0.column ?? column, .column($1)) } ?? [(column, value)]
    case .embedded(let value):
      let parts = resolver.model.binding(of: resolver.table)?.columns(of: value, at: column) ?? []
      return parts.map { ($0, .constant($1)) }
    }
  }
}
