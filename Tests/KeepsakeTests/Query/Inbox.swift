import Foundation
import Keepsake
import KeepsakeTesting

/// Threads of messages, for queries of the kind that a screen makes.
enum Inbox {
  struct Flags: OptionSet, AttributeValue {
    let rawValue: UInt8

    static let starred = Flags(rawValue: 1)
    static let answered = Flags(rawValue: 2)
    static let junk = Flags(rawValue: 128)
  }

  struct Thread: Entity {
    var title = ""
    var messages = ToMany<Message>()

    static var rules: [Rule<Self>] {
      [.relationship(\.messages, inverse: \.thread, onDelete: .cascade)]
    }
  }

  struct Message: Entity {
    var name = ""
    var body = ""
    var size = 0
    var isRead = false
    var date = Inbox.day(1, 1)
    var sent: Date?
    var sender: String?
    var flags = Flags()
    var thread: ObjectID<Thread>?

    static var rules: [Rule<Self>] { [.index(\.thread, \.date), .index(\.isRead, \.size)] }
  }

  static let utc = calendar("UTC")

  static func calendar(_ zone: String, _ kind: Calendar.Identifier = .gregorian) -> Calendar {
    var calendar = Calendar(identifier: kind)
    calendar.timeZone = TimeZone(identifier: zone)!
    return calendar
  }

  /// The start of a day of 2024.
  static func day(_ month: Int, _ day: Int) -> Date {
    utc.date(from: DateComponents(year: 2024, month: month, day: day))!
  }

  /// Thread X has a and b, Y has c and d, Z has nothing, and e has no thread.
  static func fill(_ graph: ObjectGraph) -> [ObjectID<Thread>] {
    let ids = ["X", "Y", "Z"].map { graph.insert(Thread(title: $0)).objectID }
    let messages = [
      Message(name: "a", size: 600, isRead: true, date: day(1, 5), sender: "Ann", thread: ids[0]),
      Message(name: "b", size: 400, date: day(2, 9), sender: "Bo", flags: .junk, thread: ids[0]),
      Message(name: "c", size: 100, date: day(1, 20), flags: .starred, thread: ids[1]),
      Message(
        name: "d", size: 200, date: day(3, 1), sent: day(1, 2), sender: "Ann", thread: ids[1]),
      Message(name: "e", isRead: true, date: day(1, 31), flags: [.starred, .answered]),
    ]
    for message in messages { graph.insert(message) }
    return ids
  }

  /// Runs `check` on the inbox in every state.
  static func check(
    on store: TestStore, _ check: @Sendable (ObjectGraph, [ObjectID<Thread>]) throws -> Void
  ) async throws {
    try await store.inEveryState(Thread.self, Message.self, make: fill) { context, threads in
      try await context.perform { try check($0, threads) }
    }
  }

  /// Opens a stack in which the inbox is saved.
  static func open(_ store: StoreDescription) async throws -> PersistentContainer {
    let container = try await PersistentContainer.open(
      model: ObjectModel(Thread.self, Message.self), store: store)
    _ = try await container.transaction { fill($0) }
    return container
  }
}

extension ObjectGraph {
  /// The names of the messages that a query chooses, run together.
  func messageNames(_ query: Query<Inbox.Message>) throws -> String {
    try fetch(query).map(\.name).joined()
  }

  func messageNames(where test: (QueryPath<Inbox.Message>) -> QueryCondition) throws -> String {
    try messageNames(Inbox.Message.filter(test))
  }

  /// The titles of the threads that a query chooses, run together.
  func threadTitles(_ query: Query<Inbox.Thread>) throws -> String {
    try fetch(query).map(\.title).joined()
  }
}
