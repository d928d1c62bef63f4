import Foundation

extension Query {
  /// The sum of the values that are not nil; 0 if there are none.
  public func sum<Value: Numeric & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value>
  {
    reduce(QueryMembers<T>().sum(of: value).node)
  }

  /// The least value that is not nil.
  public func minimum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value?>
  {
    reduce(QueryMembers<T>().minimum(of: value).node)
  }

  /// The greatest value that is not nil.
  public func maximum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value?>
  {
    reduce(QueryMembers<T>().maximum(of: value).node)
  }

  /// The mean of the integers that are not nil.
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Double?>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  /// The mean of the numbers that are not nil.
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Double?>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  /// The mean of the decimals that are not nil.
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>)
    -> ValueQuery<Decimal?>
  {
    reduce(QueryMembers<T>().average(of: value).node)
  }

  /// Several aggregates of the objects, found in one pass.
  ///
  /// ```swift
  /// Note.all.aggregates { ($0.count, $0.count { $0.isDone }) }
  /// ```
  public func aggregates<each Value: Sendable>(
    _ values: (QueryMembers<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<(repeat (each Value)?)> {
    let values = values(QueryMembers())
    return reduce(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  /// One value that is worked out from aggregates of the objects.
  public func aggregates<Value: Sendable>(_ value: (QueryMembers<T>) -> QueryValue<Value>)
    -> ValueQuery<Value?>
  {
    reduce(value(QueryMembers()).node)
  }

  /// The different values of an attribute, in rising order.
  @inlinable
  public func distinct<Value: Sendable>(_ keyPath: KeyPath<T, Value>) -> ValueQuery<[Value]> {
    GroupedQuery(self, by: Selection(QueryNode(keyPath))).keys
  }

  /// The different values that are worked out or lie at the end of a path, in rising order.
  @inlinable
  public func distinct<Value: Sendable>(
    _ value: (QueryPath<T>) -> QueryValue<Value>
  ) -> ValueQuery<[Value?]> {
    GroupedQuery(self, by: Selection(value(.root).node)).keys
  }

  /// Divides the objects by an attribute, for a count or aggregates of each group.
  @inlinable
  public func grouped<Key: Hashable & Sendable>(by key: KeyPath<T, Key>) -> GroupedQuery<T, Key> {
    GroupedQuery(self, by: Selection(QueryNode(key)))
  }

  /// Divides the objects by a value that is worked out or lies beyond a relationship, and so may be nil.
  @inlinable
  public func grouped<Key: Hashable & Sendable>(
    by key: (QueryPath<T>) -> QueryValue<Key>
  ) -> GroupedQuery<T, Key?> {
    GroupedQuery(self, by: Selection(key(.root).node))
  }

  /// Divides the objects by several attributes. The key of a group is a tuple.
  @inlinable
  public func grouped<First: Sendable, Second: Sendable, each Other: Sendable>(
    by first: KeyPath<T, First>, _ second: KeyPath<T, Second>,
    _ others: repeat KeyPath<T, each Other>
  ) -> GroupedQuery<T, (First, Second, repeat each Other)> {
    let nodes = [QueryNode](keyPaths: first, second, repeat each others)
    return GroupedQuery(
      self, by: Selection(nodes, as: First.self, Second.self, repeat (each Other).self))
  }

  /// Divides the objects by several values, each of which may be nil. The key of a group is a tuple.
  @inlinable
  public func grouped<First: Sendable, Second: Sendable, each Other: Sendable>(
    by keys: (QueryPath<T>) -> (
      QueryValue<First>, QueryValue<Second>, repeat QueryValue<each Other>
    )
  ) -> GroupedQuery<T, (First?, Second?, repeat (each Other)?)> {
    grouped(byAll: keys)
  }

  @inlinable
  func grouped<each Key: Sendable>(
    byAll keys: (QueryPath<T>) -> (repeat QueryValue<each Key>)
  )
    -> GroupedQuery<T, (repeat (each Key)?)>
  {
    let keys = keys(.root)
    return GroupedQuery(
      self, by: Selection(.init(values: repeat each keys), as: repeat (each Key)?.self))
  }

  private func reduce<Result>(_ node: QueryNode) -> ValueQuery<Result> { reduce(Selection(node)) }

  private func reduce<Result>(_ selection: Selection<Result>) -> ValueQuery<Result> {
    let groups = GroupedQuery(self, by: Selection<Void>([])).rows(selection)
    return ValueQuery { try groups.run($0)[0].values }
  }
}
