import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct MemberAggregateTests {
  typealias Thread = Inbox.Thread

  @Test(arguments: TestStore.all)
  func threadsAreSortedAndFilteredByTheirMessages(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let latest = Thread.all.sorted(by: { $0.messages.maximum(of: \.date) }, .descending)
      let large = Thread.filter { $0.messages.sum(of: \.size) > 900 }
      let unread = Thread.filter { $0.messages.filter { !$0.isRead }.count == 2 }
      #expect(try graph.threadTitles(latest) == "YXZ")
      #expect(try graph.threadTitles(large) == "X")
      #expect(try graph.threadTitles(unread) == "Y")
    }
  }

  @Test(arguments: TestStore.all)
  func noMembersSumToZeroAndNoOwnerToNil(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let sums = Thread.all.select { $0.messages.sum(of: \.size) }
      let means = Thread.all.select { $0.messages.average(of: \.size) }
      let far = Inbox.Message.all.select { $0.thread.messages.sum(of: \.size) }
      #expect(try graph.fetch(sums) == [1_000, 300, 0])
      #expect(try graph.fetch(means) == [500, 150, nil])
      #expect(try graph.fetch(far) == [1_000, 1_000, 300, 300, nil])
    }
  }

  @Test(arguments: TestStore.all)
  func anAggregateMayReadOnlyTheOuterObject(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let doubled = Inbox.Message.all.select { outer in
        outer.thread.messages.sum { _ in outer.size }
      }
      #expect(try graph.fetch(doubled) == [1_200, 800, 200, 400, nil])
    }
  }

  @Test(arguments: TestStore.all)
  func anAnnotatedRowFollowsItsMembers(store: TestStore) async throws {
    let container = try await Inbox.open(store.makeDescription())
    let context = container.newBackgroundContext()
    let query = Thread.all.annotated { $0.messages.filter { !$0.isRead }.count }
    var live = context.observe(query).makeAsyncIterator()
    let first = try await live.nextValue()
    #expect(first.map(\.title) == ["X", "Y", "Z"])
    #expect(first.map(\.values) == [1, 2, 0])

    try await context.update(Inbox.Message.filter { $0.name == "c" }, .set(\.isRead, to: true))
    let second = try await live.nextValue()
    #expect(second.map(\.id) == first.map(\.id))
    #expect(zip(first, second).map { $0 == $1 } == [true, false, true])

    try await container.update(Inbox.Message.all, .set(\.body, to: "unseen"))
    #expect(try await live.availableValue() == nil)
    try await container.delete(Inbox.Message.filter { $0.name == "b" })
    #expect(try await live.nextValue().map(\.values) == [0, 1, 0])
  }
}
