import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct StackSpyTests {
  @Test(arguments: TestStore.all)
  func performsAndSavesAreRecordedByContext(store: TestStore) async throws {
    let room = try await Newsroom(store)
    let child = room.context.newChildContext()
    try await child.insert(Article())
    #expect(room.spy.performCount(in: child) == 1 && room.spy.performCount(in: room.context) == 0)
    #expect(room.spy.saves.isEmpty)
    try await child.save()
    try await room.context.save()
    try await room.add("c")
    #expect(room.spy.saves.map(\.contextKind) == [.child, .background, nil])
    #expect(room.spy.saves(in: child).map(\.description) == ["1 Article inserted"])
    #expect(room.spy.commitCount == 2)
    room.spy.reset()
    #expect(room.spy.saves.isEmpty && room.spy.performs.isEmpty && room.spy.commitCount == 0)
  }

  @Test(arguments: TestStore.all)
  func fetchCountCatchesAQueryPerRow(store: TestStore) async throws {
    let room = try await Newsroom(store)
    try await room.container.transaction { graph in
      for url in ["x", "y"] { graph.insert(Feed(url: url)) }
    }
    // A plain walk of the relationship may read ahead, so the slow way is spelt out.
    let oneByOne: @Sendable (ObjectGraph) throws -> [Int] = { graph in
      try graph.fetch(Feed.all.objectIDs).map { id in
        try graph.fetch(Article.filter { $0.feed == id }).count
      }
    }
    let prefetched: @Sendable (ObjectGraph) throws -> [Int] = { graph in
      try graph.fetch(Feed.all.prefetching { $0.articles }).map { try $0.articles.count }
    }
    for (count, expected) in [(oneByOne, 3), (prefetched, 1)] {
      room.spy.reset()
      #expect(try await room.context.perform(count) == [2, 0, 0])
      #expect(room.spy.fetchCount(of: Article.self) == expected)
      #expect(room.spy.fetchCount == expected + 1)
    }
  }

  @Test(arguments: TestStore.all, [StackSpy.Operation.open, .fetch, .save, .commit])
  func onlyTheNthOperationFailsWithTheChosenError(store: TestStore, operation: StackSpy.Operation)
    async throws
  {
    let room = try await Newsroom(store)
    room.spy.fail(operation, number: 2, with: StoreError(.diskFull))
    var errors: [StoreError?] = []
    for number in 1...3 {
      do {
        switch operation {
        case .open:
          _ = try await PersistentContainer.forTesting(.feeds, store: store, spy: room.spy)
        case .fetch: _ = try await room.context.fetch(Feed.all)
        case .save, .commit: try await room.add("\(number)")
        }
        errors.append(nil)
      } catch let error as StoreError {
        errors.append(error)
      }
    }
    #expect(errors == [nil, StoreError(.diskFull), nil])
    #expect(try await room.context.count(Article.filter { $0.title == "2" }) == 0)
  }

  @Test(arguments: TestStore.all, SavePause.Stage.allCases)
  func pauseHoldsASaveAtItsStage(store: TestStore, stage: SavePause.Stage) async throws {
    let room = try await Newsroom(store)
    let pause = room.spy.pauseNextSave(at: stage)
    async let id = room.add("c")
    try await pause.waitUntilReached()
    #expect(try await room.context.count(Article.all) == (stage == .afterCommit ? 3 : 2))
    #expect(room.spy.saves.isEmpty)
    pause.release()
    #expect(try await room.context.object(with: id) != nil)
  }

  @Test func pauseForcesAConflict() async throws {
    let room = try await Newsroom()
    try await room.context.update(room.a) { $0.title = "mine" }
    let pause = room.spy.pauseNextSave()
    let save = Task { try await room.context.save() }
    try await pause.waitUntilReached()
    try await room.commit(room.a) { $0.title = "theirs" }
    pause.release()
    await #expect(throws: MergeConflictError.self) { try await save.value }
  }

  @Test func droppedPauseLetsTheSaveGo() async throws {
    let room = try await Newsroom()
    var pause = Optional(room.spy.pauseNextSave(at: .beforeCommit))
    async let id = room.add("c")
    try await pause?.waitUntilReached()
    pause = nil
    #expect(try await room.context.object(with: id) != nil)
  }
}
