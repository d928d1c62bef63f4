import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct SaveReportTests {
  struct Gauge: Entity {
    var level = 9.5
    var label = ""

    static var rules: [Rule<Self>] { [.range(\.level, 0.5..<2), .length(\.label, 1...)] }
  }

  @Test func aFailureSaysWhatIsAllowed() async throws {
    let container = try await PersistentContainer.forTesting(Gauge.self)
    let error = try await #require(throws: ObjectValidationError.self) {
      try await container.transaction { $0.insert(Gauge()) }
    }
    #expect(error.failures.map(\.allowed) == ["at least 0.5 and less than 2.0", "at least 1"])
    #expect(error.description.contains("label is too short (allowed: at least 1)"))
  }

  struct Rack: Entity {
    var level = 1.0
    var label = "a"
    var bytes = Data([1])
    var slots = ToMany<Slot>()

    static var rules: [Rule<Self>] {
      [
        .range(\.level, 1..<2), .length(\.label, 1...1), .length(\.bytes, 1...1),
        .relationship(\.slots, inverse: \.rack), .count(\.slots, 1...1),
      ]
    }
  }

  struct Slot: Entity { var rack: ObjectID<Rack>? }

  @Test(arguments: TestStore.all, [0, 2])
  func aFailureSaysWhichBoundItBroke(store: TestStore, size: Int) async throws {
    let container = try await PersistentContainer.forTesting(Rack.self, Slot.self, store: store)
    let error = try await #require(throws: ObjectValidationError.self) {
      try await container.transaction { graph in
        let label = String(repeating: "a", count: size)
        let rack = graph.insert(Rack(level: Double(size), label: label, bytes: Data(count: size)))
        for _ in 0..<size { graph.insert(Slot(rack: rack.objectID)) }
      }
    }
    let bound: ObjectValidationError.Bound = size == 0 ? .lower : .upper
    #expect(error.failures.map(\.brokenBound) == [bound, bound, bound, bound])
    let words = size == 0 ? ["below", "too short", "too few"] : ["above", "too long", "too many"]
    for word in words { #expect(error.description.contains(word)) }
  }

  @Test func performingAndSavingCanReportResolvedConflicts() async throws {
    let container = try await Office.open()
    let context = container.newBackgroundContext(mergePolicy: .objectTrump)
    let stale = try await context.existingObject(with: container.saveCell())
    try await container.update(Office.Cell.all, .set(\.b, to: 1))
    let (cell, save) = try await context.performAndReportSave { try $0.update(stale) { $0.a = 2 } }
    #expect(cell.wrappedValue == Office.Cell(a: 2, b: 1))
    #expect(save.resolvedConflicts.map(\.theirProperties) == [["b"]])
  }
}
