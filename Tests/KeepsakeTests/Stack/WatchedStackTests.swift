import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// A test with a spy runs the same code as the program that it tests.
@Suite struct WatchedStackTests {
  enum Job: CaseIterable {
    case walkToMany, walkToOne, prefetch, sortWithNoIndex, batches, aggregates, smallSaves, cascade

    func run(in context: ObjectContext) async throws {
      switch self {
      case .walkToMany:
        try await context.perform { try $0.fetch(Feed.all).map { try $0.articles.map(\.guid) } }
      case .walkToOne:
        try await context.perform { try $0.fetch(Article.all).map { try $0.feed?.url } }
      case .prefetch:
        try await context.perform { try $0.fetch(Feed.all.prefetching(\.articles)).count }
      case .sortWithNoIndex:
        _ = try await context.fetch(Article.all.sorted(by: \.title))
        try await context.perform { try $0.fetch(Article.all.sorted(by: \.title)).count }
      case .batches:
        for try await _ in context.batches(of: Article.all, size: 100) {}
        try await context.perform { try $0.forEachBatch(of: Article.all, size: 100) { _ in } }
      case .aggregates:
        _ = try await context.count(Article.filter { !$0.read })
        _ = try await context.fetch(Article.all.maximum(of: \.date))
        _ = try await context.fetch(Article.all.select(\.title)) as [String]
      case .smallSaves:
        for number in 0..<5 {
          try await context.performAndSave { try $0.first(Article.all)?.title = "take \(number)" }
        }
      case .cascade:
        try await context.performAndSave { try $0.delete(Feed.all) }
      }
    }
  }

  @Test(arguments: [TestStore.sqlite, .sqliteInMemory])
  func aSpyChangesNoStatement(store: TestStore) async throws {
    let unwatched = try await statements(on: store, spy: nil)
    let watched = try await statements(on: store, spy: StackSpy())
    for job in Job.allCases {
      #expect(unwatched[job]?.isEmpty == false, "\(job)")
      #expect(watched[job] == unwatched[job], "\(job)")
    }
  }

  /// How often each job runs each statement about feeds or articles. The others depend on timing,
  /// such as whether a connection has been idle.
  private func statements(on store: TestStore, spy: StackSpy?) async throws -> [Job: [String: Int]]
  {
    let log = Mutex<[String: Int]>([:])
    let description = try store.makeDescription().watched(by: spy).loggingSQL { entry in
      guard entry.sql.contains("Feed") || entry.sql.contains("Article") else { return }
      log.withLock { $0[entry.sql, default: 0] += 1 }
    }
    let container = try await PersistentContainer.open(model: .feeds, store: description)
    try await container.transaction { graph in
      for name in (0..<300).map(String.init) {
        graph.insert(Article(guid: name, title: name, feed: graph.insert(Feed(url: name)).objectID))
      }
    }
    var statements: [Job: [String: Int]] = [:]
    for job in Job.allCases {
      log.withLock { $0 = [:] }
      try await job.run(in: container.newBackgroundContext())
      statements[job] = log.withLock { $0 }
    }
    return statements
  }
}
