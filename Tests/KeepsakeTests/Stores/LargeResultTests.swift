import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Long results, and writes so large that SQLite rebuilds the indexes.
@Suite struct LargeResultTests {
  private struct Sample: Entity, Equatable {
    var number = 0
    var text: String?
    var data = Data()

    static var rules: [Rule<Self>] { [.index(\.number)] }

    static func make(_ number: Int) -> Sample {
      Sample(
        number: number, text: [nil, "", "e\u{301}\(number)", "plain text \(number)"][number % 4],
        data: Data(repeating: UInt8(number % 251), count: number % 997 == 0 ? 100_000 : number % 3))
    }
  }

  private static let stores: [TestStore] = [.sqlite, .inMemory]
  private static let count = 6_000

  private func stack(_ store: TestStore, count: Int = count) async throws -> PersistentContainer {
    let container = try await PersistentContainer.forTesting(Sample.self, store: store)
    try await container.transaction { graph in
      for number in 0..<count { graph.insert(Sample.make(number)) }
    }
    return container
  }

  @Test(arguments: stores)
  func everyValueOfALongResultReadsBack(store: TestStore) async throws {
    let context = try await stack(store).newBackgroundContext()
    for limit in [2_047, 2_048, 2_049, 2_867, Self.count + 1] {
      let found = try await context.fetch(Sample.all.limit(limit)).map(\.wrappedValue)
      let expected = (0..<min(limit, Self.count)).map(Sample.make)
      #expect(found == expected)
      #expect(found.map(\.text?.utf8.count) == expected.map(\.text?.utf8.count))
    }
  }

  @Test(arguments: stores)
  func aLongResultKeepsItsOrderAndItsInstances(store: TestStore) async throws {
    let container = try await stack(store)
    try await container.transaction { graph in
      try graph.update(Sample.all) { $0.number = $0.number * 7 % 500 }
    }
    let queries = [
      Sample.all, Sample.all.sorted(by: \.number),
      Sample.filter { $0.number >= 20 }.sorted(by: \.number, .descending),
    ]
    @Sendable func check(_ graph: ObjectGraph) throws {
      let held = try graph.fetch(Sample.filter { $0.number == 499 })
      for query in queries {
        // With so low a limit, one thread reads it all.
        let expected = try graph.snapshots(query.limit(Self.count))
        #expect(try graph.snapshots(query) == expected)
        let objects = try graph.fetch(query)
        #expect(objects.map(\.snapshot) == expected)
        #expect(Set(objects).isSuperset(of: held))
      }
    }
    try await container.newBackgroundContext().perform(check)
    try await container.mainContext.perform(check)
  }

  @Test(arguments: stores)
  func aLongWindowEndsWhereItShould(store: TestStore) async throws {
    struct Mark: Entity {
      var group: Int?

      static var rules: [Rule<Self>] { [.index(\.group)] }
    }
    let container = try await PersistentContainer.forTesting(Mark.self, store: store)
    try await container.transaction { graph in
      for number in 0..<10_000 { graph.insert(Mark(group: number % 9 == 0 ? nil : number % 5)) }
    }
    let context = container.newBackgroundContext()
    for query in [
      Mark.all, Mark.all.sorted(by: \.group), Mark.all.sorted(by: \.group, .descending),
    ] {
      let all = try await context.fetch(query.objectIDs)
      for (offset, limit) in [(0, 8_200), (1_300, 8_200), (1_800, 8_200), (3_000, Int.max)] {
        let found = try await context.fetch(query.offset(offset).limit(limit)).map { $0.objectID }
        #expect(found == Array(all.dropFirst(offset).prefix(limit)))
      }
    }
  }

  @Test(arguments: [true, false]) func aLongResultComesFromOneStateThoughAnotherProgramWrites(
    readsFirst: Bool
  ) async throws {
    let container = try await stack(.sqlite)
    let url = try #require(container.coordinator.storeDescription.url)
    let numbers = try await container.newBackgroundContext().perform { graph in
      if readsFirst { _ = try graph.count(Sample.all) }
      try OtherProgram(url, runs: "UPDATE Sample SET number = -1")
      return try graph.snapshots(Sample.all).map(\.number)
    }
    #expect(numbers == (0..<Self.count).map { readsFirst ? $0 : -1 })
  }

  @TaskLocal private static var key = 0

