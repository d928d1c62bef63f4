import Keepsake
import KeepsakeTesting
import Testing

/// A line of objects, each the only child of the one before, for queries that go as deep as they may.
enum Lineage {
  struct Node: Entity {
    var n = 0
    var isOn = true
    var numbers = [1]
    var parent: ObjectID<Node>?
    var children = ToMany<Node>()

    static var rules: [Rule<Self>] { [.relationship(\.children, inverse: \.parent), .index(\.n)] }
  }

  /// The nodes are numbered from 0 up to this.
  static let length = 102

  /// Runs `check` on a saved line, and then beneath unsaved changes in each of several contexts.
  static func inEveryState(
    on store: TestStore, _ check: @Sendable (ObjectGraph) throws -> Void
  ) async throws {
    let container = try await PersistentContainer.forTesting(Node.self, store: store)
    try await container.transaction { graph in
      var parent: ObjectID<Node>?
      for n in 0..<length { parent = graph.insert(Node(n: n, parent: parent)).objectID }
    }
    var context = container.newBackgroundContext()
    try await context.perform(check)
    for n in 0..<4 {
      context = context.newChildContext()
      try await context.perform { try $0.first(Node.filter { $0.n == n })?.numbers = [1, 1] }
    }
    try await context.perform(check)
    await container.close()
  }
}

extension ObjectGraph {
  /// Whether the first node of a line, the only one that is tried, passes a query.
  func firstNodePasses(_ query: Query<Lineage.Node>) throws -> Bool {
    let first = query.filter { $0.n == 0 }
    let found = try fetch(first).count
    #expect(try count(first) == found)
    return found == 1
  }
}
