/// The objects of a query, divided by a key. Only groups that have objects appear in a result.
///
/// However the calls are ordered, groups are filtered, then sorted, then skipped and limited. Those
/// that are left tied go by rising key.
///
/// ```swift
/// Song.all.grouped(by: \.title).filter { $0.count > 1 }
///   .sorted(by: \.count, .descending).limit(10).select(\.count)
/// ```
public struct GroupedQuery<T: Entity, Key: Sendable>: Sendable {
  private let query: Query<T>
  private let key: Selection<Key>
  private var parts = QueryParts()
  private var keyDirection = SortDirection.ascending

  init(_ query: Query<T>, by key: Selection<Key>) {
    self.query = query
    self.key = key
  }

  /// Keeps only the groups that also pass a test.
  public func filter(_ test: (QueryMembers<T>) -> QueryCondition) -> GroupedQuery {
    with { $0.parts.filter = .all([parts.filter, test(QueryMembers()).node]) }
  }

  /// Adds an aggregate to sort by, which decides among groups that the earlier ones leave tied.
  public func sorted<Value>(
    by value: (QueryMembers<T>) -> QueryValue<Value>, _ direction: SortDirection = .ascending,
    nils: NilPlacement? = nil
  ) -> GroupedQuery {
    with { $0.parts.order.append(SortNode(value(QueryMembers()).node, direction, false, nils)) }
  }

  /// Sets the order of the keys, which decides among groups that any aggregates leave tied.
  public func sortedByKey(_ direction: SortDirection) -> GroupedQuery {
    with { $0.keyDirection = direction }
  }

  /// Gives at most this many groups.
  public func limit(_ count: Int) -> GroupedQuery { with { $0.parts.limit = count } }

  /// Skips this many groups.
  public func offset(_ count: Int) -> GroupedQuery { with { $0.parts.offset = count } }

  /// The key of each group, in order.
  public var keys: ValueQuery<[Key]> { rows(Selection<Void>([])).map { $0.map { $0.key } } }

  /// The key of each group with some aggregates of it, in order and found in one pass.
  public func select<each Value: Sendable>(
    _ values: (QueryMembers<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[(key: Key, values: (repeat (each Value)?))]> {
    let values = values(QueryMembers())
    return rows(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  /// The key of each group with one aggregate of it, in order.
  public func select<Value: Sendable>(_ value: (QueryMembers<T>) -> QueryValue<Value>)
    -> ValueQuery<[(key: Key, values: Value?)]>
  {
    rows(Selection(value(QueryMembers()).node))
  }

  func rows<Values>(_ selection: Selection<Values>) -> ValueQuery<[(key: Key, values: Values)]> {
    ValueQuery { context in
      let resolver = try query.resolver(in: context.model)
      let plan = try GroupPlan(
        keys: key.nodes, keyDirection, parts, values: selection.nodes, resolver)
      var rows: [(key: Key, values: Values)] = []
      try plan.run(query.resolved(resolver), context.runner()) {
        try rows.append(
          (key.value(from: $0, of: plan.keys), selection.value(from: $1, of: plan.values)))
      }
      return rows
    }
  }

  private func with(_ edit: (inout GroupedQuery) -> Void) -> GroupedQuery {
    var query = self
    edit(&query)
    return query
  }
}
