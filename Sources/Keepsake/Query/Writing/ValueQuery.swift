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

  @usableFromInline
  init(_ run: @escaping @Sendable (any QueryContext) throws -> Result) {
    self.run = run
  }

  /// Creates the query for a list with an element for each row of an answer.
  @inlinable
  init<Element>(
    listing request: ValueRequest,
    _ element: @escaping @Sendable (Row, [StoredValue]) throws -> Element
  ) where Result == [Element] {
    self.init { context in
      var elements: [Element] = []
      try request.forEach(in: context) { elements.append(try element($0, $1)) }
      return elements
    }
  }
}

extension Query {
  /// The number of objects.
  public var count: ValueQuery<Int> {
    ValueQuery { try $0.runner().count(resolved(in: $0.model)) }
  }

  /// The IDs of the objects, in order.
  @inlinable
  public var objectIDs: ValueQuery<[ObjectID<T>]> {
    ValueQuery(listing: ValueRequest([], of: self, withObjects: false)) { row, _ in
      ObjectID(number: row.id)
    }
  }

  /// Only the given attributes of each object, as tuples.
  @inlinable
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
  @inlinable
  public func select<each Value: Sendable>(
    values: (QueryPath<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[(repeat (each Value)?)]> {
    let values = values(.root)
    return select(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  /// Only one value of each object, which may be worked out or lie beyond a relationship.
  // Swift 6.3 crashes if a closure that is not a literal gives a pack of one value.
  @inlinable
  public func select<Value: Sendable>(values: (QueryPath<T>) -> QueryValue<Value>) -> ValueQuery<
    [Value?]
  > {
    select(Selection(values(.root).node))
  }

  /// Each object together with one value that is worked out for it.
  @inlinable
  public func annotated<Value: Sendable>(with value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Annotated<T, Value?>]>
  {
    annotated(Selection(value(.root).node))
  }

  /// Each object together with values that are worked out for it.
  ///
  /// ```swift
  /// Album.all.annotated { $0.songs.count }
  /// ```
  @inlinable
  public func annotated<each Value: Sendable>(
    with values: (QueryPath<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[Annotated<T, (repeat (each Value)?)>]> {
    let values = values(.root)
    return annotated(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  @inlinable
  func select<Element>(_ selection: Selection<Element>) -> ValueQuery<[Element]> {
    ValueQuery(listing: ValueRequest(selection.nodes, of: self, withObjects: false)) {
      try selection.value($1, 0)
    }
  }

  @inlinable
  func annotated<Values>(_ selection: Selection<Values>) -> ValueQuery<[Annotated<T, Values>]> {
    let request = ValueRequest(selection.nodes, of: self, withObjects: true)
    return ValueQuery { context in
      let snapshot = try context.snapshotMaker(for: T.self)
      var elements: [Annotated<T, Values>] = []
      try request.forEach(in: context) {
        try elements.append(Annotated(snapshot($0), selection.value($1, 0), stored: $0.values + $1))
      }
      return elements
    }
  }
}
