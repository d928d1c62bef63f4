import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// SQLite does the work, and is asked for no column that the answer does not need.
@Suite struct WorkInSQLiteTests {
  typealias Message = Inbox.Message

  private final class Log: Sendable {
    let statements = Mutex<[String]>([])
  }

  private let log = Log()

  private func openContext(withChanges: Bool) async throws -> ObjectContext {
    let context = try await Inbox.open(
      .sqliteInMemory.loggingSQL { [log] entry in log.statements.withLock { $0.append(entry.sql) } }
    ).newBackgroundContext()
    if withChanges {
      let thread = try await context.first(Inbox.Thread.all)?.objectID
      try await context.insert(Message(size: 7, sender: "Cy", thread: thread))
      try await context.update(Message.filter { $0.name == "b" }, .set(\.isRead, to: true))
      try await context.delete(Message.filter { $0.name == "a" })
    }
    return context
  }

  /// Expects some statement on messages to contain a text, and none to name any other columns.
  private func expect<Result>(
    _ query: ValueQuery<Result>, toRun text: String, naming columns: Set<String>,
    in context: ObjectContext, sourceLocation: SourceLocation = #_sourceLocation
  ) async throws {
    log.statements.withLock { $0 = [] }
    _ = try await context.fetch(query)
    let statements = log.statements.withLock { $0 }.filter { $0.contains("\"Message\"") }
    let all = ["name", "body", "size", "isRead", "date", "sent", "sender", "flags", "thread"]
    let named = all.filter { name in statements.contains { $0.contains("\"\(name)\"") } }
    #expect(statements.contains { $0.contains(text) }, sourceLocation: sourceLocation)
    #expect(Set(named) == columns, "\(statements)", sourceLocation: sourceLocation)
  }

  @Test(arguments: [false, true]) func countsAndAggregates(withChanges: Bool) async throws {
    let context = try await openContext(withChanges: withChanges)
    let unread = Message.filter { !$0.isRead }
    try await expect(unread.count, toRun: "count(*)", naming: ["isRead"], in: context)
    try await expect(
      unread.sum(of: \.size), toRun: "sum(", naming: ["isRead", "size"], in: context)
    try await expect(Message.all.maximum(of: \.date), toRun: "max(", naming: ["date"], in: context)
  }

  @Test(arguments: [false, true]) func groupsAndDistinctValues(withChanges: Bool) async throws {
    let context = try await openContext(withChanges: withChanges)
    let months = Message.all.grouped { $0.date.start(of: .month, in: Inbox.utc) }
    let pairs = Message.all.grouped(by: \.sender, \.isRead).select { $0.average(of: \.size) }
    let senders = Message.all.distinct(\.sender)
    try await expect(months.count, toRun: "GROUP BY", naming: ["date"], in: context)
    try await expect(pairs, toRun: "GROUP BY", naming: ["sender", "isRead", "size"], in: context)
    try await expect(senders, toRun: "DISTINCT", naming: ["sender"], in: context)
  }

  @Test(arguments: [false, true]) func selections(withChanges: Bool) async throws {
    let context = try await openContext(withChanges: withChanges)
    let own = Message.all.sorted(by: \.date).limit(2).select(\.name)
    let linked = Message.all.select { ($0.size * 2, $0.thread.title) }
    let counts = Inbox.Thread.all.annotated { $0.messages.count { !$0.isRead } }
    try await expect(own, toRun: "LIMIT", naming: ["name", "date"], in: context)
    try await expect(linked, toRun: "JOIN", naming: ["size", "thread"], in: context)
    try await expect(counts, toRun: "(SELECT count(*)", naming: ["isRead", "thread"], in: context)
  }
}
