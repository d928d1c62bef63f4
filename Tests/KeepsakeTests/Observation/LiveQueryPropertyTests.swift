import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct LiveQueryPropertyTests {
  private static let queries: [Query<Article>] = [
    Article.all.sorted(by: \.title),
    Article.filter { $0.read && $0.title < "c" }.sorted(by: \.title, .descending),
    Article.filter { !$0.read && $0.title == "a" && $0.feed != nil },
    Article.filter { !$0.feed.muted }.sorted(by: \.title).offset(1).limit(3),
    Article.all.sorted(by: \.title, .descending).limit(2),
    Article.filter { !$0.feed.muted && !$0.read }.sorted(by: \.title).limit(2),
    Article.filter { $0.feed.articles.count { $0.read } > 1 }.sorted { $0.feed.title },
  ]

  /// Keeps a list by applying differences alone, as a table view would.
  private struct Follower {
    let context: ObjectContext
    let query: Query<Article>
    var iterator: LiveQuery<QueryResults<Article>>.Iterator
    var list: [Snapshot<Article>] = []

    mutating func catchUp() async throws {
      guard let results = try await iterator.availableValue() else { return }
      let (difference, new) = (results.difference, results.snapshots)
      for update in difference.updates {
        try #require(list[update.oldIndex].objectID == update.id)
        try #require(
          Self.spelling([list[update.oldIndex]]) != Self.spelling([new[update.newIndex]]))
        list[update.oldIndex] = new[update.newIndex]
      }
      let arrivals =
        difference.moves.map { ($0.newIndex, list[$0.oldIndex]) }
        + difference.insertions.map { ($0.index, new[$0.index]) }
      let departures = difference.removals.map(\.index) + difference.moves.map(\.oldIndex)
      for index in departures.sorted(by: >) { list.remove(at: index) }
      for (index, snapshot) in arrivals.sorted(by: { $0.0 < $1.0 }) {
        list.insert(snapshot, at: index)
      }
      try #require(Self.spelling(list) == Self.spelling(new))
    }

    /// Tells apart titles that `==` does not.
    struct Spelling: Equatable {
      let snapshot: Snapshot<Article>
      let title: [UInt8]
    }

    static func spelling(_ list: [Snapshot<Article>]) -> [Spelling] {
      list.map { Spelling(snapshot: $0, title: Array($0.title.utf8)) }
    }
  }

  @Test(arguments: TestStore.all, SeededGenerator.seeds(3))
  func differencesLeadToWhatAFreshFetchGives(store: TestStore, seed: Int) async throws {
    try await run(on: store, seed: seed, following: Self.queries, write: Self.writeAnything)
  }

  @Test(arguments: TestStore.all)
  func aDeletionThatIsRolledBackShowsWhatOthersChangedMeanwhile(store: TestStore) async throws {
    let room = try await Newsroom(store)
    let id = try await room.add("old")
    var results = room.context.observe(Article.filter { $0.title == "new" }).makeAsyncIterator()
    try await room.context.delete(id)
    try await room.container.update(Article.filter { $0 == id }, .set(\.title, to: "new"))
    #expect(try await results.nextValue().snapshots.isEmpty)
    await room.context.rollback()
    #expect(try await results.availableValue()?.snapshots.map(\.objectID) == [id])
  }

  /// With every context at work on one object, changes are often made to stale rows.
  @Test(arguments: SeededGenerator.seeds(12))
  func contendedObjectIsNeverMissed(seed: Int) async throws {
    let queries = [(true, "a"), (false, "a"), (true, "b")].map { read, title in
      Article.filter { $0.read == read && $0.title == title }
    }
    try await run(on: .inMemory, seed: seed, following: queries) { graph, seed in
      let article = try graph.first(Article.all)
      switch seed / 5 % 3 {
      case 0: article?.read.toggle()
      case 1: article?.title = article?.title == "a" ? "b" : "a"
      default: article?.body = "\(seed)"
      }
    }
  }

  @Test(arguments: SeededGenerator.seeds(3))
  func aChangeOfSpellingAloneIsNeverMissed(seed: Int) async throws {
    let queries = [
      Article.all.sorted(by: \.title), Article.filter { $0.title == Awkward.composed },
    ]
    try await run(on: .inMemory, seed: seed, following: queries) { graph, seed in
      let titles = [Awkward.composed, Awkward.decomposed, Awkward.composed, "b"]
      try graph.first(Article.all)?.title = titles[seed / 5 % titles.count]
    }
  }

  private typealias Write = @Sendable (ObjectGraph, _ seed: Int) throws -> Void

  private func run(
    on store: TestStore, seed: Int, following queries: [Query<Article>], write: @escaping Write
  ) async throws {
    var random = SeededGenerator(seed: seed)
    let room = try await Newsroom(store)
    let child = room.context.newChildContext()
    let contexts = [
      room.context, child, child.newChildContext(), room.container.newBackgroundContext(),
    ]
    var followers = contexts.flatMap { context in
      queries.map {
        Follower(context: context, query: $0, iterator: context.observe($0).makeAsyncIterator())
      }
    }
    for step in 0..<60 {
      let context = contexts[Int.random(in: contexts.indices, using: &random)]
      try await Self.act(in: context, room, &random, write)
      for place in followers.indices where Int.random(in: 0..<4, using: &random) > 0 {
        try await followers[place].catchUp()
        // A fetch in the context itself would bring its edits up to date, and so hide faults.
        let fresh = try await followers[place].context.newChildContext().fetch(
          followers[place].query)
        try #require(
          Follower.spelling(followers[place].list) == Follower.spelling(fresh),
          "step \(step), follower \(place)")
      }
    }
  }

  private static func act(
    in context: ObjectContext, _ room: Newsroom, _ random: inout SeededGenerator,
    _ write: @escaping Write
  ) async throws {
    let seed = Int.random(in: 0...Int.max, using: &random)
    let policies: [MergePolicy] = [.error, .objectTrump, .storeTrump, .overwrite, .rollback]
    context.mergePolicy = policies[seed % policies.count]
    do {
      switch Int.random(in: 0..<12, using: &random) {
      case 0: await context.rollback()
      case 1, 2: try await context.save()
      case 3: try await context.saveToStore()
      case 4, 5: try await room.container.transaction { try write($0, seed) }
      case 6: try await context.performAndSave { try write($0, seed) }
      case 7:
        try await context.performAndSave { graph in
          try write(graph, seed)
          for _ in 1...2 { graph.insert(Feed(url: "twice")) }
        }
      default: try await context.perform { try write($0, seed) }
      }
    } catch is MergeConflictError, is ObjectValidationError {
      // A refused save is one more thing that observers must get right.
    }
  }

  @Sendable private static func writeAnything(to graph: ObjectGraph, seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    let title = ["a", "b", "c"][Int.random(in: 0..<3, using: &random)]
    let feed = try graph.fetch(Feed.all).randomElement(using: &random)
    let article = try graph.fetch(Article.all.limit(4)).randomElement(using: &random)
    switch Int.random(in: 0..<16, using: &random) {
    case 0: graph.insert(Feed(url: "\(seed)", title: title))
    case 1...3: graph.insert(Article(guid: "\(seed)", title: title, feed: feed?.objectID))
    case 4...6: article?.title = title
    case 7...9: article?.read.toggle()
    case 10: article?.wrappedValue.feed = feed?.objectID
    case 11: feed?.muted.toggle()
    case 12: feed?.title = title
    case 13: try graph.update(Article.filter { $0.title == title }, .set(\.read, to: true))
    case 14: if let article { try graph.delete(article) }
    default: try graph.delete(Feed.filter { $0.title == title })
    }
  }
}
