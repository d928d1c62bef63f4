import Keepsake
import KeepsakeTesting
import Observation
import Testing

/// Reads that come between a change and the news of it.
@Suite struct LateNewsTests {
  typealias Cell = Office.Cell

  @MainActor final class Sighting { var cells: [Int]? }

  @MainActor @Test func aChildsSavedChangesDoNotHideItsParentsLaterOnes() async throws {
    let container = try await Office.open()
    let id = try await container.saveCell()
    let held = try container.mainGraph.existingObject(with: id)
    let (child, sighting) = (container.mainContext.newChildContext(), Sighting())
    try await child.update(id) { $0.a = 1 }
    // This runs once the parent has the changes, and before the child has heard so.
    withObservationTracking {
      _ = held.a
    } onChange: {
      MainActor.assumeIsolated {
        try? container.mainGraph.object(with: id)?.a = 2
        sighting.cells = LiveResults(Cell.all, in: child).snapshots.map(\.a)
      }
    }
    try await child.save()
    #expect(sighting.cells == [2])
    #expect(held.a == 2)
  }

  @Test(arguments: [true, false])
  func aCommitCountsThoughOnlyAnUnsavedEditPutsItsRowInReach(editsFirst: Bool) async throws {
    let container = try await Office.open()
    let (id, context) = (try await container.saveCell(), container.newBackgroundContext())
    if editsFirst { try await context.update(id) { $0.a = 5 } }
    var results = context.observe(Cell.filter { $0.a == 5 && $0.b > 0 }).makeAsyncIterator()
    #expect(try await results.nextValue().snapshots.isEmpty)
    if !editsFirst { try await context.update(id) { $0.a = 5 } }
    try await container.update(Cell.all, .set(\.b, to: 1))
    #expect(try await results.nextValue().snapshots.map(\.objectID) == [id])
  }

  @Test func aSlowConsumerSeesAnotherProgramsWriteBehindOurOwn() async throws {
    let container = try await Office.open(.sqlite)
    _ = try await container.saveCell()
    let query = container.newBackgroundContext().observe(Cell.all)
    var (slow, prompt) = (query.makeAsyncIterator(), query.makeAsyncIterator())
    _ = try await (slow.nextValue(), prompt.nextValue())
    try OtherProgram(
      #require(container.coordinator.storeDescription.url), runs: "UPDATE Cell SET a = 1")
    #expect(try await prompt.nextValue().snapshots.map(\.a) == [1])
    _ = try await container.saveCell(Cell(a: 2))
    #expect(try await slow.nextValue().snapshots.map(\.a) == [1, 2])
  }
}
