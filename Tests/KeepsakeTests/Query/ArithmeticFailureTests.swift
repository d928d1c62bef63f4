import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Where Swift would trap a query throws, but only if its answer depends on that object.
@Suite struct ArithmeticFailureTests {
  struct Entry: Entity {
    var rank = 0
    var n = 0
    var money: Decimal = 1
    var parent: ObjectID<Entry>?
    var parts = ToMany<Entry>()

    static var rules: [Rule<Self>] { [.index(\.rank), .relationship(\.parts, inverse: \.parent)] }
  }

  /// The one with a zero is second by ID, and last by rank.
  private static let entries = [
    Entry(rank: 2, n: 2), Entry(rank: 4, n: 0, money: 0), Entry(rank: 1, n: 5),
    Entry(rank: 3, n: .max),
  ]

  private func check(on store: TestStore, _ check: @Sendable (ObjectGraph) throws -> Void)
    async throws
  {
    try await store.inEveryState(Self.entries) { try await $0.perform(check) }
  }

  private func expect<Result>(
    _ reason: QueryError.Reason, in property: String, from query: ValueQuery<Result>,
    _ graph: ObjectGraph, sourceLocation: SourceLocation = #_sourceLocation
  ) {
    let error = #expect(throws: QueryError.self, sourceLocation: sourceLocation) {
      try graph.fetch(query)
    }
    #expect(error?.reason == reason, sourceLocation: sourceLocation)
    #expect(error?.entity == "Entry" && error?.property == property, sourceLocation: sourceLocation)
  }

  @Test(arguments: TestStore.all)
  func theErrorNamesThePropertyWhereverItIsUsed(store: TestStore) async throws {
    typealias Value = @Sendable (QueryPath<Entry>) -> QueryValue<Int>
    let cases: [(QueryError.Reason, String, Value)] = [
      (.divisionByZero, "n", { 10 / $0.n }), (.divisionByZero, "n", { 10 % $0.n }),
      (.overflow, "n", { $0.n + 1 }), (.overflow, "n", { $0.n * 2 }),
      (.overflow, "n", { -2 - $0.n }),
      (.divisionByZero, "money", { (1 / $0.money).converted(to: Int.self) }),
    ]
    try await check(on: store) { graph in
      let all = Entry.all
      for (reason, name, value) in cases {
        expect(reason, in: name, from: all.filter { value($0) > 1 }.objectIDs, graph)
        expect(reason, in: name, from: all.filter { value($0) > 1 }.count, graph)
        expect(reason, in: name, from: all.sorted(by: value).limit(1).objectIDs, graph)
        expect(reason, in: name, from: all.select(values: value), graph)
        expect(reason, in: name, from: all.maximum(of: value), graph)
        expect(reason, in: name, from: all.distinct(value), graph)
      }
    }
  }

  @Test(arguments: TestStore.all)
  func aGuardWorksOnEitherSide(store: TestStore) async throws {
    try await check(on: store) { graph throws in
      let isSafe = QueryFilter<Entry> { $0.n != 0 }
      let isSmall = QueryFilter<Entry> { 10 / $0.n > 1 }
      let filters = [
        QueryFilter<Entry> { $0.n != 0 && 10 / $0.n > 1 }, isSmall && isSafe,
        !(!isSmall || !isSafe),
      ]
      for query in filters.map(Entry.filter) {
        #expect(try graph.fetch(query.select(\.n)) == [2, 5])
        #expect(try graph.count(query) == 2)
        #expect(try graph.fetch(query.sum { 10 / $0.n }) == 7)
      }
      let guarded = Entry.all.aggregates { $0.filter { $0.n != 0 }.sum { 10 / $0.n } }
      #expect(try graph.fetch(guarded) == 7)
      #expect(try graph.fetch(Entry.all.select { ($0.rank + 0) ?? 10 / $0.n }) == [2, 4, 1, 3])
    }
  }

  @Test(arguments: TestStore.all)
  func objectsOutsideTheWindowDoNotMatter(store: TestStore) async throws {
    try await check(on: store) { graph throws in
      let byRank = Entry.all.sorted(by: \.rank)
      let byMoney = Entry.all.sorted(by: \.money, .descending)
      let skipping = Entry.all.sorted(by: \.n).offset(1)
      #expect(try graph.fetch(byRank.limit(3).select { 10 / $0.n }) == [2, 5, 0])
      #expect(try graph.fetch(byMoney.limit(3).select { 10 / $0.n }) == [0, 2, 5])
      #expect(try graph.fetch(skipping.select { 10 / $0.n }) == [5, 2, 0])
      #expect(try graph.fetch(byRank.filter { 10 / $0.n > 1 }.limit(2).select(\.n)) == [5, 2])
      #expect(try graph.fetch(byMoney.filter { 10 / $0.n > 1 }.limit(2).select(\.n)) == [5, 2])
      #expect(try graph.count(byRank.filter { 10 / $0.n > 1 }.limit(2)) == 2)
      #expect(try graph.fetch(byRank.limit(3).sum { 10 / $0.n }) == 7)
    }
  }

  @Test(arguments: TestStore.all)
  func aSortKeyMattersOnlyWhereItDecides(store: TestStore) async throws {
    try await check(on: store) { graph throws in
      let first = Entry.all.sorted(by: \.rank).sorted { 10 / $0.n }.limit(1)
      let ids = try graph.fetch(Entry.all.objectIDs)
      let lone = Entry.filter { $0 == ids[1] }.sorted { 10 / $0.n }
      #expect(try graph.fetch(first.select(\.n)) == [5])
      #expect(try graph.fetch(lone.select(\.n)) == [0])
      let tied = Entry.all.sorted { $0.rank > 2 }.sorted { 10 / $0.n }
      #expect(try graph.fetch(tied.limit(2).select(\.n)) == [5, 2])
      expect(.divisionByZero, in: "n", from: tied.limit(3).objectIDs, graph)
    }
  }

  @Test(arguments: TestStore.all)
  func aFilterOnGroupsGuardsWhatIsSelected(store: TestStore) async throws {
    try await check(on: store) { graph throws in
      let groups = Entry.all.grouped(by: \.rank)
      let guarded = groups.filter { $0.sum(of: \.n) != 0 }.select { 10 / $0.sum(of: \.n) }
      #expect(try graph.fetch(guarded).map(\.values) == [2, 5, 0])
      expect(.divisionByZero, in: "n", from: groups.select { 10 / $0.sum(of: \.n) }, graph)
    }
  }

  @Test(arguments: TestStore.all, [false, true])
  func aStoredValueThatAChangeHidesDoesNotMatter(store: TestStore, deletes: Bool) async throws {
    let container = try await PersistentContainer.forTesting(Entry.self, store: store)
    try await container.transaction { graph in
      let whole = graph.insert(Entry(n: 10)).objectID
      for n in [2, 0, 5] { graph.insert(Entry(n: n, parent: whole)) }
    }
    try await container.newBackgroundContext().perform { graph throws in
      let sums = Entry.all.limit(1).select { $0.parts.sum { 10 / $0.n } }
      expect(.divisionByZero, in: "n", from: sums, graph)
      #expect(try graph.count(Entry.filter { $0.parts.contains { 10 / $0.n == 2 } }) == 1)

      let zero = Entry.filter { $0.n == 0 }
      _ = try deletes ? graph.delete(zero) : graph.update(zero, .set(\.n, to: 20))
      let small = Entry.filter { 10 / $0.n > 1 }
      #expect(try graph.fetch(small.select(\.n)) == [2, 5])
      #expect(try graph.count(small) == 2)
      #expect(try graph.fetch(Entry.all.sum { 10 / $0.n }) == 8)
      #expect(try graph.first(Entry.all.sorted(by: { 10 / $0.n }, .descending))?.n == 2)
      #expect(try graph.fetch(sums) == [7])
    }
  }

  @Test(arguments: TestStore.all)
  func aLiveQueryThrowsOnceAnObjectHasNoResult(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Entry.self, store: store)
    let context = container.newBackgroundContext()
    var live = context.observe(Entry.filter { 10 / $0.n > 1 }).makeAsyncIterator()
    #expect(try await live.nextValue().snapshots.isEmpty)
    _ = try await container.transaction { $0.insert(Entry()).objectID }
    let error = await #expect(throws: QueryError.self) { try await live.nextValue() }
    #expect(error?.reason == .divisionByZero)
  }
}
