/// Which objects to fetch, and in what order.
///
/// Start from ``Entity/all`` or `filter`. However the calls are ordered, a query filters, then
/// sorts, then applies its offset and limit. With no sort key, objects come in order of ID.
///
/// ```swift
/// let next = Note.filter { !$0.isDone }.sorted(by: \.title).limit(10)
/// ```
public struct Query<T: Entity>: Sendable {
  var parts = QueryParts()
  // The value is a `T`. Saying so would make the layout of a query, and each copy of one, depend on that.
  private var start: (id: Int64, value: (any Sendable)?)?
  private(set) var prefetches: [PropertyPath] = []

  /// Creates a query for every object of the entity.
  public init() {}

  /// Keeps only the objects that also pass a test.
  public func filter(_ test: (QueryPath<T>) -> QueryCondition) -> Query {
    with { $0.parts.filter = .all([parts.filter, test(QueryPath()).node]) }
  }

  /// Keeps only the objects that also pass a filter.
  public func filter(_ filter: QueryFilter<T>) -> Query {
    self.filter { _ in filter.condition }
  }

  /// Adds a sort key, which decides among objects that the earlier keys leave tied.
  ///
  /// - Parameters:
  ///   - key: An attribute.
  ///   - direction: Which end comes first.
  ///   - natural: Whether text goes in human order, in which case and accents count last and 2
  ///     comes before 10. Otherwise it goes by Unicode code point.
  ///   - nils: Where nil goes. By default it counts as less than every value.
  public func sorted(
    by key: PartialKeyPath<T>, _ direction: SortDirection = .ascending, natural: Bool = false,
    nils: NilPlacement? = nil
  ) -> Query {
    with { $0.parts.order.append(SortNode(QueryNode(key), direction, natural, nils)) }
  }

  /// Adds a sort key that is worked out or lies beyond a relationship, such as `\.camper.fullName`.
  public func sorted<Value>(
    by key: (QueryPath<T>) -> QueryValue<Value>, _ direction: SortDirection = .ascending,
    natural: Bool = false, nils: NilPlacement? = nil
  ) -> Query {
    with { $0.parts.order.append(SortNode(key(QueryPath()).node, direction, natural, nils)) }
  }

  /// Gives at most this many objects.
  public func limit(_ count: Int) -> Query { with { $0.parts.limit = count } }

  /// Skips this many objects.
  public func offset(_ count: Int) -> Query { with { $0.parts.offset = count } }

  /// Keeps only the objects that come after one in the query's order, as the next page does.
  ///
  /// The place is that of the snapshot's own values, so it holds though the object has since been
  /// changed or deleted. A key that lies beyond a relationship is taken as it is now. With an index for the order, every page costs the same.
  public func after(_ object: Snapshot<T>) -> Query {
    with { $0.start = (object.objectID.number, object.wrappedValue) }
  }

  /// Keeps only the objects that come after one as it is now. If the query is sorted and there is no
  /// such object, running it throws an ``ObjectError``.
  public func after(_ id: ObjectID<T>) -> Query { with { $0.start = (id.number, nil) } }

  /// Loads a to-many relationship for all fetched objects at once, instead of for each on first use.
  public func prefetching<Destination>(
    _ relationship: (QueryPath<T>) -> QueryMembers<Destination>
  ) -> Query {
    with { $0.prefetches.append(relationship(QueryPath()).paths.last) }
  }

  /// Loads a to-one relationship, or a chain of them, for all fetched objects at once.
  public func prefetching<Destination>(
    _ relationship: (QueryPath<T>) -> QueryPath<Destination>
  ) -> Query {
    with { $0.prefetches.append(relationship(QueryPath()).paths.last) }
  }

  /// A page is mostly full, so room for one is best made at once.
  @usableFromInline var likelyCount: Int { max(min(parts.limit ?? 0, 64), 0) }

  /// The query for the first of these objects.
  var firstOnly: Query { limit(min(parts.limit ?? 1, 1)) }

  /// The query with no order, start, offset or limit.
  var unwindowed: Query {
    with {
      $0.parts = QueryParts(filter: parts.filter)
      $0.start = nil
    }
  }

  func with(_ edit: (inout Query) -> Void) -> Query {
    var query = self
    edit(&query)
    return query
  }

  func resolver(in model: ObjectModel) throws -> QueryResolver {
    QueryResolver(model: model, table: try model.binding(for: T.self).table)
  }

  func resolved(_ resolver: QueryResolver) throws -> ResolvedQuery {
    let start = try start.map { id, value in
      let binding = try resolver.model.binding(for: T.self)
      return ResolvedQuery.Start(id: id, row: (value as? T).map { binding.row(id, from: $0) })
    }
    return ResolvedQuery(request: try parts.request(resolver), start: start)
  }

  func resolved(in model: ObjectModel) throws -> ResolvedQuery { try resolved(resolver(in: model)) }
}

/// Where a sort puts the objects whose key is nil, whatever its direction.
public enum NilPlacement: Sendable {
  /// Before all others.
  case first

  /// After all others.
  case last
}

/// The direction of a sort key.
public enum SortDirection: Sendable {
  /// The least value first.
  case ascending
  /// The greatest value first.
  case descending
}

extension Entity {
  /// A query for every object of this entity.
  public static var all: Query<Self> { Query() }

  /// A query for the objects that pass a test.
  public static func filter(_ test: (QueryPath<Self>) -> QueryCondition) -> Query<Self> {
    all.filter(test)
  }

  /// A query for the objects that pass a filter.
  public static func filter(_ filter: QueryFilter<Self>) -> Query<Self> { all.filter(filter) }
}
