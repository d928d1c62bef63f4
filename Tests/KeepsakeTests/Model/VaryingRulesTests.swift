import Keepsake
import KeepsakeTesting
import Testing

/// Models are remembered, yet each must follow what its types say when it is made.
@Suite struct VaryingRulesTests {
  @TaskLocal private static var limit = 1

  private struct Gauge: Entity {
    var level = 0
    var name = ""

    static var entityName: String { limit == 4 ? "Meter" : "Gauge" }
    static var rules: [Rule<Self>] {
      [.index(limit == 3 ? \.name : \.level), .check("too high") { [limit] in $0.level <= limit }]
    }
  }

  private func model(_ limit: Int) throws -> ObjectModel {
    try Self.$limit.withValue(limit) { try ObjectModel(Gauge.self) }
  }

  @Test func namesAndRulesAreReadEachTime() throws {
    let entities = try [1, 3, 4].flatMap { try model($0).entities }
    #expect(entities.map(\.name) == ["Gauge", "Gauge", "Meter"])
    #expect(entities.map(\.indexes) == [[["level"]], [["name"]], [["level"]]])
  }

  @Test func eachModelKeepsItsOwnClosures() async throws {
    let (strict, lax) = try (model(1), model(2))
    try await PersistentContainer.forTesting(lax).transaction { $0.insert(Gauge(level: 2)) }
    await #expect(throws: ObjectValidationError.self) {
      try await PersistentContainer.forTesting(strict).transaction { $0.insert(Gauge(level: 2)) }
    }
  }
}
