/// A query whose result is a value rather than objects: a count, a sum, or chosen attributes.
///
/// Make one from a ``Query``, whose filter, offset and limit choose the objects that it covers.
/// Then fetch or observe it like any other.
public struct ValueQuery<Result: Sendable>: Sendable {
  let run: @Sendable (ObjectModel, any RowSource) throws -> Result
}

/// A value that is read from each row, and the means to turn it back into its Swift type.
struct Selection<Value>: Sendable {
  let node: QueryNode
  private let decode = StoredValue.decoder(for: Value.self)

  init(_ node: QueryNode) {
    self.node = node
  }

  init<T>(_ keyPath: KeyPath<T, Value>) {
    node = QueryNode(.path(PropertyPath().appending(keyPath)))
  }

  func value(_ stored: StoredValue, of operand: Operand, _ resolver: QueryResolver) throws -> Value
  {
    guard let value = decode(stored) else { throw resolver.error(operand, .unreadable) }
    return value
  }
}

extension Query {
  /// The number of objects.
  public var count: ValueQuery<Int> {
    ValueQuery { model, source in try source.count(request(in: model)) }
  }

  /// The IDs of the objects, in order.
  public var objectIDs: ValueQuery<[ObjectID<T>]> {
    ValueQuery { model, source in
      var ids: [ObjectID<T>] = []
      try scan([], resolver(in: model), source) { id, _ in ids.append(ObjectID(number: id)) }
      return ids
    }
  }

  /// Only the given attributes of each object, as tuples.
  public func select<each Value: Sendable>(
    _ keyPaths: repeat KeyPath<T, each Value>
  ) -> ValueQuery<[(repeat each Value)]> {
    select(selections: repeat Selection(each keyPaths))
  }

  /// Only the given values of each object, which may lie beyond relationships and so may be nil.
  ///
  /// ```swift
  /// Reservation.all.select { ($0.objectID, $0.camper.fullName) }
  /// ```
  public func select<each Value: Sendable>(
    values: (QueryPath<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[(repeat (each Value)?)]> {
    let values = values(QueryPath())
    return select(selections: repeat Selection<(each Value)?>((each values).node))
  }

  private func select<each Value: Sendable>(
    selections: repeat Selection<each Value>
  ) -> ValueQuery<[(repeat each Value)]> {
    var nodes: [QueryNode] = []
    for selection in repeat each selections { nodes.append(selection.node) }
    let selections = (repeat each selections)
    return ValueQuery { [nodes] model, source in
      let resolver = try resolver(in: model)
      let operands = try nodes.map(resolver.operand)
      var tuples: [(repeat each Value)] = []
      try scan(operands, resolver, source) { _, values in
        var place = -1
        func next<Next>(_ selection: Selection<Next>) throws -> Next {
          place += 1
          return try selection.value(values[place], of: operands[place], resolver)
        }
        tuples.append((repeat try next(each selections)))
      }
      return tuples
    }
  }

  /// The different values of an attribute, in rising order.
  public func distinct<Value: Sendable>(_ keyPath: KeyPath<T, Value>) -> ValueQuery<[Value]> {
    GroupedQuery(query: self, key: Selection(keyPath)).keys
  }

  /// The different values at the end of a path, in rising order.
  public func distinct<Value: Sendable>(
    _ value: (QueryPath<T>) -> QueryValue<Value>
  ) -> ValueQuery<[Value?]> {
    GroupedQuery(query: self, key: Selection(value(QueryPath()).node)).keys
  }

  /// Passes each object's ID and the values of `operands` to `body`, reading no other columns.
  func scan(
    _ operands: [Operand], _ resolver: QueryResolver, _ source: any RowSource,
    _ body: (Int64, [StoredValue]) throws -> Void
  ) throws {
    var request = try request(resolver)
    request.columns = Footprint(.always, operands).ownColumns
    let evaluator = Evaluator(source)
    var values = operands.map { _ in StoredValue.null }
    let ownColumns = operands.map { $0.ownPath?.column }
    try source.forEach(request) { row in
      for place in ownColumns.indices {
        values[place] =
          try ownColumns[place].map { row.values[$0] } ?? evaluator.value(operands[place], for: row)
      }
      try body(row.id, values)
    }
  }
}
