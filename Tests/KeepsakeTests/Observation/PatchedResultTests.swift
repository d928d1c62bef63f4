import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// After a small save, a live list reads only the saved rows, unless its answer may lie among others.
@Suite struct PatchedResultTests {
  private static let firstThree = Article.filter { !$0.feed.muted }.sorted(by: \.title).limit(3)

  @Test func aLimitedListIsReadAgainOnlyWhenItMustBe() async throws {
    let pages = Mutex(0)
    let container = try await PersistentContainer.open(
      model: .feeds,
      store: .sqliteInMemory.loggingSQL { entry in
        if entry.sql.contains("\"muted\"") && entry.sql.contains("LIMIT") {
          pages.withLock { $0 += 1 }
        }
      })
    let feed = try await container.transaction { $0.insert(Feed(url: "news")).objectID }
    func add(_ title: String) async throws {
      try await container.transaction { $0.insert(Article(guid: title, title: title, feed: feed)) }
    }
    func retitle(_ old: String, to new: String) async throws {
      try await container.update(Article.filter { $0.title == old }, .set(\.title, to: new))
    }
    for title in ["d", "f"] { try await add(title) }
    var live = try await container.newBackgroundContext().observe(Self.firstThree).afterFirst()

    try await add("h")
    #expect(try await live.newTitles() == ["d", "f", "h"])
    try await add("b")
    #expect(try await live.newTitles() == ["b", "d", "f"])
    try await add("j")
    #expect(try await live.newTitles() == nil)
    try await retitle("b", to: "e")
    #expect(try await live.newTitles() == ["d", "e", "f"])
    #expect(pages.withLock { $0 } == 1)

    // "h" lay beyond the limit, and comes before the new title.
    try await retitle("d", to: "i")
    #expect(try await live.newTitles() == ["e", "f", "h"])
    try await container.delete(Article.filter { $0.title == "e" })
    #expect(try await live.newTitles() == ["f", "h", "i"])
    try await container.update(Feed.all, .set(\.muted, to: true))
    #expect(try await live.newTitles() == [])
    #expect(pages.withLock { $0 } == 4)
  }
}
