import Foundation

extension StoreAPI {
  /// A day, a month or the like, in a calendar and its time zone.
  public final class CalendarUnit: Sendable, Equatable {
    /// A stretch of time in which the answer is the same, in seconds since 2001.
    private struct Span: Equatable {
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
        guard let span = lookUp(seconds) else { return nil }
        // A week can end in the next month, a year in the next era, and an hour can overlap the next
        // where the clocks move by less. The dates in such a span do not all have one answer.
        guard span.start <= seconds, seconds < span.end, lookUp(span.start) == span,
          lookUp(span.end - 0.001) == span
        else { return span }
        if spans.count < 4_096 { spans.insert(span, at: place) } else { spans = [span] }
        return span
      }
    }

    private func lookUp(_ seconds: Double) -> Span? {
      let date = Date(timeIntervalSinceReferenceDate: seconds)
      guard let interval = calendar.dateInterval(of: component, for: date) else { return nil }
      return Span(
        start: interval.start.timeIntervalSinceReferenceDate + 0,
        end: interval.end.timeIntervalSinceReferenceDate,
        number: calendar.component(component, from: date))
    }
  }
}
