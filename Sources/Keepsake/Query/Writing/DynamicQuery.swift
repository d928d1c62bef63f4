/// A query on an entity that is known by name. Names and types are checked when it is run.
///
/// ```swift
/// DynamicQuery("Person").filter { $0["age"] >= 18 && $0["team"]["name"] == "Red" }.sorted(by: "age")
/// ```
public struct DynamicQuery: Sendable {
  /// The name of the entity.
  public let entity: String
  var parts = QueryParts()

  /// Creates a query for every object of an entity.
  public init(_ entity: String) {
    self.entity = entity
  }

  /// Keeps only the objects that also pass a test.
  public func filter(_ test: (DynamicPath) -> QueryCondition) -> DynamicQuery {
    with { $0.filter = .all([$0.filter, test(DynamicPath()).node]) }
  }

  /// Adds a sort key: an attribute, or names joined by dots that lead through to-one relationships.
  public func sorted(
    by key: String, _ direction: SortDirection = .ascending, natural: Bool = false,
    nils: NilPlacement? = nil
  )
    -> DynamicQuery
  {
    let path = key.split(separator: ".", omittingEmptySubsequences: false).reduce(DynamicPath()) {
      $0[String($1)]
    }
    return with { $0.order.append(SortNode(path.node, direction, natural, nils)) }
  }

  /// Gives at most this many objects.
  public func limit(_ count: Int) -> DynamicQuery { with { $0.limit = count } }

  /// Skips this many objects.
  public func offset(_ count: Int) -> DynamicQuery { with { $0.offset = count } }

  func with(_ edit: (inout QueryParts) -> Void) -> DynamicQuery {
    var query = self
    edit(&query.parts)
    return query
  }

  func resolved(in model: ObjectModel) throws -> ResolvedQuery {
    let resolver = QueryResolver(model: model, table: try model.existingTable(named: entity))
    return ResolvedQuery(request: try parts.request(resolver))
  }
}

/// An object or a property in a ``DynamicQuery``. It means what its typed counterpart does.
///
/// It can be compared with nil, with an ID, with another path, or with a value of any type that the
/// property holds exactly.
public struct DynamicPath: Sendable {
  var path = PropertyPath()

  var node: QueryNode { QueryNode(.path(path)) }

  /// A property of the object that this path leads to.
  public subscript(name: String) -> DynamicPath {
    DynamicPath(
      path: PropertyPath(scope: path.scope, steps: path.steps + [PropertyKey(name: name)]))
  }

  /// The attribute as text, for searching in it.
  public var text: QueryValue<String> { QueryValue(node: node) }

  /// The number of members of a to-many relationship.
  public var count: QueryValue<Int> {
    QueryValue(node: .count(path, QueryScope(), where: .all([])))
  }

  /// Whether any member of a to-many relationship passes a test.
  public func contains(where test: (DynamicPath) -> QueryCondition) -> QueryCondition {
    let scope = QueryScope()
    return QueryValue(
      .exists(path, scope, test(DynamicPath(path: PropertyPath(scope: scope))).node))
  }

  /// Whether every member of a to-many relationship passes a test, as is so if there are none.
  public func allSatisfy(_ test: (DynamicPath) -> QueryCondition) -> QueryCondition {
    QueryCondition(.ownerExists(path)) && !contains { !test($0) }
  }

  /// Whether the value is one of these.
  public func isIn(_ values: [(any Sendable)?]) -> QueryCondition {
    QueryCondition(.isAmong(node, values.map(LooseValue.init)))
  }

  private func compare(_ comparison: Comparison, _ other: (any Sendable)?) -> QueryCondition {
    QueryCondition(
      .compare(
        node, comparison, (other as? DynamicPath)?.node ?? QueryNode(.loose(LooseValue(other)))))
  }

  /// Whether the two are equal.
  public static func == (lhs: Self, rhs: (any Sendable)?) -> QueryCondition {
    lhs.compare(.equal, rhs)
  }
  /// Whether the two differ.
  public static func != (lhs: Self, rhs: (any Sendable)?) -> QueryCondition { !(lhs == rhs) }
  /// Whether the first is less.
  public static func < (lhs: Self, rhs: any Sendable) -> QueryCondition { lhs.compare(.less, rhs) }
  /// Whether the first is less or equal.
  public static func <= (lhs: Self, rhs: any Sendable) -> QueryCondition {
    lhs.compare(.lessOrEqual, rhs)
  }
  /// Whether the first is greater.
  public static func > (lhs: Self, rhs: any Sendable) -> QueryCondition {
    lhs.compare(.greater, rhs)
  }
  /// Whether the first is greater or equal.
  public static func >= (lhs: Self, rhs: any Sendable) -> QueryCondition {
    lhs.compare(.greaterOrEqual, rhs)
  }
}

/// A constant that takes its type from what it is compared with.
package struct LooseValue: Sendable {
  // unsafe: the value that it was made from is Sendable.
  nonisolated(unsafe) let typed: TypedValue

  init(_ value: (any Sendable)?) {
    typed = TypedValue(value)
  }
}
