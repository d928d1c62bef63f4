import Keepsake

extension MailSample {
  /// The numbers on badges and in a sidebar.
  var counts: [ReadJob] {
    [
      unreadCount,
      ReadJob("Any of !isRead") {
        try await $0.count(Message.filter { !$0.isRead }.limit(1)) > 0
      } sql: {
        try $0.integer("SELECT EXISTS (SELECT 1 FROM Message WHERE isRead = 0)") == 1
      },
      ReadJob("Count through a to-one: messages of an account") {
        try await $0.count(Message.filter { $0.thread.account == accounts[0] })
      } sql: {
        try $0.integer(
          "SELECT count(*) FROM MailThread t JOIN Message m ON m.thread = t.id WHERE t.account = ?",
          accounts[0])
      },
      ReadJob("Count through a to-one: unread in starred threads") {
        try await $0.count(Message.filter { $0.thread.isStarred && !$0.isRead })
      } sql: {
        try $0.integer(
          """
          SELECT count(*) FROM Message
          WHERE isRead = 0 AND thread IN (SELECT id FROM MailThread WHERE isStarred)
          """)
      },
      ReadJob("Count with a tag") {
        try await $0.count(Message.filter { $0.tags.contains(tags[1]) })
      } sql: {
        try $0.integer("SELECT count(*) FROM MessageTag WHERE tag = ?", tags[1])
      },
      ReadJob("A count for each tag") {
        try await $0.fetch(Tag.all.select { ($0.name, $0.messages.count) })
      } sql: {
        try $0.rows(
          "SELECT name, (SELECT count(*) FROM MessageTag WHERE tag = t.id) FROM Tag t ORDER BY id"
        ) { ($0.text(0), $0.int(1)) }
      },
      ReadJob("thread.messages.count") {
        try await $0.perform { graph in
          let thread = try graph.existingObject(with: threads[0])
          return (thread.snapshot, try thread.messages.count)
        }
      } sql: {
        (
          try $0.snapshots(
            of: MailThread.self, "SELECT * FROM MailThread WHERE id = ?", threads[0]),
          try $0.integer("SELECT count(*) FROM Message WHERE thread = ?", threads[0])
        )
      },
      unreadCountByThread,
      ReadJob("Count by sender") {
        try await $0.fetch(Message.all.grouped(by: \.sender).count)
      } sql: {
        Dictionary(
          uniqueKeysWithValues: try $0.rows("SELECT sender, count(*) FROM Message GROUP BY sender")
          {
            ($0.text(0), $0.int(1))
          })
      },
    ]
  }

  var unreadCount: ReadJob {
    ReadJob("Count of !isRead") {
      try await $0.count(Message.filter { !$0.isRead })
    } sql: {
      try $0.integer("SELECT count(*) FROM Message WHERE isRead = 0")
    }
  }

  var unreadCountByThread: ReadJob {
    ReadJob("Unread count by thread") {
      try await $0.fetch(Message.filter { !$0.isRead }.grouped(by: \.thread).count)
    } sql: {
      let counts = try $0.rows(
        "SELECT thread, count(*) FROM Message WHERE isRead = 0 GROUP BY thread"
      ) { ($0.id(0, of: MailThread.self), $0.int(1)) }
      return Dictionary(uniqueKeysWithValues: counts)
    }
  }
}
