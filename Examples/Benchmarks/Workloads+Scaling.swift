import Keepsake
import KeepsakeTesting

private struct Ticket: Entity {
  var number = 0

  static var rules: [Rule<Self>] { [.index(\.number)] }
}

private struct Line: Entity {
  var tickets = ToMany<Ticket>()

  static var rules: [Rule<Self>] { [.relationship(\.tickets, ordered: true)] }
}

/// A stack that holds some tickets, for one run of a job.
private struct Desk {
  let container: PersistentContainer
  let spy = StackSpy()
  let ids: [ObjectID<Ticket>]

  init(tickets count: Int, store: TestStore, isWatched: Bool) async throws {
    container = try await .forTesting(
      Ticket.self, Line.self, store: store, spy: isWatched ? spy : nil)
    ids = try await container.transaction { graph in
      (0..<count).map { graph.insert(Ticket(number: $0)).objectID }
    }
  }
}

extension Workload {
  /// Jobs that could easily take quadratic time, each at four times a size against four runs at that
  /// size. A ratio near 1 is linear growth, and one near 4 quadratic.
  static func scaling(store: TestStore) -> [Workload] {
    func job(
      _ name: String, size: Int, isWatched: Bool = false,
      _ run: @escaping @Sendable (Desk, Trial) async throws -> Int
    ) -> Workload {
      func side(runs: Int) -> Side {
        { trial in
          var done = 0
          for _ in 0..<runs {
            let desk = try await Desk(tickets: 4 * size / runs, store: store, isWatched: isWatched)
            done += try await run(desk, trial)
            await desk.container.close()
          }
          return done
        }
      }
      return Workload(
        name: "\(name): \(4 * size) against four times \(size)", required: 2.25, goal: 1.25,
        reference: side(runs: 4), keepsake: side(runs: 1))
    }
    return [
      job("Delete the first until none is left", size: 800, drain),
      job("Edit in a child and its parent by turns", size: 500, editByTurns),
      job("Insert in the middle of an ordered to-many", size: 500, insertInMiddle),
      job("Start and end live queries", size: 2_500, startAndEndLiveQueries),
      job("Queue and cancel writes", size: 2_500, isWatched: true, queueAndCancelWrites),
    ]
  }

  private static func drain(_ desk: Desk, _ trial: Trial) async throws -> Int {
    try await trial.measure {
      try await desk.container.newBackgroundContext().perform { graph in
        var deleted = 0
        while let next = try graph.first(Ticket.all.sorted(by: \.number)) {
          try graph.delete(next)
          deleted += 1
        }
        return deleted
      }
    }
  }

  private static func editByTurns(_ desk: Desk, _ trial: Trial) async throws -> Int {
    let parent = desk.container.newBackgroundContext()
    let child = parent.newChildContext()
    try await trial.measure {
      for id in desk.ids {
        try await parent.insert(Line())
        try await child.update(id) { $0.number = -1 }
      }
    }
    return try await child.count(Ticket.filter { $0.number == -1 })
  }

  private static func insertInMiddle(_ desk: Desk, _ trial: Trial) async throws -> Int {
    try await trial.measure {
      try await desk.container.transaction { graph in
        let line = graph.insert(Line())
        for (length, id) in desk.ids.enumerated() {
          try line.tickets.insert(graph.existingObject(with: id), at: length / 2)
        }
        return try line.tickets.count
      }
    }
  }

  private static func startAndEndLiveQueries(_ desk: Desk, _ trial: Trial) async throws -> Int {
    let context = desk.container.newBackgroundContext()
    return try await trial.measure {
      let (deliveries, deliver) = AsyncThrowingStream<Void, any Error>.makeStream()
      let loops = desk.ids.map { id in
        Task {
          do {
            for try await _ in context.observe(id) { deliver.yield() }
          } catch {
            deliver.finish(throwing: error)
          }
        }
      }
      for try await _ in deliveries.prefix(loops.count) {}
      for loop in loops { loop.cancel() }
      for loop in loops { await loop.value }
      return loops.count
    }
  }

  private static func queueAndCancelWrites(_ desk: Desk, _ trial: Trial) async throws -> Int {
    let container = desk.container
    let pause = desk.spy.pauseNextSave(at: .beforeCommit)
    let holder = Task { try await container.transaction { $0.insert(Line()) } }
    try await pause.waitUntilReached()
    // A measurement ends when the process is quiet, and by then every write has joined the queue.
    let writes = try await trial.measure {
      desk.ids.map { id in Task { try await container.transaction { try $0.delete(id) } } }
    }
    try await trial.measure {
      for write in writes { write.cancel() }
      for write in writes { _ = await write.result }
    }
    pause.release()
    _ = try await holder.value
    return try await container.newBackgroundContext().count(Ticket.all)
  }
}
