import Foundation

extension Query {
  /// The sum of the values that are not nil; 0 if there are none.
  public func sum<Value: Numeric & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value>
  {
    reduce(Aggregate(.sum, value(QueryPath()).node))
  }

  /// The least value that is not nil.
  public func minimum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value?>
  {
    reduce(Aggregate(.minimum, value(QueryPath()).node))
  }

  /// The greatest value that is not nil.
  public func maximum<Value: Comparable & Sendable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Value?>
  {
    reduce(Aggregate(.maximum, value(QueryPath()).node))
  }

  /// The mean of the integers that are not nil.
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Double?>
  {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  /// The mean of the numbers that are not nil.
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> ValueQuery<Double?>
  {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  /// The mean of the decimals that are not nil.
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>) -> ValueQuery<Decimal?> {
    reduce(Aggregate(.average, value(QueryPath()).node))
  }

  /// Divides the objects by an attribute, for a count or an aggregate of each group.
  public func grouped<Key: Hashable & Sendable>(by key: KeyPath<T, Key>) -> GroupedQuery<T, Key> {
    GroupedQuery(query: self, key: Selection(key))
  }

  /// Divides the objects by a value that may lie beyond a relationship, and so may be nil.
  public func grouped<Key: Hashable & Sendable>(
    by key: (QueryPath<T>) -> QueryValue<Key>
  ) -> GroupedQuery<T, Key?> {
    GroupedQuery(query: self, key: Selection(key(QueryPath()).node))
  }

  private func reduce<Result>(_ aggregate: Aggregate<Result>) -> ValueQuery<Result> {
    ValueQuery { model, source in
      let resolver = try resolver(in: model)
      let operand = try resolver.orderedOperand(aggregate.selection.node)
      var totals = Totals()
      try narrowed(for: aggregate, resolver).scan([operand], resolver, source) {
        [kind = aggregate.kind] in kind.add($1[0], to: &totals)
      }
      return try aggregate.result(totals, of: operand, resolver)
    }
  }

  /// A minimum or maximum needs one object only, if an index has them in order to find it at once.
  private func narrowed<Result>(
    for aggregate: Aggregate<Result>, _ resolver: QueryResolver
  ) throws -> Query {
    let request = try request(resolver)
    guard aggregate.kind == .minimum || aggregate.kind == .maximum, request.order.isEmpty,
      request.limit == nil, request.offset == 0
    else { return self }
    let value = QueryValue<Bool>(node: aggregate.selection.node)
    let first = filter { _ in value != nil }
      .sorted(by: { _ in value }, aggregate.kind == .minimum ? .ascending : .descending).limit(1)
    return IndexPlan(try first.request(resolver)).givesOrder ? first : self
  }
}
