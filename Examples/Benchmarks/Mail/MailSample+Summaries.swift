import Foundation
import Keepsake

extension MailSample {
  /// Figures over many messages.
  var summaries: [ReadJob] {
    [
      ReadJob("Distinct senders") {
        try await $0.fetch(Message.all.distinct(\.sender))
      } sql: {
        try $0.rows("SELECT DISTINCT sender FROM Message ORDER BY sender") { $0.text(0) }
      },
      ReadJob("Sum of decimals, against cents") {
        try await $0.fetch(Message.all.sum(of: \.cost))
      } sql: {
        try $0.rows("SELECT sum(cost) FROM Message") { $0.cents(0) }
      },
      ReadJob("Several aggregates in one pass") {
        try await $0.fetch(
          Message.all.aggregates {
            ($0.count, $0.sum(of: \.size), $0.maximum(of: \.size), $0.minimum(of: \.date))
          })
      } sql: {
        try $0.rows("SELECT count(*), sum(size), max(size), min(date) FROM Message") {
          ($0.int(0), $0.int(1), $0.int(2), $0.date(3))
        }
      },
      ReadJob("Count by month") {
        try await $0.fetch(
          Message.all.grouped(by: { $0.date.start(of: .month, in: .gregorianUTC) })
            .sortedByKey(.descending).select { $0.count })
      } sql: {
        try $0.rows(
          """
          SELECT \(Baseline.startOfMonth("date")) AS month, count(*) FROM Message
          GROUP BY month ORDER BY month DESC
          """
        ) { ($0.date(0), $0.int(1)) }
      },
      ReadJob("Groups filtered, sorted and limited: senders of the most unread text") {
        try await $0.fetch(
          Message.filter { !$0.isRead }.grouped(by: { $0.sender }).filter { $0.count > 3 }
            .sorted(by: { $0.sum(of: \.size) }, .descending).limit(10)
            .select { ($0.count, $0.sum(of: \.size)) })
      } sql: {
        try $0.rows(
          """
          SELECT sender, count(*), sum(size) FROM Message WHERE isRead = 0
          GROUP BY +sender HAVING count(*) > 3 ORDER BY sum(size) DESC LIMIT 10
          """
        ) { ($0.text(0), $0.int(1), $0.int(2)) }
      },
      ReadJob("Two group keys: count by account and read flag") {
        try await $0.fetch(
          Message.all.grouped(by: { ($0.thread.account.objectID, $0.isRead) })
            .sortedByKey(.ascending).select { $0.count })
      } sql: {
        try $0.rows(
          """
          SELECT t.account, m.isRead, count(*) FROM Message m JOIN MailThread t ON t.id = m.thread
          GROUP BY 1, 2 ORDER BY 1, 2
          """
        ) { ($0.id(0, of: Account.self), $0.bool(1), $0.int(2)) }
      },
    ]
  }
}
