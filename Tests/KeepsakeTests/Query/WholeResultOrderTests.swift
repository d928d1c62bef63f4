import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A result with no limit is sorted as structs, and must come as the store would have sorted it.
@Suite struct WholeResultOrderTests {
  /// Several stored values read as the same case.
  private enum Size: Int, AttributeValue {
    case small, large

    init(rawValue: Int) { self = rawValue == 0 ? .small : .large }
  }

  private struct Sample: Entity {
    var whole: Int?
    var real = 0.0
    var text: String?
    var address = ""
    var price: Decimal = 0
    var key = UUID()
    var size = Size.small

    static var rules: [Rule<Self>] { [.index(\.whole)] }
  }

  private static func sample(_ random: inout SeededGenerator) -> Sample {
    func pick<Value>(_ values: Value...) -> Value {
      values[Int.random(in: values.indices, using: &random)]
    }
    func text() -> String {
      (0..<pick(0, 1, 2, 9)).map { _ in
        pick("a", "a", "B", "\0", "e\u{301}", "\u{E9}", "10", "9", "fifteen letters")
      }.joined()
    }
    return Sample(
      whole: pick(nil, .min, -1, 0, 1, 2, .max),
      real: pick(-.infinity, -1.5, -.leastNonzeroMagnitude, -0.0, 0, 1e-300, 2, .infinity),
      text: pick(nil, text(), text()), address: "https://example.com/" + text(),
      price: pick(-10, -9, 0, 9, 10) / pick(1, 4),
      key: UUID(
        uuid: (pick(0, 255), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, pick(0, 1), pick(0, 128))))
  }

  @Test(arguments: TestStore.all, SeededGenerator.seeds(2))
  func itAgreesWithSQLite(store: TestStore, seed: Int) async throws {
    var random = SeededGenerator(seed: seed)
    let samples = (0..<100).map { _ in Self.sample(&random) }
    func open(_ store: TestStore) async throws -> ObjectContext {
      let container = try await PersistentContainer.forTesting(Sample.self, store: store)
      try await container.transaction { graph in
        for (place, sample) in samples.enumerated() {
          try graph.object(with: AnyObjectID(graph.insert(sample).objectID))?.set(
            "size", to: StoredValue.integer(Int64(place % 3)))
        }
      }
      return container.newBackgroundContext()
    }
    let (context, reference) = try await (open(store), open(.sqliteInMemory))
    let keys: [PartialKeyPath<Sample>] = [
      \.whole, \.real, \.text, \.address, \.price, \.key, \.size,
    ]
    for turn in 0..<40 {
      var query = [
        Sample.all, Sample.filter { $0.whole >= 0 }, Sample.filter { $0.whole.isIn([2, -1, 0]) },
      ][turn % 3]
      for key in keys.shuffled(using: &random).prefix(turn % 4) {
        query = query.sorted(
          by: key, Bool.random(using: &random) ? .ascending : .descending,
          natural: (key == \.text || key == \.address) && Bool.random(using: &random))
      }
      let expected = try await reference.fetch(query.limit(samples.count).objectIDs)
      #expect(try await context.fetch(query).map(\.objectID) == expected)
      #expect(try await context.fetch(query.objectIDs) == expected)
      let objects = try await context.perform { [query] graph in
        try graph.fetch(query).map(\.objectID)
      }
      #expect(objects == expected)
    }
  }
}
