import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A SQLite store keeps the indexes and the statistics that give good plans.
@Suite struct IndexUpkeepTests {
  struct Part: Entity {
    var isStocked = false
    var code = 0
    var replaces: ObjectID<Part>?

    static var rules: [Rule<Self>] { [.index(\.isStocked), .index(\.code)] }
  }

  private func indexes(in container: PersistentContainer) async throws -> [StoredValue] {
    try await container.rawQuery(
      "SELECT name FROM sqlite_master WHERE type = 'index' AND tbl_name = 'Message' ORDER BY name"
    ).rows.map { $0[0] }
  }

  private func stock(_ count: Int, in container: PersistentContainer) async throws {
    try await container.transaction { graph in
      let first = graph.insert(Part()).objectID
      for code in 1..<count {
        graph.insert(Part(isStocked: true, code: code, replaces: code == 1 ? first : nil))
      }
    }
  }

  @Test func aLinkThatAnotherIndexStartsWithHasNoneOfItsOwn() async throws {
    let folder = try TemporaryFolder()
    defer { withExtendedLifetime(folder) {} }
    let url = folder.url.appendingPathComponent("Inbox.sqlite")
    let expected = ["keepsake_Message(isRead,size)", "keepsake_Message(thread,date)"]
      .map(StoredValue.text)
    var container = try await Inbox.open(.sqlite(url))
    #expect(try await indexes(in: container) == expected)

    await container.close()
    try OtherProgram(url, runs: #"CREATE INDEX "keepsake_Message(thread)" ON Message (thread)"#)
    container = try await container.openAnother()
    #expect(try await indexes(in: container) == expected)
    let plan = try await container.queryPlan(
      for: Inbox.Message.filter { $0.thread == ObjectID(number: 1) })
    #expect(plan.contains("(thread,date)"))
    #expect(try await container.checkIntegrity().isClean)
  }

  @Test func statisticsFollowALargeSaveAndReachOpenReaders() async throws {
    let container = try await PersistentContainer.forTesting(Part.self, store: .sqlite)
    let other = try await container.openAnother()
    // Without statistics, SQLite takes any equality for more selective than a range.
    let query = Part.filter { $0.isStocked && $0.code > 10 && $0.code < 20 }
    for stack in [container, other] {
      #expect(try await stack.queryPlan(for: query).contains("isStocked=?"))
    }
    try await stock(1_200, in: container)
    let analysed = try await container.rawQuery("SELECT DISTINCT tbl FROM sqlite_stat1")
    #expect(analysed.rows == [[.text("Part")]])
    for stack in [container, other] {
      #expect(try await stack.newBackgroundContext().count(query) == 9)
      let plan = try await stack.queryPlan(for: query)
      #expect(plan.contains("code>?"))
    }
  }

  @Test func aLinkThatIsNearlyAlwaysNilStillUsesItsIndex() async throws {
    let container = try await PersistentContainer.forTesting(Part.self, store: .sqliteInMemory)
    try await stock(1_200, in: container)
    let ids = [1, 2].map(ObjectID<Part>.init)
    for query in [Part.filter { $0.replaces == ids[0] }, Part.filter { $0.replaces.isIn(ids) }] {
      let plan = try await container.queryPlan(for: query)
      #expect(plan.contains("replaces=?"))
    }
  }
}
