import Keepsake
import KeepsakeTesting
import Testing

@Suite struct NestedMemberTests {
  private typealias Node = Lineage.Node

  /// Members whose own members are tested are fetched 64 at a time.
  @Test(arguments: TestStore.all, [63, 64, 65, 200])
  func everyMemberIsTestedOnceHoweverManyThereAre(store: TestStore, count: Int) async throws {
    try await store.inEveryState(Node.self) { graph in
      let root = graph.insert(Node(n: -1)).objectID
      for n in 0..<count {
        graph.insert(Node(n: n, parent: graph.insert(Node(parent: root)).objectID))
      }
    } check: { context, _ throws in
      let all = Node.filter { $0.children.count { $0.children.contains { $0.n >= 0 } } == count }
      let last = Node.filter { $0.children.contains { $0.children.contains { $0.n == count - 1 } } }
      for query in [all, last] { #expect(try await context.fetch(query).map(\.n) == [-1]) }
    }
  }
}
