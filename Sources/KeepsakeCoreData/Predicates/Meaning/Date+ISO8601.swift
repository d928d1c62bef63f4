import Foundation

extension Date {
  private static let calendar: Calendar = {
    var calendar = Calendar(identifier: .gregorian)
    calendar.timeZone = .gmt
    return calendar
  }()

  /// Reads `2024-03-01`, which may be followed by a time and a zone. With no zone it is in UTC.
  init?(iso8601 text: String) {
    var rest = text[...]
    func take(_ options: String) -> Bool {
      guard let first = rest.first, options.contains(first) else { return false }
      rest.removeFirst()
      return true
    }
    func number(_ length: Int, below limit: Int) -> Int? {
      let digits = rest.prefix(length)
      guard digits.count == length, digits.allSatisfy(\.isNumber) else { return nil }
      rest.removeFirst(length)
      return Int(digits).flatMap { $0 < limit ? $0 : nil }
    }
    guard let year = number(4, below: 10_000), take("-"), let month = number(2, below: 13),
      take("-"), let day = number(2, below: 32),
      let start = Self.calendar.date(from: DateComponents(year: year, month: month, day: day)),
      start.fields.prefix(3) == [year, month, day]
    else { return nil }
    var seconds = 0
    var fraction = 0.0
    if take("Tt ") {
      guard let hour = number(2, below: 24), take(":"), let minute = number(2, below: 60),
        let second = take(":") ? number(2, below: 60) : 0
      else { return nil }
      seconds = hour * 3600 + minute * 60 + second
      if take(".") {
        let digits = rest.prefix(while: \.isNumber)
        guard !digits.isEmpty, let value = Double("0.\(digits)") else { return nil }
        fraction = value
        rest = rest[digits.endIndex...]
      }
      _ = take(" ")
      let sign = rest.first == "-" ? -1 : 1
      if !take("Zz"), take("+-") {
        guard let hours = number(2, below: 24),
          let minutes = take(":") || !rest.isEmpty ? number(2, below: 60) : 0
        else { return nil }
        seconds -= sign * (hours * 3600 + minutes * 60)
      }
    }
    guard rest.isEmpty else { return nil }
    self = start + Double(seconds) + fraction
  }

  /// The date in UTC, with as many decimals as it takes to read back the same. It is nil outside
  /// the years 1 to 9999.
  package var iso8601Text: String? {
    let seconds = timeIntervalSinceReferenceDate
    let end = 252_423_993_600.0
    guard (Date.distantPast.timeIntervalSinceReferenceDate..<end).contains(seconds) else {
      return nil
    }
    let whole = seconds.rounded(.down)
    let parts = zip(Date(timeIntervalSinceReferenceDate: whole).fields, [4, 2, 2, 2, 2, 2]).map {
      String(repeating: "0", count: max($1 - String($0).count, 0)) + String($0)
    }
    var fraction = ""
    for decimals in 1...30 where whole + (Double("0" + fraction) ?? 0) != seconds {
      let text = String(format: "%.\(decimals)f", seconds - whole)
      if text.first == "0" { fraction = String(text.dropFirst()) }
    }
    return "\(parts[..<3].joined(separator: "-"))T\(parts[3...].joined(separator: ":"))\(fraction)Z"
  }

  private var fields: [Int] {
    let all = Self.calendar.dateComponents(
      [.year, .month, .day, .hour, .minute, .second], from: self)
    return [all.year, all.month, all.day, all.hour, all.minute, all.second].map { $0 ?? 0 }
  }
}
