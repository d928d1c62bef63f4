import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct GroupTests {
  typealias Message = Inbox.Message

  @Test(arguments: TestStore.all)
  func messagesAreGroupedByMonth(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let calendar = Inbox.utc
      let months = Message.all.grouped(by: { $0.date.start(of: .month, in: calendar) })
      let expected: [Date?: Int] = [Inbox.day(1, 1): 3, Inbox.day(2, 1): 1, Inbox.day(3, 1): 1]
      #expect(try graph.fetch(months.count) == expected)
    }
  }

  @Test(arguments: TestStore.all)
  func severalKeysAndAggregatesComeInOrderOfKey(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let groups = Message.all.grouped(by: \.isRead, \.sender)
      let rows = try graph.fetch(groups.select { ($0.count, $0.sum(of: \.size)) })
      #expect(rows.map(\.key.0) == [false, false, false, true, true])
      #expect(rows.map(\.key.1) == [nil, "Ann", "Bo", nil, "Ann"])
      #expect(rows.map(\.values.1) == [100, 200, 400, 0, 600])
    }
  }

  @Test(arguments: TestStore.all)
  func groupsAreFilteredThenSortedThenLimited(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let groups = Message.all.grouped(by: \.sender)
      let largest = groups.sorted(by: { $0.sum(of: \.size) }, .descending)
      #expect(try graph.fetch(largest.keys) == ["Ann", "Bo", nil])
      #expect(try graph.fetch(largest.limit(2).filter { $0.count > 1 }.keys) == ["Ann", nil])
      #expect(try graph.fetch(groups.sortedByKey(.descending).offset(1).keys) == ["Ann", nil])
      #expect(try graph.fetch(groups.filter { $0.allSatisfy { !$0.isRead } }.keys) == ["Bo"])
      #expect(try graph.fetch(groups.limit(0).keys).isEmpty)
    }
  }

  @Test func aNamedFunctionCanStandForAClosure() async throws {
    try await Inbox.check(on: .inMemory) { graph, _ throws in
      func size(_ message: QueryPath<Message>) -> QueryValue<Int> { message.size }
      func total(_ messages: QueryMembers<Message>) -> QueryValue<Int> { messages.sum(of: size) }
      let first = Message.all.limit(2)
      #expect(try graph.fetch(first.select(values: size)) == [600, 400])
      #expect(try graph.fetch(first.annotated(with: size)).map(\.values) == [600, 400])
      #expect(try graph.fetch(first.aggregates(total)) == 1_000)
      #expect(
        try graph.fetch(first.grouped(by: \.isRead).select(total)).map(\.values) == [400, 600])
    }
  }

  @Test(arguments: TestStore.all)
  func aggregatesOfNoObjectsAreZeroOrNil(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let none = Message.filter { $0.size < 0 }
      let (count, sum, latest) = try graph.fetch(
        none.aggregates { ($0.count, $0.sum(of: \.size), $0.maximum(of: \.date)) })
      #expect(count == 0 && sum == 0 && latest == nil)
      #expect(try graph.fetch(none.grouped(by: \.sender).count).isEmpty)
    }
  }
}
