/// A query expression as it was written, before it is checked against a model.
@usableFromInline
package struct QueryNode: Sendable {
  package indirect enum Kind: Sendable {
    case constant(StoredValue)
    case loose(LooseValue)
    case path(PropertyPath)

    /// An aggregate of a value of the members that pass a filter. A path with no steps means a group.
    case aggregate(
      StoreAPI.Aggregate.Function, of: QueryNode, PropertyPath, QueryScope, filter: QueryNode)

    case exists(PropertyPath, QueryScope, QueryNode)
    /// Holds if the object that has the to-many relationship is there.
    case ownerExists(PropertyPath)
    /// The type is that of the result, or nil for that of the first argument that is not a constant.
    case calculation(StoreAPI.Calculation.Function, [QueryNode], AttributeType?)

    /// Stands for what cannot be worked out, for this reason.
    case unsupported(String)

    /// Holds if an embedded value is as this one.
    case hasParts(PropertyPath, (any EmbeddedValue)?)

    case not(QueryNode)
    case all([QueryNode])
    case any([QueryNode])
    case compare(QueryNode, StoreAPI.Comparison, QueryNode)
    case isIn(QueryNode, [StoredValue])
    case isAmong(QueryNode, [LooseValue])
    case match(QueryNode, TextMatch, TextOptions, QueryNode)
    case test(QueryNode, StoreAPI.ValueTest)
    case testPair(QueryNode, StoreAPI.ValueTest, QueryNode)
    /// A condition that can be worked out only once the entity's properties are known.
    case deferred(@Sendable (QueryEntity) throws -> QueryNode)
    /// Stands in for a tree that grew too deep to be walked, or even freed, by recursion.
    case tooDeep
  }

  let kind: Kind
  private let depth: Int
  /// The number of nodes, with one that is used twice counted twice.
  package let size: Int

  package init(_ kind: Kind) {
    var below = 0
    var size = 1
    func add(_ node: QueryNode) {
      below = max(below, node.depth)
      size = min(size + node.size, Int.max / 2)
    }
    switch kind {
    case .constant, .loose, .path, .ownerExists, .hasParts, .deferred, .unsupported: break
    case .tooDeep: below = QueryError.nestingLimit
    case .exists(_, _, let node), .not(let node), .isIn(let node, _),
      .isAmong(let node, _), .test(let node, _):
      add(node)
    case .all(let nodes), .any(let nodes), .calculation(_, let nodes, _):
      for node in nodes { add(node) }
    case .compare(let a, _, let b), .match(let a, _, _, let b), .testPair(let a, _, let b),
      .aggregate(_, let a, _, _, let b):
      add(a)
      add(b)
    }
    self.kind = below < QueryError.nestingLimit ? kind : .tooDeep
    depth = min(below + 1, QueryError.nestingLimit)
    self.size = size
  }

  static func constant<Value>(_ value: Value?) -> QueryNode {
    QueryNode(.constant(value.map(StoredValue.init(encoding:)) ?? .null))
  }

  package static func count(_ path: PropertyPath, _ scope: QueryScope, where filter: QueryNode)
    -> QueryNode
  {
    QueryNode(
      .aggregate(.count, of: QueryNode(.constant(.integer(1))), path, scope, filter: filter))
  }

  /// Joins conditions with "and". Chains are kept flat, so that they do not count as nesting.
  package static func all(_ nodes: [QueryNode]) -> QueryNode {
    var all: [QueryNode] = []
    for node in nodes {
      if case .all(let parts) = node.kind { all += parts } else { all.append(node) }
    }
    return QueryNode(.all(all))
  }

  package static func any(_ nodes: [QueryNode]) -> QueryNode {
    QueryNode(.any(nodes.flatMap { if case .any(let parts) = $0.kind { parts } else { [$0] } }))
  }

  package var negated: QueryNode { QueryNode(.not(self)) }
}

/// Stands for the member under test in one closure over a to-many relationship.
package final class QueryScope: Sendable {
  /// The scopes of the filters that the members have been through, which stand for the same member.
  private let earlier: [QueryScope]

  package init(after last: QueryScope? = nil) {
    earlier = last.map { $0.earlier + [$0] } ?? []
  }

  func covers(_ other: QueryScope) -> Bool { self === other || earlier.contains { $0 === other } }
}

/// A chain of properties. With no steps it means the object itself.
package struct PropertyPath: Sendable {
  /// Nil for the query's own object.
  var scope: QueryScope?
  var steps: [PropertyKey] = []

  func appending<Root>(_ keyPath: PartialKeyPath<Root>) -> PropertyPath {
    PropertyPath(scope: scope, steps: steps + [PropertyKey(keyPath)])
  }
}
