import Keepsake

extension MailSample {
  /// Screens that list threads.
  var threadLists: [ReadJob] {
    [
      ReadJob("Natural sort of threads") {
        try await $0.fetch(MailThread.all.sorted(by: \.subject, natural: true))
      } sql: {
        // SQLite has no such order, and a key for each row is quicker than a collation.
        try $0.snapshots(of: MailThread.self, "SELECT * FROM MailThread")
          .map { (key: Array($0.wrappedValue.subject.naturalSortKey.utf8), thread: $0) }
          .sorted { $0.key.lexicographicallyPrecedes($1.key) }
          .map(\.thread)
      },
      ReadJob("Sort by a to-many: the 50 longest threads") {
        try await $0.fetch(MailThread.all.sorted(by: { $0.messages.count }, .descending).limit(50))
      } sql: {
        try $0.snapshots(
          of: MailThread.self,
          """
          SELECT * FROM MailThread t
          ORDER BY (SELECT count(*) FROM Message WHERE thread = t.id) DESC, id DESC LIMIT 50
          """)
      },
      ReadJob("Filter by a to-many: threads with unread messages") {
        try await $0.fetch(MailThread.filter { $0.messages.contains { !$0.isRead } })
      } sql: {
        try $0.snapshots(
          of: MailThread.self,
          """
          SELECT * FROM MailThread t
          WHERE EXISTS (SELECT 1 FROM Message WHERE isRead = 0 AND thread = t.id) ORDER BY id
          """)
      },
      ReadJob("50 threads with their unread counts") {
        try await $0.fetch(
          MailThread.all.sorted(by: \.subject).limit(50)
            .select { ($0.subject, $0.messages.count { !$0.isRead }) })
      } sql: {
        try $0.rows(
          """
          SELECT subject, (SELECT count(*) FROM Message WHERE isRead = 0 AND thread = t.id)
          FROM (SELECT id, subject FROM MailThread ORDER BY subject, id LIMIT 50) t
          ORDER BY subject, id
          """
        ) { ($0.text(0), $0.int(1)) }
      },
      ReadJob("Filter by a to-many's sum: large starred threads") {
        try await $0.fetch(
          MailThread.filter { $0.isStarred && $0.messages.sum(of: \.size) > 100_000 })
      } sql: {
        try $0.snapshots(
          of: MailThread.self,
          """
          SELECT * FROM MailThread t
          WHERE isStarred AND (SELECT sum(size) FROM Message WHERE thread = t.id) > ? ORDER BY id
          """, 100_000)
      },
      ReadJob("Threads by latest message") {
        try await $0.fetch(Self.inbox)
      } sql: {
        try $0.snapshots(
          of: MailThread.self,
          """
          SELECT * FROM MailThread t
          ORDER BY (SELECT max(date) FROM Message WHERE thread = t.id) DESC, id DESC LIMIT 50
          """)
      },
      ReadJob("Inbox: threads by latest message, with their dates and unread counts") {
        try await $0.fetch(
          Self.inbox.annotated {
            ($0.messages.maximum(of: \.date), $0.messages.filter { !$0.isRead }.count)
          })
      } sql: {
        try $0.rows(
          """
          SELECT *, (SELECT count(*) FROM Message WHERE isRead = 0 AND thread = page.id)
          FROM (
            SELECT *, (SELECT max(date) FROM Message WHERE thread = t.id) AS latest
            FROM MailThread t ORDER BY latest DESC, id DESC LIMIT 50) page
          ORDER BY latest DESC, id DESC
          """
        ) { (try $0.snapshot(of: MailThread.self), $0.optional(4, $0.date), $0.int(5)) }
      },
    ]
  }

  private static var inbox: Query<MailThread> {
    MailThread.all.sorted(by: { $0.messages.maximum(of: \.date) }, .descending).limit(50)
  }
}
