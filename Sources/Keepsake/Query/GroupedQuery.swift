import Foundation

/// The objects of a query, divided by a key. Only groups that have objects appear in a result.
public struct GroupedQuery<T: Entity, Key: Sendable>: Sendable {
  let query: Query<T>
  let key: Selection<Key>

  /// The keys of the groups, in rising order.
  var keys: ValueQuery<[Key]> {
    ValueQuery { model, source in try groups(Self.counting, model, source).map(\.0) }
  }

  private static var counting: Aggregate<Int> { Aggregate(.count, .constant(1)) }

  private func groups<Result>(
    _ aggregate: Aggregate<Result>, _ model: ObjectModel, _ source: any RowSource
  ) throws -> [(Key, Result)] {
    let resolver = try query.resolver(in: model)
    let operands = try [key.node, aggregate.selection.node].map(resolver.orderedOperand)
    // A group's key is spelled as in its first object.
    var groups: [StoredValue: (key: StoredValue, totals: Totals)] = [:]
    try query.scan(operands, resolver, source) { [kind = aggregate.kind] _, values in
      kind.add(
        values[1], to: &groups[values[0].normalized, default: (values[0], Totals())].totals)
    }
    return try groups.sorted { $0.key.compare($1.key) < 0 }.map { _, group in
      try (
        key.value(group.key, of: operands[0], resolver),
        aggregate.result(group.totals, of: operands[1], resolver)
      )
    }
  }
}

extension GroupedQuery where Key: Hashable {
  /// The number of objects in each group.
  public var count: ValueQuery<[Key: Int]> { reduce(Self.counting) }

  /// For each group, the sum of the values that are not nil; 0 if there are none.
  public func sum<Value: Numeric & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value]>
  {
    reduce(Aggregate(.sum, value(QueryPath()).node))
  }

  /// For each group, the least value that is not nil.
  public func minimum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(Aggregate(.minimum, value(QueryPath()).node))
  }

  /// For each group, the greatest value that is not nil.
  public func maximum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(Aggregate(.maximum, value(QueryPath()).node))
  }

  /// For each group, the mean of the integers that are not nil.
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  /// For each group, the mean of the numbers that are not nil.
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  /// For each group, the mean of the decimals that are not nil.
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>) -> ValueQuery<
    [Key: Decimal?]
  > {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  private func reduce<Result>(_ aggregate: Aggregate<Result>) -> ValueQuery<[Key: Result]> {
    ValueQuery { model, source in
      // Keys repeat only where several values are unstorable, or a type's own `==` is looser.
      Dictionary(try groups(aggregate, model, source)) { first, _ in first }
    }
  }
}
