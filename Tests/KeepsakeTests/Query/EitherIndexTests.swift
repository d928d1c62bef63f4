import Keepsake
import KeepsakeTesting
import Testing

/// An "or" whose sides each have an index is answered from those indexes.
@Suite struct EitherIndexTests {
  private struct Point: Entity {
    var x = 0
    var y = 0
    var z = 0

    static var rules: [Rule<Self>] { [.index(\.x), .unique(\.y)] }
  }

  private static let points = (0..<60).map { Point(x: $0 % 7, y: 59 - $0, z: $0) }
  private static let either = Point.filter { $0.x == 3 || $0.y < 12 }

  @Test(arguments: TestStore.all)
  func itScansNoTable(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Point.self, store: store)
    for query in [Self.either, Point.filter { $0.y == 3 || $0.y == 5 }.limit(1)] {
      let plan = try await container.queryPlan(for: query)
      #expect(plan.contains("SEARCH") && !plan.contains("SCAN"), "\(plan)")
    }
    #expect(
      try await container.queryPlan(for: Point.filter { $0.x == 3 || $0.z == 5 }).contains("SCAN"))
  }

  @Test(arguments: TestStore.all)
  func aLimitThatAnIndexCanFillInOrderSortsNothing(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Point.self, store: store)
    let plan = try await container.queryPlan(
      for: Point.filter { $0.x < 3 || $0.x > 4 }.sorted(by: \.y).limit(20))
    #expect(!plan.contains("SORT") && !plan.contains("B-TREE"), "\(plan)")
  }

  @Test(arguments: TestStore.all)
  func batchesFindAnObjectThatComesToMatchBeforeItsTurn(store: TestStore) async throws {
    let context = try await PersistentContainer.forTesting(Point.self, store: store)
      .newBackgroundContext()
    let late = try await context.insert(contentsOf: Self.points)[40].objectID
    var found: [ObjectID<Point>] = []
    for try await batch in context.batches(of: Self.either, size: 2) {
      found += batch.map(\.objectID)
      try await context.update(late) { $0.x = 3 }
    }
    #expect(found.contains(late))
  }

  @Test(arguments: TestStore.all, [false, true]) func eachObjectComesOnceAndInOrder(
    store: TestStore, saves: Bool
  ) async throws {
    let context = try await PersistentContainer.forTesting(Point.self, store: store)
      .newBackgroundContext()
    try await context.insert(contentsOf: Self.points)
    if saves { try await context.save() }
    let expected = Self.points.filter { $0.x == 3 || $0.y < 12 }.map(\.z)
    #expect(try await context.fetch(Self.either).map(\.z) == expected)
    #expect(try await context.count(Self.either) == expected.count)
    #expect(
      try await context.fetch(Self.either.sorted(by: \.y).limit(4)).map(\.z)
        == expected.suffix(4).reversed())
    let batches = try await context.batches(of: Self.either, size: 5).reduce([]) {
      $0 + $1.map(\.z)
    }
    #expect(batches == expected)
  }
}
