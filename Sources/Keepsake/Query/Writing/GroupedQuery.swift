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
  @usableFromInline let key: Selection<Key>
  private var parts = QueryParts()
  private var keyDirection = SortDirection.ascending

  @usableFromInline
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
  @inlinable
  public var keys: ValueQuery<[Key]> {
    ValueQuery(listing: request(for: [])) { [key] in try key.value($1, 0) }
  }

  /// The key of each group with some aggregates of it, in order and found in one pass.
  @inlinable
  public func select<each Value: Sendable>(
    _ values: (QueryMembers<T>) -> (repeat QueryValue<each Value>)
  ) -> ValueQuery<[(key: Key, values: (repeat (each Value)?))]> {
    let values = values(.group)
    return rows(Selection(.init(values: repeat each values), as: repeat (each Value)?.self))
  }

  /// The key of each group with one aggregate of it, in order.
  @inlinable
  public func select<Value: Sendable>(_ value: (QueryMembers<T>) -> QueryValue<Value>)
    -> ValueQuery<[(key: Key, values: Value?)]>
  {
    rows(Selection(value(.group).node))
  }

  @inlinable
  func rows<Values>(_ selection: Selection<Values>) -> ValueQuery<[(key: Key, values: Values)]> {
    ValueQuery(listing: request(for: selection.nodes)) { [key] in
      try (key.value($1, 0), selection.value($1, key.nodes.count))
    }
  }

  @usableFromInline
  func request(for values: [QueryNode]) -> ValueRequest {
    ValueRequest(values, as: .groups(keys: key.nodes, keyDirection, parts), of: query)
  }

  private func with(_ edit: (inout GroupedQuery) -> Void) -> GroupedQuery {
    var query = self
    edit(&query)
    return query
  }
}
