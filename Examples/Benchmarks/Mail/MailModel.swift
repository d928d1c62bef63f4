import Foundation
import Keepsake

struct Account: Entity {
  var address = ""
  var threads = ToMany<MailThread>()

  static var rules: [Rule<Self>] {
    [.relationship(\.threads, inverse: \.account, onDelete: .cascade)]
  }
}

struct MailThread: Entity {
  var subject = ""
  var isStarred = false
  var account: ObjectID<Account>?
  var messages = ToMany<Message>()

  static var rules: [Rule<Self>] {
    [.relationship(\.messages, inverse: \.thread, onDelete: .cascade)]
  }
}

struct Message: Entity {
  enum Priority: Int, Codable, CaseIterable {
    case low, normal, high
  }

  struct Headers: Codable, Equatable {
    var recipients: [String] = []
    var client = ""
  }

  /// The server's name for the message.
  var key = UUID()
  var sender = ""
  var date = Date(timeIntervalSinceReferenceDate: 0)
  var isRead = false
  var priority = Priority.normal
  /// What the message cost to deliver.
  var cost: Decimal = 0
  /// The length of the body in bytes.
  var size = 0
  var thread: ObjectID<MailThread>?
  var headers = Headers()
  var body = ""
  var tags = ToMany<Tag>()
  var attachments = ToMany<Attachment>()

  static var rules: [Rule<Self>] {
    [
      .unique(\.key), .index(\.date), .index(\.thread, \.date), .index(\.isRead, \.thread),
      .index(\.sender),
      .relationship(\.tags, inverse: \.messages),
      .relationship(\.attachments, inverse: \.message, onDelete: .cascade),
    ]
  }
}

struct Tag: Entity {
  var name = ""
  var messages = ToMany<Message>()
}

struct Attachment: Entity {
  var name = ""
  var message: ObjectID<Message>?
  var contents = Data()
}

extension ObjectModel {
  static var mail: ObjectModel {
    get throws {
      try ObjectModel(Account.self, MailThread.self, Message.self, Tag.self, Attachment.self)
    }
  }
}
