import Foundation

extension GroupedQuery where Key: Hashable {
  /// The number of objects in each group.
  @inlinable
  public var count: ValueQuery<[Key: Int]> { reduce(QueryMembers<T>.group.count.node) }

  /// For each group, the sum of the values that are not nil; 0 if there are none.
  @inlinable
  public func sum<Value: Numeric & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value]>
  {
    reduce(QueryMembers<T>.group.sum(of: value).node)
  }

  /// For each group, the least value that is not nil.
  @inlinable
  public func minimum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(QueryMembers<T>.group.minimum(of: value).node)
  }

  /// For each group, the greatest value that is not nil.
  @inlinable
  public func maximum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(QueryMembers<T>.group.maximum(of: value).node)
  }

  /// For each group, the mean of the integers that are not nil.
  @inlinable
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(QueryMembers<T>.group.average(of: value).node)
  }

  /// For each group, the mean of the numbers that are not nil.
  @inlinable
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(QueryMembers<T>.group.average(of: value).node)
  }

  /// For each group, the mean of the decimals that are not nil.
  @inlinable
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>)
    -> ValueQuery<[Key: Decimal?]>
  {
    reduce(QueryMembers<T>.group.average(of: value).node)
  }

  @inlinable
  func reduce<Result>(_ node: QueryNode) -> ValueQuery<[Key: Result]> {
    let request = request(for: [node])
    return ValueQuery { [key, selection = Selection<Result>(node)] context in
      var pairs: [(Key, Result)] = []
      try request.forEach(in: context) { _, values in
        try pairs.append((key.value(values, 0), selection.value(values, key.nodes.count)))
      }
      // Keys repeat only where several values are unstorable, or a type's own `==` is looser.
      return Dictionary(pairs) { first, _ in first }
    }
  }
}
