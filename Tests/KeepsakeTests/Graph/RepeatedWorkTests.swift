import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// Loops that would take quadratic time give the right answers, and read each row only a few times.
@Suite struct RepeatedWorkTests {
  private struct Job: Entity {
    var rank: Int?
    var isDone = false
    var queue: ObjectID<Queue>?

    static var rules: [Rule<Self>] { [.index(\.rank)] }
  }

  private struct Queue: Entity {
    var jobs = ToMany<Job>()

    static var rules: [Rule<Self>] { [.relationship(\.jobs, inverse: \.queue, ordered: true)] }
  }

  private static let count = 300

  private func stack(_ store: TestStore, spy: StackSpy? = nil) async throws -> PersistentContainer {
    let container = try await PersistentContainer.forTesting(
      Job.self, Queue.self, store: store, spy: spy)
    try await container.transaction { graph in
      for number in 0..<Self.count {
        graph.insert(Job(rank: number % 5 == 0 ? nil : number * 7 % 9))
      }
    }
    return container
  }

  @Test(arguments: [TestStore.inMemory, .sqliteInMemory], [SortDirection.ascending, .descending])
  func takingAJobAgainAndAgainFollowsTheOrder(store: TestStore, direction: SortDirection)
    async throws
  {
    let context = try await stack(store).newBackgroundContext()
    let open = Job.filter { !$0.isDone }
    for query in [
      open, open.sorted(by: \.rank, direction),
      open.sorted(by: \.isDone).sorted(by: \.rank, direction),
    ] {
      let expected = try await context.fetch(query.objectIDs)
      for skipped in [0, 2] {
        let taken = try await context.perform { graph in
          var taken: [ObjectID<Job>] = []
          while let job = try graph.first(query.offset(skipped)) {
            taken.append(job.objectID)
            if taken.count.isMultiple(of: 2) { try graph.delete(job) } else { job.isDone = true }
          }
          return taken
        }
        #expect(taken == Array(expected.dropFirst(skipped)))
        await context.rollback()
      }
    }
  }

  @Test(arguments: [TestStore.inMemory, .sqliteInMemory])
  func aJobThatComesBackAmongTakenOnesIsFound(store: TestStore) async throws {
    struct Failure: Error {}
    let container = try await stack(store)
    let context = container.newBackgroundContext()
    let ids = try await context.fetch(Job.all.objectIDs)
    @Sendable func take(_ count: Int, in graph: ObjectGraph) throws {
      for _ in 0..<count { try graph.delete(#require(try graph.first(Job.all))) }
    }
    try await context.perform { try take(100, in: $0) }
    await #expect(throws: Failure.self) {
      try await context.perform { graph in
        try take(100, in: graph)
        throw Failure()
      }
    }
    #expect(try await context.first(Job.all)?.objectID == ids[100])
    try await context.refresh(ids[50], discardingChanges: true)
    #expect(try await context.first(Job.all)?.objectID == ids[50])
  }

  @Test func takenJobsAreNotPassedOverAgain() async throws {
    let resumptions = Atomic(0)
    let store = StoreDescription.sqliteInMemory.loggingSQL {
      if $0.sql.contains("t0._id > ?") { resumptions.add(1, ordering: .relaxed) }
    }
    let container = try await stack(TestStore("logged", isPersistent: false) { _ in store })
    try await container.newBackgroundContext().perform { graph in
      while let job = try graph.first(Job.all) { try graph.delete(job) }
    }
    #expect(resumptions.load(ordering: .relaxed) > Self.count - 20)
  }

  @Test func aChildRereadsOnlyWhatItsParentHasChanged() async throws {
    let spy = StackSpy()
    let parent = try await stack(.inMemory, spy: spy).newBackgroundContext()
    let child = parent.newChildContext()
    let ids = try await parent.fetch(Job.all.objectIDs)
    spy.reset()
    for (place, id) in ids.enumerated() {
      try await child.update(id) { $0.isDone = true }
      try await parent.update(ids[place / 2]) { $0.rank = 100 + place }
    }
    #expect(spy.fetchCount < 3 * Self.count)
    let jobs = try await child.fetch(Job.all)
    #expect(jobs.allSatisfy { $0.isDone })
    #expect(try await jobs.map(\.rank) == parent.fetch(Job.all).map(\.rank))
  }

  @Test(arguments: [TestStore.inMemory, .sqliteInMemory], SeededGenerator.seeds(2))
  func manyPlacementsInOneOperationKeepTheOrder(store: TestStore, seed: Int) async throws {
    let container = try await stack(store)
    let id = try await container.transaction { graph in
      let queue = graph.insert(Queue())
      try queue.jobs.add(contentsOf: graph.fetch(Job.all.limit(40)))
      return queue.objectID
    }
    let expected = try await container.transaction { graph in
      var random = SeededGenerator(seed: seed)
      let queue = try graph.existingObject(with: id)
      let jobs = try graph.fetch(Job.all.limit(80))
      var order = Array(jobs.prefix(40))
      for step in 0..<200 {
        let job = jobs[Int.random(in: jobs.indices, using: &random)]
        order.removeAll { $0 === job }
        if step.isMultiple(of: 7) {
          job.queue = nil
        } else {
          // Half go to one spot, which soon has to be spread out.
          let place = step.isMultiple(of: 2) ? 3 : Int.random(in: 0...order.count, using: &random)
          try queue.jobs.insert(job, at: place)
          order.insert(job, at: place)
        }
      }
      return order.map(\.objectID)
    }
    #expect(
      try await container.transaction { try $0.existingObject(with: id).jobs.map(\.objectID) }
        == expected)
  }

  @MainActor @Test func addingToALargeRelationshipOnTheMainGraphLoadsItOnce() async throws {
    let spy = StackSpy()
    let container = try await stack(.inMemory, spy: spy)
    let graph = container.mainGraph
    let queue = graph.insert(Queue())
    try queue.jobs.add(contentsOf: graph.fetch(Job.all))
    try await container.mainContext.save()
    try queue.jobs.add(graph.insert(Job()))
    spy.reset()
    for _ in 0..<5 { try queue.jobs.add(graph.insert(Job())) }
    #expect(spy.fetchCount(of: Job.self) == 0)
    #expect(try queue.jobs.count == Self.count + 6)
  }

  @MainActor @Test func whatIsPrefetchedOnTheMainGraphServesUntilTheNextCommit() async throws {
    let spy = StackSpy()
    let container = try await stack(.inMemory, spy: spy)
    try await container.transaction { graph in
      for job in try graph.fetch(Job.all.limit(3)) { try graph.insert(Queue()).jobs.add(job) }
    }
    let queues = try container.mainGraph.fetch(Queue.all.prefetching(\.jobs))
    spy.reset()
    #expect(try queues.map { try $0.jobs.count } == [1, 1, 1])
    #expect(spy.fetchCount == 0)
    try await container.delete(Job.all.limit(1))
    #expect(try queues.map { try $0.jobs.count } == [0, 1, 1])
  }
}
