import Foundation
import Keepsake

/// Five years of mail. At full size it has 4 accounts, 2,000 threads, 300,000 messages, 50 tags and
/// 300 attachments of 200 KB.
///
/// Threads, senders and tags with low numbers have the most messages.
struct MailSample: SampleApp {
  static let fullSize = 300_000

  let accounts = IDRange<Account>(count: 4)
  let tags: IDRange<Tag>
  let threads: IDRange<MailThread>
  let messages: IDRange<Message>
  let attachments: IDRange<Attachment>

  /// - Parameter size: The number of messages.
  init(size: Int) {
    tags = IDRange(count: 50, after: accounts)
    threads = IDRange(count: size / 150, after: tags)
    messages = IDRange(count: size, after: threads)
    attachments = IDRange(count: size / 1_000, after: messages)
  }

  var model: ObjectModel { get throws { try .mail } }

  func makeContents() -> [any Batch] {
    [
      NewObjects(accounts) { Account(address: "me@account\($0).example") },
      NewObjects(tags) { Tag(name: "Tag \($0)") },
      NewObjects(threads, thread),
      NewObjects(messages, message),
      NewObjects(attachments, attachment),
      Taggings(
        links: (0..<messages.count).flatMap { number in
          tagNumbers(ofMessage: number).map { (messages[number], tags[$0]) }
        }),
    ]
  }

  /// Three edited messages, one new one and one edited thread.
  var unsavedChanges: [any Batch] {
    func editing(_ number: Int, _ edit: (inout Message) -> Void) -> any Batch {
      Change(editing: messages[number], message(number), edit)
    }
    return [
      editing(messages.count - 1) { $0.isRead.toggle() },
      editing(messages.count - 10) { $0.thread = threads[4] },
      editing(messages.count / 2) {
        $0.sender = "someone.new@mail.example"
        $0.cost += 1
      },
      Change(inserting: arrival(0)),
      Change(editing: threads[8], thread(8)) {
        $0.subject = "Agenda: \($0.subject)"
        $0.isStarred.toggle()
      },
    ]
  }

  func thread(_ number: Int) -> MailThread {
    var random = SeededGenerator(for: "thread", number)
    let subject = "\(MailText.word(using: &random)) \(MailText.word(using: &random)) \(number)"
    return MailThread(
      subject: subject, isStarred: number % 20 == 10, account: accounts[number % accounts.count])
  }

  /// A message that is later than any with a lower number. A tenth are unread.
  func message(_ number: Int) -> Message {
    var random = SeededGenerator(for: "message", number)
    let interval = max(5 * 365 * 86_400 / messages.count, 1)
    let time = 630_000_000 + number * interval + random.number(below: interval)
    let hasRareWord = number < messages.count && random.chance(oneIn: 100)
    let body = MailText.body(hasRareWord: hasRareWord, using: &random)
    func address() -> String { "person\(random.skewedNumber(below: 500))@mail.example" }
    let sender = address()
    let recipients = [address(), address()]
    return Message(
      key: random.uuid(), sender: sender, date: Date(timeIntervalSinceReferenceDate: Double(time)),
      isRead: !random.chance(oneIn: 10), priority: random.element(of: Message.Priority.allCases),
      cost: Decimal(cents: random.number(below: 10_000)), size: body.utf8.count,
      thread: threads[random.skewedNumber(below: threads.count)],
      headers: Message.Headers(recipients: recipients, client: "Mailer \(random.number(below: 9))"),
      body: body)
  }

  /// An unread message for the first account, which is newer than the sample's.
  func arrival(_ number: Int) -> Message {
    var message = message(messages.count + number)
    message.isRead = false
    message.thread = threads[number % (threads.count / accounts.count) * accounts.count]
    return message
  }

  private func attachment(_ number: Int) -> Attachment {
    var random = SeededGenerator(for: "attachment", number)
    let contents = (0..<25_000).map { _ in random.next() }.withUnsafeBytes { Data($0) }
    return Attachment(
      name: "scan \(random.number(below: 1_000_000)).pdf",
      message: messages[random.number(below: messages.count)], contents: contents)
  }

  /// A third of the messages have one or two tags.
  private func tagNumbers(ofMessage number: Int) -> [Int] {
    var random = SeededGenerator(for: "tags", number)
    guard random.chance(oneIn: 3) else { return [] }
    let first = random.skewedNumber(below: tags.count)
    let second = random.skewedNumber(below: tags.count)
    return first < second ? [first, second] : [first]
  }
}
