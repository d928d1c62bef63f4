/// A query whose result is a value rather than objects: a count, a sum, or chosen attributes.
///
/// Make one from a ``Query``, whose filter, offset and limit choose the objects that it covers.
/// Then fetch or observe it like any other.
///
/// ```swift
/// let titles = try await context.fetch(Note.filter { !$0.isDone }.distinct(\.title))
/// ```
public struct ValueQuery<Result: Sendable>: Sendable {
  /// Makes the request, and turns its answer into the result.
  let run: @Sendable (any QueryContext) throws -> Result

  func map<Other>(_ transform: @escaping @Sendable (Result) -> Other) -> ValueQuery<Other> {
    ValueQuery<Other> { try transform(run($0)) }
  }
}

/// What a ``ValueQuery`` is run against.
protocol QueryContext {
  var model: ObjectModel { get }
  func runner() throws -> QueryRunner
  func snapshotMaker<T>(for type: T.Type) throws -> (Row) throws -> Snapshot<T>
}

extension Query {
  /// The number of objects.
  public var count: ValueQuery<Int> {
    ValueQuery { try $0.runner().count(resolved(in: $0.model)) }
  }

  /// The IDs of the objects, in order.
  public var objectIDs: ValueQuery<[ObjectID<T>]> {
    ValueQuery { context in
      var query = try resolved(in: context.model)
      query.request.columns = ColumnSet()
      var ids: [ObjectID<T>] = []
      try context.runner().forEach(query) { row, _ in ids.append(ObjectID(number: row.id)) }
      return ids
    }
  }

  /// Only the given attributes of each object, as tuples.
  public func select<each Value: Sendable>(
    _ keyPaths: repeat KeyPath<T, each Value>
  ) -> ValueQuery<[(repeat each Value)]> {
    select(Selection(.init(keyPaths: repeat each keyPaths), as: repeat (each Value).self))
  }

  /// Only the given values of each object, which may be worked out or lie beyond relationships, and so
  /// may be nil.
  ///
  /// ```swift
  /// Reservation.all.select { ($0.objectID, $0.camper.fullName) }
  /// ```
  public func select<each Value: Sendable>(
    values: (QueryPath<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[(repeat (each Value)?)]> {
    let values = values(QueryPath())
    return select(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  /// Only one value of each object, which may be worked out or lie beyond a relationship.
  // Swift 6.3 crashes if a closure that is not a literal gives a pack of one value.
  public func select<Value: Sendable>(values: (QueryPath<T>) -> QueryValue<Value>) -> ValueQuery<
    [Value?]
  > {
    select(Selection(values(QueryPath()).node))
  }

  /// Each object together with one value that is worked out for it.
  public func annotated<Value: Sendable>(with value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Annotated<T, Value?>]>
  {
    annotated(Selection(value(QueryPath()).node))
  }

  /// Each object together with values that are worked out for it.
  ///
  /// ```swift
  /// Album.all.annotated { $0.songs.count }
  /// ```
  public func annotated<each Value: Sendable>(
    with values: (QueryPath<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[Annotated<T, (repeat (each Value)?)>]> {
    let values = values(QueryPath())
    return annotated(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  private func select<Element>(_ selection: Selection<Element>) -> ValueQuery<[Element]> {
    ValueQuery { context in
      let resolver = try resolver(in: context.model)
      let operands = try selection.nodes.map(resolver.operand)
      var query = try resolved(resolver)
      query.request.columns = ColumnSet()
      var elements: [Element] = []
      try context.runner().forEach(query, computing: operands) {
        elements.append(try selection.value(from: $1, of: operands))
      }
      return elements
    }
  }

  private func annotated<Values>(_ selection: Selection<Values>) -> ValueQuery<
    [Annotated<T, Values>]
  > {
    ValueQuery { context in
      let resolver = try resolver(in: context.model)
      let operands = try selection.nodes.map(resolver.operand)
      let snapshot = try context.snapshotMaker(for: T.self)
      var elements: [Annotated<T, Values>] = []
      try context.runner().forEach(resolved(resolver), computing: operands) { row, stored in
        elements.append(
          try Annotated(
            snapshot: snapshot(row), values: selection.value(from: stored, of: operands),
            stored: row.values + stored))
      }
      return elements
    }
  }
}
