import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// What people write out of habit means what it does in Swift.
@Suite struct SlipTests {
  @Test(arguments: TestStore.all)
  func coalescingUsesItsRightSide(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, threads throws in
      let cutoff = Inbox.day(2, 1)
      let none: String? = nil
      let some: String? = "Bo"
      #expect(try graph.messageNames { ($0.sent ?? $0.date) > cutoff } == "b")
      #expect(try graph.messageNames { ($0.sender ?? "Bo") == "Bo" } == "bce")
      #expect(try graph.messageNames { (none ?? $0.sender) == "Bo" } == "b")
      #expect(try graph.messageNames { (some ?? $0.sender) == "Bo" } == "abcde")
      #expect(try graph.messageNames { ($0.thread ?? threads[0]) == threads[0] } == "abe")
    }
  }

  @Test(arguments: TestStore.all)
  func coalescingObjectsGivesAnObject(store: TestStore) async throws {
    try await Catalog.check(on: store) { graph throws in
      let makers = try graph.fetch(Catalog.Maker.all.objectIDs)
      let all = Catalog.Maker.all
      let products = Catalog.Product.all
      #expect(try graph.fetch(all.select { ($0.owner ?? $0).name }) == ["X", "X", "Z"])
      #expect(try graph.fetch(all.select { ($0.owner ?? $0).products.count }) == [1, 1, 0])
      // X is there and has no owner, which is no reason to go on to the right side.
      #expect(try graph.fetch(all.select { ($0.owner ?? $0).owner.name }) == [nil, nil, nil])
      let ids = try graph.fetch(products.distinct { $0.maker.owner ?? $0.maker })
      #expect(ids == [nil, makers[0]])
      try graph.expectProducts("abc") { ($0.maker.owner ?? $0.maker) == makers[0] }
      try graph.expectProducts("abc") { ($0.maker.owner ?? $0.maker).isLocal }
      try graph.expectMakers("XY") {
        ($0.owner.owner ?? $0.owner ?? $0).products.contains { $0.isSold }
      }
    }
  }

  @Test(arguments: TestStore.all)
  func aCollectionCanBeAskedForAValue(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, threads throws in
      let ids = Set(threads.dropFirst())
      let sizes = [100, 400]
      #expect(try graph.messageNames { ids.contains($0.thread) } == "cd")
      #expect(try graph.messageNames { !threads.contains($0.thread) } == "e")
      #expect(try graph.messageNames { sizes.contains($0.size) } == "bc")
      #expect(try graph.messageNames { "Ann and Bob".contains($0.sender) } == "abd")
    }
  }

  @Test(arguments: TestStore.all)
  func optionalConstantsStandForWhatTheyHold(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, threads throws in
      let senders: Set<String?> = ["Bo", nil]
      let ids: [ObjectID<Inbox.Thread>?] = [threads[1], nil]
      let choices: [Int: String?] = [1: "Ann"]
      #expect(try graph.messageNames { senders.contains($0.sender) } == "bce")
      #expect(try graph.messageNames { $0.sender.isIn(senders) } == "bce")
      #expect(try graph.messageNames { ids.contains($0.thread) } == "cde")
      #expect(try graph.messageNames { $0.sender == choices[1] } == "ad")
      #expect(try graph.messageNames { (ids[1] ?? $0.thread) == threads[1] } == "cd")
    }
  }

  @Test(arguments: TestStore.all)
  func aRangeCanBeAskedForAValue(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let january = DateInterval(start: Inbox.day(1, 1), end: Inbox.day(1, 31))
      #expect(try graph.messageNames { (100..<400).contains($0.size) } == "cd")
      #expect(try graph.messageNames { (100...Int.max).contains($0.size) } == "abcd")
      #expect(try graph.messageNames { (400...).contains($0.size) } == "ab")
      #expect(try graph.messageNames { (..<100).contains($0.size) } == "e")
      #expect(try graph.messageNames { (...100).contains($0.size) } == "ce")
      #expect(try graph.messageNames { 100...200 ~= $0.size } == "cd")
      #expect(try graph.messageNames { january.contains($0.date) } == "ace")
    }
  }

  @Test(arguments: TestStore.all)
  func aPlainBoolMayStandOnEitherSide(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      for flag in [false, true] {
        #expect(try graph.messageNames { $0.isRead && flag } == (flag ? "ae" : ""))
        #expect(try graph.messageNames { $0.isRead || flag } == (flag ? "abcde" : "ae"))
        #expect(try graph.messageNames { flag && $0.isRead } == (flag ? "ae" : ""))
      }
    }
  }

  @Test func aPlainValueOnTheLeftGuardsTheRight() {
    let search: String? = nil
    func unreached<Value>(_ value: QueryValue<Value>) -> QueryValue<Value> {
      Issue.record("The right side was worked out.")
      return value
    }
    _ = Inbox.Message.filter { search == nil || unreached($0.isRead) }
    _ = Inbox.Message.filter { search != nil && unreached($0.isRead) }
  }

  @Test(arguments: TestStore.all)
  func logicWithAPlainBoolIsNeverNil(store: TestStore) async throws {
    try await Catalog.check(on: store) { graph throws in
      let isOn = store.description != ""
      let rows = try graph.fetch(
        Catalog.Product.all.select { (isOn && $0.isNew, $0.isNew || !isOn) })
      #expect(rows.map(\.0) == [false, true, false, false])
      #expect(rows.map(\.1) == [false, true, false, false])
    }
  }

  @Test(arguments: TestStore.all)
  func anOptionSetIsTestedByItsBits(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      #expect(try graph.messageNames { $0.flags.contains(.starred) } == "ce")
      #expect(try graph.messageNames { $0.flags.contains(.junk) } == "b")
      #expect(try graph.messageNames { $0.flags.contains([.starred, .answered]) } == "e")
      #expect(try graph.messageNames { $0.flags.isDisjoint(with: [.junk, .answered]) } == "acd")
      #expect(try graph.messageNames { $0.flags.isEmpty } == "ad")
    }
  }
}
