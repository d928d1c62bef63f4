import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct CalendarTests {
  struct Event: Entity { var date = Date() }

  private static func date(_ text: String) -> Date { try! Date(text, strategy: .iso8601) }

  private static func events(from start: String, count: Int, every step: TimeInterval) -> [Event] {
    (0..<count).map { Event(date: date(start).addingTimeInterval(Double($0) * step)) }
  }

  @Test(arguments: TestStore.all)
  func aDayOnWhichTheClocksChangeHasItsOwnLength(store: TestStore) async throws {
    let events =
      Self.events(from: "2024-03-09T05:00:00Z", count: 48, every: 3_600)
      + Self.events(from: "2024-11-03T04:00:00Z", count: 26, every: 3_600)
    let calendar = Inbox.calendar("America/New_York")
    try await store.inEveryState(events) { context throws in
      let days = Event.all.grouped { $0.date.start(of: .day, in: calendar) }
      #expect(try await context.fetch(days.select(\.count)).map(\.values) == [24, 23, 1, 25, 1])
      let hours = try await context.fetch(
        Event.all.offset(48).limit(4).select { $0.date.component(.hour, in: calendar) })
      #expect(hours == [0, 1, 1, 2])
    }
  }

  /// São Paulo once skipped midnight, Lord Howe moves by half an hour, Samoa left out a day, and a
  /// Japanese year can end in April.
  private static let oddities: [(String, Calendar.Identifier, String)] = [
    ("America/Sao_Paulo", .gregorian, "2018-11-04T03:00:00Z"),
    ("America/Sao_Paulo", .gregorian, "2018-02-18T02:00:00Z"),
    ("Australia/Lord_Howe", .gregorian, "2024-04-06T15:00:00Z"),
    ("Australia/Lord_Howe", .gregorian, "2024-10-05T15:30:00Z"),
    ("Pacific/Apia", .gregorian, "2011-12-30T10:00:00Z"),
    ("Asia/Tokyo", .japanese, "2019-04-30T15:00:00Z"),
    ("Europe/Berlin", .iso8601, "2020-12-31T23:00:00Z"),
    ("Asia/Jerusalem", .hebrew, "2024-10-02T21:00:00Z"),
  ]

  @Test(arguments: oddities)
  func eachDateGetsTheCalendarsAnswerWhateverCameBefore(
    zone: String, kind: Calendar.Identifier, moment: String
  ) async throws {
    let calendar = Inbox.calendar(zone, kind)
    let dates = (-7...7).map { Self.date(moment).addingTimeInterval(Double($0) * 900) }
    let context = try await PersistentContainer.forTesting(Event.self).newBackgroundContext()
    try await context.insert(contentsOf: dates.map(Event.init))
    let units: [Calendar.Component] = [
      .era, .year, .yearForWeekOfYear, .quarter, .month, .weekOfYear, .weekOfMonth, .weekday,
      .weekdayOrdinal, .day, .hour, .minute,
    ]
    for unit in units {
      for direction in [SortDirection.ascending, .descending] {
        let rows = try await context.fetch(
          Event.all.sorted(by: \.date, direction).select {
            ($0.date.start(of: unit, in: calendar), $0.date.component(unit, in: calendar))
          })
        let ordered = direction == .ascending ? dates : dates.reversed()
        let starts = ordered.map { calendar.dateInterval(of: unit, for: $0)?.start }
        let numbers: [Int?] = ordered.map { calendar.component(unit, from: $0) }
        #expect(rows.map(\.0) == starts, "\(unit)")
        #expect(rows.map(\.1) == numbers, "\(unit)")
      }
    }
  }

  @Test func aComponentThatIsNoLengthOfTimeIsRefused() async throws {
    let context = try await PersistentContainer.forTesting(Event.self).newBackgroundContext()
    await #expect(throws: QueryError.self) {
      try await context.fetch(Event.all.select { $0.date.start(of: .timeZone, in: Inbox.utc) })
    }
  }
}
