import Foundation
import Keepsake

extension MailSample {
  var schema: String {
    """
    CREATE TABLE Account (id INTEGER PRIMARY KEY, address TEXT NOT NULL);
    CREATE TABLE Tag (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE MailThread (id INTEGER PRIMARY KEY, subject TEXT NOT NULL,
      isStarred INTEGER NOT NULL, account INTEGER);
    CREATE INDEX MailThread_account ON MailThread (account);
    CREATE TABLE Message (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, sender TEXT NOT NULL,
      date REAL NOT NULL, isRead INTEGER NOT NULL, priority INTEGER NOT NULL, cost INTEGER NOT NULL,
      size INTEGER NOT NULL, thread INTEGER, headers BLOB NOT NULL, body TEXT NOT NULL);
    CREATE INDEX Message_date ON Message (date);
    CREATE INDEX Message_thread_date ON Message (thread, date);
    CREATE INDEX Message_isRead_thread ON Message (isRead, thread);
    CREATE INDEX Message_sender ON Message (sender);
    CREATE TABLE MessageTag (message INTEGER, tag INTEGER, PRIMARY KEY (message, tag)) WITHOUT ROWID;
    CREATE INDEX MessageTag_tag ON MessageTag (tag);
    CREATE TABLE Attachment (id INTEGER PRIMARY KEY, name TEXT NOT NULL, message INTEGER,
      contents BLOB NOT NULL);
    CREATE INDEX Attachment_message ON Attachment (message);
    """
  }
}

extension Account: Record {
  init(_ row: SQLRow) { self.init(address: row.text(1)) }

  var columns: [any SQLArgument] { [address] }
}

extension Tag: Record {
  init(_ row: SQLRow) { self.init(name: row.text(1)) }

  var columns: [any SQLArgument] { [name] }
}

extension MailThread: Record {
  init(_ row: SQLRow) {
    self.init(subject: row.text(1), isStarred: row.bool(2), account: row.id(3))
  }

  var columns: [any SQLArgument] { [subject, isStarred, account] }
}

extension Message: Record {
  private static let encoder = JSONEncoder()

  init(_ row: SQLRow) throws {
    try self.init(
      key: row.uuid(1), sender: row.text(2), date: row.date(3), isRead: row.bool(4),
      priority: row.choice(row.int(5)), cost: row.cents(6), size: row.int(7), thread: row.id(8),
      headers: row.json(9), body: row.text(10))
  }

  var columns: [any SQLArgument] {
    get throws {
      let headers = try Self.encoder.encode(headers)
      return [key, sender, date, isRead, priority.rawValue, cost, size, thread, headers, body]
    }
  }
}

extension Attachment: Record {
  init(_ row: SQLRow) { self.init(name: row.text(1), message: row.id(2), contents: row.data(3)) }

  var columns: [any SQLArgument] { [name, message, contents] }
}

/// The links between messages and their tags.
struct Taggings: Batch {
  let links: [(message: ObjectID<Message>, tag: ObjectID<Tag>)]

  func write(to graph: ObjectGraph) throws {
    for link in links { try graph.existingObject(with: link.message).tags.add(link.tag) }
  }

  func write(to baseline: isolated Baseline) throws {
    try baseline.run("INSERT INTO MessageTag VALUES (?, ?)", forEach: links) {
      [$0.message, $0.tag]
    }
  }
}
