import Keepsake

extension Query<Message> {
  /// The first screen of these messages.
  var newest50: Query { sorted(by: \.date, .descending).limit(50) }
}

extension MailSample {
  /// Screens that list messages or their attachments.
  var messageLists: [ReadJob] {
    let depth = messages.count * 2 / 3
    let lastShown = messages[messages.count - depth]
    return [
      newest,
      ReadJob("Page at an offset of two thirds") {
        try await $0.fetch(Message.all.newest50.offset(depth))
      } sql: {
        try $0.snapshots(
          of: Message.self, "SELECT * FROM Message ORDER BY date DESC, id DESC LIMIT 50 OFFSET ?",
          depth)
      },
      ReadJob("Page after the message at two thirds") {
        try await $0.fetch(Message.all.newest50.after(lastShown))
      } sql: {
        try $0.snapshots(
          of: Message.self,
          """
          SELECT * FROM Message WHERE (date, id) < ((SELECT date FROM Message WHERE id = ?1), ?1)
          ORDER BY date DESC, id DESC LIMIT 50
          """, lastShown)
      },
      newestOfAccount,
      ReadJob("Filter through a to-one: newest 50 in starred threads") {
        try await $0.fetch(Message.filter { $0.thread.isStarred }.newest50)
      } sql: {
        try $0.snapshots(
          of: Message.self,
          """
          SELECT m.* FROM Message m CROSS JOIN MailThread t ON t.id = m.thread WHERE t.isStarred
          ORDER BY m.date DESC, m.id DESC LIMIT 50
          """)
      },
      ReadJob("Filter through a to-one: all unread in starred threads") {
        try await $0.fetch(Message.filter { $0.thread.isStarred && !$0.isRead })
      } sql: {
        try $0.snapshots(
          of: Message.self,
          """
          SELECT * FROM Message WHERE id IN (
            SELECT id FROM Message
            WHERE isRead = 0 AND thread IN (SELECT id FROM MailThread WHERE isStarred))
          ORDER BY id
          """)
      },
      ReadJob("Sort through a to-one: first 50 by subject") {
        try await $0.fetch(
          Message.all.sorted(by: { $0.thread.subject }).sorted(by: \.date).limit(50))
      } sql: {
        try $0.snapshots(
          of: Message.self,
          """
          SELECT m.* FROM Message m JOIN MailThread t ON t.id = m.thread
          ORDER BY t.subject, m.date, m.id LIMIT 50
          """)
      },
      ReadJob("Newest 50 with a tag") {
        try await $0.fetch(Message.filter { $0.tags.contains(tags[1]) }.newest50)
      } sql: {
        try $0.snapshots(
          of: Message.self,
          """
          SELECT * FROM Message m
          WHERE EXISTS (SELECT 1 FROM MessageTag WHERE message = m.id AND tag = ?)
          ORDER BY date DESC, id DESC LIMIT 50
          """, tags[1])
      },
      ReadJob("List attachments as objects", required: nil) {
        try await $0.perform { graph in
          try graph.fetch(Attachment.all.sorted(by: \.name)).map { ($0.objectID, $0.name) }
        }
      } sql: {
        try $0.rows("SELECT id, name FROM Attachment ORDER BY name, id") {
          ($0.id(0, of: Attachment.self), $0.text(1))
        }
      },
    ]
  }

  var newest: ReadJob {
    ReadJob("Newest 50") {
      try await $0.fetch(Message.all.newest50)
    } sql: {
      try $0.snapshots(
        of: Message.self, "SELECT * FROM Message ORDER BY date DESC, id DESC LIMIT 50")
    }
  }

  var newestOfAccount: ReadJob {
    ReadJob("Newest 50 of an account") {
      try await $0.fetch(Message.filter { $0.thread.account == accounts[0] }.newest50)
    } sql: {
      try $0.snapshots(
        of: Message.self,
        """
        SELECT m.* FROM Message m CROSS JOIN MailThread t ON t.id = m.thread WHERE t.account = ?
        ORDER BY m.date DESC, m.id DESC LIMIT 50
        """, accounts[0])
    }
  }
}