  @Test(arguments: stores)
  func everyDecoderSeesTheCallersTaskLocalValues(store: TestStore) async throws {
    struct Secret: AttributeValue {
      var plain = 1

      init() {}
      init(from decoder: any Decoder) throws {
        plain = try Int(from: decoder) ^ LargeResultTests.key
      }
      func encode(to encoder: any Encoder) throws {
        try (plain ^ LargeResultTests.key).encode(to: encoder)
      }
    }
    struct Vault: Entity { var secret = Secret() }
    let context = try await PersistentContainer.forTesting(Vault.self, store: store)
      .newBackgroundContext()
    try await Self.$key.withValue(0x55) {
      try await context.insert(contentsOf: Array(repeating: Vault(), count: Self.count))
      try await context.save()
      #expect(try await context.fetch(Vault.all).count { $0.secret.plain == 1 } == Self.count)
    }
  }

  @Test func aStackThatIsDroppedAfterALargeSaveHasLetGoOfItsStore() async throws {
    let store = try TestStore.sqlite.makeDescription()
    func save() async throws {
      try await PersistentContainer.open(model: ObjectModel(Sample.self), store: store).transaction
      { $0.insert(Sample(data: Data(count: 5 << 20))) }
    }
    try await save()
    try await PersistentContainer.destroy(store)
    #expect(!FileManager.default.fileExists(atPath: try #require(store.url).path))
  }

  @Test func anUnreadableValueNearTheEndIsReported() async throws {
    struct Flag: Entity { var isSet = false }
    let container = try await PersistentContainer.forTesting(Flag.self, store: .sqlite)
    let ids = try await container.transaction { graph in
      (0..<Self.count).map { _ in graph.insert(Flag()).objectID }
    }
    let (url, id) = (
      try #require(container.coordinator.storeDescription.url), ids[Self.count - 700]
    )
    try OtherProgram(url, runs: "UPDATE Flag SET isSet = 2 WHERE _id = \(id)")
    let error = await #expect(throws: ObjectError.self) {
      try await container.mainContext.fetch(Flag.all)
    }
    #expect(error?.object == AnyObjectID(id))
    #expect(error?.reason == .unreadable(property: "isSet"))
  }

  @Test(arguments: stores)
  func aLoopOverALongResultMayRunOtherQueries(store: TestStore) async throws {
    let numbers = try await stack(store).newBackgroundContext().perform { graph in
      var numbers: [Int] = []
      try graph.forEachBatch(of: Sample.all, size: 1_500) { batch in
        numbers += batch.map(\.number)
        let rest = try graph.snapshots(Sample.filter { $0.number >= batch[0].number })
        #expect(rest.map(\.number) == Array(batch[0].number..<Self.count))
      }
      return numbers
    }
    #expect(numbers == Array(0..<Self.count))
  }

  @Test(arguments: stores)
  func aLongResultThatIsLeftEarlyDoesNotDisturbLaterReads(store: TestStore) async throws {
    struct Enough: Error {}
    let counts = try await stack(store).newBackgroundContext().perform { graph in
      #expect(throws: Enough.self) {
        try graph.forEachBatch(of: Sample.all, size: 3_000) { _ in throw Enough() }
      }
      return [try graph.snapshots(Sample.all).count, try graph.count(Sample.all)]
    }
    #expect(counts == [Self.count, Self.count])
  }

  @Test(arguments: stores)
  func cancellingEndsALongResult(store: TestStore) async throws {
    let context = try await stack(store).newBackgroundContext()
    let task = Task {
      try await context.perform { graph in
        try graph.forEachBatch(of: Sample.all, size: 2_500) { _ in
          // unsafe: the task is not kept beyond the closure.
          withUnsafeCurrentTask { $0?.cancel() }
        }
      }
    }
    await #expect(throws: CancellationError.self) { try await task.value }
    #expect(try await context.count(Sample.all) == Self.count)
  }

  @Test(arguments: [0, 1])
  func deletingAllButAFewLeavesThose(spared: Int) async throws {
    let container = try await stack(.sqlite, count: 1_200)
    try await container.delete(Sample.filter { $0.number >= spared })
    #expect(try await container.mainContext.fetch(Sample.all).map(\.number) == Array(0..<spared))
    #expect(try await container.checkIntegrity().isClean)
  }

  @Test func indexesAreWholeAfterLargeWrites() async throws {
    let container = try await stack(.sqlite, count: 10_500)
    func check(_ number: Int, isHeldBy count: Int) async throws {
      let query = Sample.filter { $0.number == number }
      #expect(try await container.mainContext.count(query) == count)
      #expect(try await container.queryPlan(for: query).contains("INDEX"))
    }
    try await check(7, isHeldBy: 1)
    try await container.update(Sample.filter { $0.number >= 100 }, .set(\.number, to: 7))
    try await check(7, isHeldBy: 10_401)
    try await container.delete(Sample.filter { $0.number == 7 })
    try await check(7, isHeldBy: 0)
    try await check(8, isHeldBy: 1)
    #expect(try await container.checkIntegrity().isClean)
  }
}
