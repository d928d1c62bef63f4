import Foundation

extension StoreAPI {
  /// A day, a month or the like, in a calendar and its time zone.
  public final class CalendarUnit: Sendable, Equatable {
    /// A stretch of time in which the answer is the same, in seconds since 2001.
    private struct Span {
      let start: Double
      let end: Double
      let number: Int
    }

    /// The unit.
    public let component: Calendar.Component

    /// The calendar.
    public let calendar: Calendar

    /// In order. A calendar takes microseconds to answer, and many dates share few spans.
    private let spans = Locked<[Span]>([])

    /// Returns nil for a component that is no stretch of time.
    init?(_ component: Calendar.Component, in calendar: Calendar) {
      guard
        calendar.dateInterval(of: component, for: Date(timeIntervalSinceReferenceDate: 0)) != nil
      else { return nil }
      self.component = component
      self.calendar = calendar
    }

    /// Whether the two are the same unit of the same calendar.
    public static func == (lhs: CalendarUnit, rhs: CalendarUnit) -> Bool {
      lhs.component == rhs.component && lhs.calendar == rhs.calendar
    }

    func start(containing seconds: Double) -> Double? { span(containing: seconds)?.start }
    func number(at seconds: Double) -> Int? { span(containing: seconds)?.number }

    private func span(containing seconds: Double) -> Span? {
      guard abs(seconds) < 1e12 else { return nil }
      return spans.withLock { spans in
        let place = spans.partitioningIndex { $0.end > seconds }
        if place < spans.count, spans[place].start <= seconds { return spans[place] }
        let date = Date(timeIntervalSinceReferenceDate: seconds)
        guard let interval = calendar.dateInterval(of: component, for: date) else { return nil }
        let span = Span(
          start: interval.start.timeIntervalSinceReferenceDate + 0,
          end: interval.end.timeIntervalSinceReferenceDate,
          number: calendar.component(component, from: date))
        // Two such weeks, one at the end of a month and one at the start, share a span.
        guard component != .weekOfMonth, span.start <= seconds, seconds < span.end else {
          return span
        }
        if spans.count < 4_096 { spans.insert(span, at: place) } else { spans = [span] }
        return span
      }
    }
  }
}
