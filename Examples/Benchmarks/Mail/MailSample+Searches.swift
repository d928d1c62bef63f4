import Foundation
import Keepsake

extension MailSample {
  /// Searches of the messages' text.
  var searches: [ReadJob] {
    [
      ReadJob("Exact search for a common word") {
        try await $0.count(Message.filter { $0.body.contains(MailText.commonWord) })
      } sql: {
        try $0.integer("SELECT count(*) FROM Message WHERE instr(body, ?)", MailText.commonWord)
      },
      wordSearch,
    ]
  }

  private var wordSearch: ReadJob {
    let word = MailText.rareWord.lowercased()
    var job = ReadJob("Word search, against FTS5: newest 50", required: nil) {
      try await $0.fetch(
        Message.filter {
          $0.body.contains(word, options: [.caseInsensitive, .diacriticInsensitive])
        }
        .newest50)
    } sql: {
      try $0.snapshots(
        of: Message.self,
        """
        SELECT m.* FROM Words JOIN Message m ON m.id = Words.rowid WHERE Words MATCH ?
        ORDER BY m.date DESC, m.id DESC LIMIT 50
        """, word)
    }
    job.prepare = { try $0.attachWordIndex() }
    return job
  }
}

extension Baseline {
  /// The index has a file of its own beside the database, so that no other job builds it or keeps it
  /// up to date. Copies can share it, since the unsaved changes do not involve the rare word.
  fileprivate func attachWordIndex() throws {
    let files = try rows("SELECT file FROM pragma_database_list ORDER BY seq") { $0.text(0) }
    let index = URL(fileURLWithPath: files[0]).deletingLastPathComponent().path + "/words"
    if files.contains(index) { return }
    let isBuilt = FileManager.default.fileExists(atPath: index)
    try run("ATTACH ? AS search", forEach: [index]) { [$0] }
    if isBuilt { return }
    try execute(
      """
      CREATE VIRTUAL TABLE search.Words USING fts5 (body, content = '', detail = none);
      INSERT INTO Words (rowid, body) SELECT id, body FROM Message;
      """)
  }
}
