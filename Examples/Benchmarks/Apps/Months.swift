import Foundation

extension Calendar {
  /// The calendar that SQLite's date functions use.
  static let gregorianUTC = {
    var calendar = Calendar(identifier: .gregorian)
    calendar.timeZone = .gmt
    return calendar
  }()
}

extension Baseline {
  /// SQL for the start of the month of a date column, in ``Foundation/Calendar/gregorianUTC``.
  static func startOfMonth(_ column: String) -> String {
    let epoch = Int(Date.timeIntervalBetween1970AndReferenceDate)
    return "strftime('%s', \(column) + \(epoch), 'unixepoch', 'start of month') - \(epoch)"
  }
}
