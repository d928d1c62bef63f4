import Keepsake

extension MailSample {
  /// Jobs that change the store.
  func saves(on stores: AppStores) -> [Workload] {
    [
      insertion.workload(on: stores, checkedBy: outcome),
      upsert.workload(on: stores, checkedBy: outcome),
      updateByExpression.workload(on: stores, checkedBy: outcome),
      markRead.workload(on: stores, checkedBy: outcome),
      deletion.workload(on: stores, checkedBy: outcome),
      MailSample(size: messages.count / 10).importing,
    ]
  }

  private var insertion: WriteJob<[Message]> {
    WriteJob(name: "Insert one message and save, 100 times", judge: .wall) {
      arrivals(100, turn: $0)
    } keepsake: { container, messages in
      let context = container.newBackgroundContext()
      for message in messages { try await context.performAndSave { $0.insert(message) } }
    } sql: { baseline, messages in
      try baseline.run("INSERT INTO \(Message.insertionClause)", forEach: messages) {
        try [Int?.none] + $0.columns
      }
    }
  }

  private var upsert: WriteJob<[Message]> {
    WriteJob(name: "Upsert 200, half of them new") { turn in
      let known = (0..<100).map { place in
        var message = message((turn + place * (messages.count / 100)) % messages.count)
        message.isRead.toggle()
        return message
      }
      return known + arrivals(100, turn: turn)
    } keepsake: { container, messages in
      try await container.upsert(contentsOf: messages, by: \.key, updating: [\.isRead, \.priority])
    } sql: { baseline, messages in
      let sql = """
        INSERT INTO \(try Message.insertionClause)
        ON CONFLICT (key) DO UPDATE SET isRead = excluded.isRead, priority = excluded.priority
        """
      try baseline.inTransaction {
        try baseline.run(sql, forEach: messages) { try [Int?.none] + $0.columns }
      }
    }
  }

  private var updateByExpression: WriteJob<Void> {
    WriteJob(name: "Update by expression: a tenth of the messages") { _ in
    } keepsake: { container, _ in
      try await container.update(Message.filter { !$0.isRead }, .set(\.size) { $0.size + 1 })
    } sql: { baseline, _ in
      try baseline.execute("UPDATE Message SET size = size + 1 WHERE isRead = 0")
    }
  }

  private var markRead: WriteJob<Void> {
    WriteJob(name: "Mark a tenth of the messages read", needsNewCopy: true) { _ in
    } keepsake: { container, _ in
      try await container.update(Message.filter { !$0.isRead }, .set(\.isRead, to: true))
    } sql: { baseline, _ in
      try baseline.execute("UPDATE Message SET isRead = 1 WHERE isRead = 0")
    }
  }

  private var deletion: WriteJob<[ObjectID<MailThread>]> {
    WriteJob(name: "Delete a thirtieth of the threads, with a cascade", needsNewCopy: true) { _ in
      stride(from: 15, to: threads.count, by: 30).map { threads[$0] }
    } keepsake: { container, ids in
      try await container.delete(MailThread.filter { $0.isIn(ids) })
    } sql: { baseline, ids in
      let list = ids.map(\.description).joined(separator: ", ")
      let messages = "SELECT id FROM Message WHERE thread IN (\(list))"
      try baseline.execute(
        """
        BEGIN IMMEDIATE;
        DELETE FROM MessageTag WHERE message IN (\(messages));
        DELETE FROM Attachment WHERE message IN (\(messages));
        DELETE FROM Message WHERE thread IN (\(list));
        DELETE FROM MailThread WHERE id IN (\(list));
        COMMIT
        """)
    }
  }

  private var importing: Workload {
    Workload(name: "Import a tenth of the store in one transaction") { trial in
      let contents = makeContents()
      let baseline = try trial.baseline(at: trial.url("baseline"))
      try await baseline.execute(schema)
      try await trial.measure { try await contents.commit(to: baseline) }
      return checksum(of: try await outcome.sql(baseline))
    } keepsake: { trial in
      let contents = makeContents()
      let container = try await trial.container(model)
      try await trial.measure { try await container.transaction { try contents.write(to: $0) } }
      return checksum(of: try await outcome.keepsake(container.newBackgroundContext()))
    }
  }

  /// Figures that any of these jobs would alter.
  private var outcome: ReadJob {
    ReadJob("Outcome") { context in
      try await context.perform { graph in
        try [
          graph.count(MailThread.all), graph.count(Message.all), graph.count(Attachment.all),
          graph.fetch(Tag.all.select { $0.messages.count }).sum { $0 ?? 0 },
          graph.fetch(Message.filter { $0.isRead == false }.sum(of: \.size)),
        ]
      }
    } sql: { baseline in
      try [
        "count(*) FROM MailThread", "count(*) FROM Message", "count(*) FROM Attachment",
        "count(*) FROM MessageTag", "sum(size) FROM Message WHERE isRead = 0",
      ].map { try baseline.integer("SELECT \($0)") }
    }
  }
}
