import Keepsake
import KeepsakeTesting
import Testing

/// SQLite is given many IDs with each statement, as a range or as a padded list.
@Suite struct BulkDeletionTests {
  private struct Ticket: Entity { var number = 0 }

  @Test(arguments: [1, 2, 3, 255, 256, 257, 600], [1, 3])
  func onlyTheChosenRowsGo(count: Int, step: Int) async throws {
    let container = try await PersistentContainer.forTesting(Ticket.self, store: .sqliteInMemory)
    let all = 0..<count * step + 2
    let chosen = Set(stride(from: 1, through: count * step, by: step))
    try await container.transaction { graph in
      for number in all { graph.insert(Ticket(number: number)) }
    }
    try await container.transaction { graph in
      try graph.delete(graph.fetch(Ticket.all).filter { chosen.contains($0.number) })
    }
    let left = try await container.newBackgroundContext().fetch(Ticket.all).map(\.number)
    #expect(left == all.filter { !chosen.contains($0) })
  }
}
