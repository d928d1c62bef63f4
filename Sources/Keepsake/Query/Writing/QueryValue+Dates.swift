import Foundation

extension QueryValue where Value == Date {
  /// The date some seconds later.
  public static func + (lhs: Self, rhs: TimeInterval) -> Self {
    lhs.calculating(.add, .constant(rhs))
  }

  /// The date some seconds later.
  public static func + (lhs: Self, rhs: QueryValue<TimeInterval>) -> Self {
    lhs.calculating(.add, rhs.node)
  }

  /// The date some seconds earlier.
  public static func - (lhs: Self, rhs: TimeInterval) -> Self { lhs + -rhs }

  /// The date some seconds earlier.
  public static func - (lhs: Self, rhs: QueryValue<TimeInterval>) -> Self { lhs + -rhs }

  /// The seconds from another date to this one.
  public func timeIntervalSince(_ other: Self) -> QueryValue<TimeInterval> {
    calculating(.subtract, other.node)
  }

  /// The seconds from a constant date to this one.
  public func timeIntervalSince(_ other: Date) -> QueryValue<TimeInterval> {
    calculating(.subtract, .constant(other))
  }

  /// The first moment of the day, week, month or the like that the date lies in, in a calendar and its
  /// time zone.
  public func start(of component: Calendar.Component, in calendar: Calendar) -> Self {
    calculating(Calculation.Function.start, component, calendar)
  }

  /// The date's hour, weekday, month or the like, as a calendar numbers it in its time zone.
  public func component(_ component: Calendar.Component, in calendar: Calendar) -> QueryValue<Int> {
    calculating(Calculation.Function.component, component, calendar)
  }

  private func calculating<Result>(
    _ function: (StoreAPI.CalendarUnit) -> Calculation.Function, _ component: Calendar.Component,
    _ calendar: Calendar
  ) -> QueryValue<Result> {
    StoreAPI.CalendarUnit(component, in: calendar).map { calculating(function($0)) }
      ?? QueryValue<Result>(.unsupported("is divided by \(component), which is no length of time"))
  }
}
