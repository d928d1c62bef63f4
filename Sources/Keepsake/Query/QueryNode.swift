/// A query expression as it was written, before it is checked against a model.
package struct QueryNode: Sendable {
  package indirect enum Kind: Sendable {
    case constant(StoredValue)
    case loose(LooseValue)
    case path(PropertyPath)
    case count(PropertyPath, QueryScope, QueryNode)
    case exists(PropertyPath, QueryScope, QueryNode)
    /// Holds if the object that has the to-many relationship is there.
    case ownerExists(PropertyPath)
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
    case .constant, .loose, .path, .ownerExists, .deferred: break
    case .tooDeep: below = QueryError.nestingLimit
    case .count(_, _, let node), .exists(_, _, let node), .not(let node), .isIn(let node, _),
      .isAmong(let node, _), .test(let node, _):
      add(node)
    case .all(let nodes), .any(let nodes): for node in nodes { add(node) }
    case .compare(let a, _, let b), .match(let a, _, _, let b), .testPair(let a, _, let b):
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

  /// Joins conditions with "and". Chains are kept flat, so that they do not count as nesting.
  package static func all(_ nodes: [QueryNode]) -> QueryNode {
    QueryNode(.all(nodes.flatMap { if case .all(let parts) = $0.kind { parts } else { [$0] } }))
  }

  package static func any(_ nodes: [QueryNode]) -> QueryNode {
    QueryNode(.any(nodes.flatMap { if case .any(let parts) = $0.kind { parts } else { [$0] } }))
  }

  package var negated: QueryNode { QueryNode(.not(self)) }
}

/// Stands for the member under test in one closure over a to-many relationship.
package final class QueryScope: Sendable {
  package init() {}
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
