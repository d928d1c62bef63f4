import Foundation

extension GroupedQuery where Key: Hashable {
  /// The number of objects in each group.
  public var count: ValueQuery<[Key: Int]> { reduce(QueryMembers<T>().count.node) }

  /// For each group, the sum of the values that are not nil; 0 if there are none.
  public func sum<Value: Numeric & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value]>
  {
    reduce(QueryMembers<T>().sum(of: value).node)
  }

  /// For each group, the least value that is not nil.
  public func minimum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(QueryMembers<T>().minimum(of: value).node)
  }

  /// For each group, the greatest value that is not nil.
  public func maximum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Value?]>
  {
    reduce(QueryMembers<T>().maximum(of: value).node)
  }

  /// For each group, the mean of the integers that are not nil.
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  /// For each group, the mean of the numbers that are not nil.
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<[Key: Double?]>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  /// For each group, the mean of the decimals that are not nil.
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>)
    -> ValueQuery<[Key: Decimal?]>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  private func reduce<Result>(_ node: QueryNode) -> ValueQuery<[Key: Result]> {
    rows(Selection<Result>(node)).map { rows in
      // Keys repeat only where several values are unstorable, or a type's own `==` is looser.
      Dictionary(rows.lazy.map { ($0.key, $0.values) }) { first, _ in first }
    }
  }
}
