import Foundation
import Keepsake

/// Makes random calculations. Up to a depth of 2, none overflows, and sums of decimals are exact.
extension RandomQueries {
  private typealias Maker<Value> = ([QuerySubject], _ depth: Int) -> QueryTerm<Value>

  private static let calendars: [Calendar] = [
    "UTC", "America/New_York", "Asia/Kathmandu", "Australia/Lord_Howe",
  ].enumerated().map { place, zone in
    var calendar = Calendar(identifier: .gregorian)
    calendar.timeZone = TimeZone(identifier: zone)!
    calendar.firstWeekday = 1 + place % 2
    return calendar
  }

  /// A value of any type.
  func value(_ scopes: [QuerySubject], depth: Int) -> any OrderedTerm {
    switch roll(8) {
    case 0, 1: return integer(scopes, depth: depth)
    case 2: return real(scopes, depth: depth)
    case 3: return decimal(scopes, depth: depth)
    case 4: return date(scopes, depth: depth)
    case 5 where depth > 0:
      guard let members = members(scopes, depth: depth) else { return subject(scopes).price }
      return aggregate(of: members, scopes, depth: depth - 1)
    default: return text(scopes, depth: depth)
    }
  }

  /// Any aggregate of some members.
  func aggregate(of members: any SpecimenMembers, _ scopes: [QuerySubject], depth: Int)
    -> any OrderedTerm
  {
    let isLeast = roll(2) == 0
    switch roll(12) {
    case 0: return members.sum(scopes) { integer($0, depth: depth) }
    case 1: return members.sum(scopes) { real($0, depth: depth) }
    case 2: return members.sum(scopes) { decimal($0, depth: depth) }
    case 3: return members.integerAverage(scopes) { integer($0, depth: depth) }
    case 4: return members.realAverage(scopes) { real($0, depth: depth) }
    case 5: return members.decimalAverage(scopes) { decimal($0, depth: depth) }
    case 6: return members.extreme(isLeast: isLeast, scopes) { integer($0, depth: depth) }
    case 7: return members.extreme(isLeast: isLeast, scopes) { decimal($0, depth: depth) }
    case 8: return members.extreme(isLeast: isLeast, scopes) { date($0, depth: depth) }
    case 9: return members.extreme(isLeast: isLeast, scopes) { text($0, depth: depth) }
    default: return members.count
    }
  }

  func integer(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Int> {
    guard depth > 0 else { return subject(scopes).number }
    switch roll(10) {
    case 0, 1: return bits(integer(scopes, depth: depth - 1), integer(scopes, depth: roll(depth)))
    case 2: return quotient(integer(scopes, depth: depth - 1), integer(scopes, depth: roll(depth)))
    case 3: return members(scopes, depth: depth)?.count ?? subject(scopes).number
    case 4:
      let a = date(scopes, depth: depth - 1)
      let calendar = pick(Self.calendars)
      let unit: Calendar.Component = pick([.year, .month, .weekOfYear, .weekday, .day, .hour])
      return a.map(a.query.component(unit, in: calendar)) { calendar.component(unit, from: $0) }
    case 5 where roll(2) == 0:
      let a = real(scopes, depth: depth - 1)
      return a.map(a.query.converted(to: Int.self)) { Int($0) }
    case 5:
      let a = decimal(scopes, depth: depth - 1)
      return a.map(a.query.converted(to: Int.self)) { Double($0.description).map { Int($0) } }
    default: return number(scopes, depth: depth, PlainSpecimen.numbers, integer)
    }
  }

  func real(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Double> {
    guard depth > 0 else { return subject(scopes).weight }
    switch roll(10) {
    case 0:
      let a = integer(scopes, depth: depth - 1)
      return a.map(a.query.converted(to: Double.self)) { Double($0) }
    case 1:
      let a = decimal(scopes, depth: depth - 1)
      return a.map(a.query.converted(to: Double.self)) { Double($0.description) }
    case 2:
      let (a, b) = (real(scopes, depth: depth - 1), subject(scopes).weight)
      let divisor = b.map(b.query + 3.0) { $0 + 3.0 }
      return a.map(with: divisor, a.query / divisor.query) { $0 / $1 }
    case 3:
      let (a, b) = (date(scopes, depth: depth - 1), subject(scopes).date)
      return a.map(with: b, a.query.timeIntervalSince(b.query)) { $0.timeIntervalSince($1) }
    case 4:
      return members(scopes, depth: depth)?.integerAverage(scopes) { integer($0, depth: depth - 1) }
        ?? subject(scopes).weight
    default: return number(scopes, depth: depth, PlainSpecimen.weights, real)
    }
  }

  func decimal(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Decimal> {
    guard depth > 0 else { return subject(scopes).price }
    switch roll(8) {
    case 0:
      let a = integer(scopes, depth: depth - 1)
      return a.map(a.query.converted(to: Decimal.self)) { Decimal($0) }
    case 1:
      let a = subject(scopes).weight
      return a.map(a.query.converted(to: Decimal.self)) { Decimal(string: $0.description) }
    case 2:
      let a = decimal(scopes, depth: depth - 1)
      let divisor = Decimal(pick([2, -5, 8]))
      return a.map(a.query / divisor) { $0 / divisor }
    default: return number(scopes, depth: depth, PlainSpecimen.prices, decimal)
    }
  }

  func date(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Date> {
    guard depth > 0 else { return subject(scopes).date }
    guard roll(3) > 0 else { return choice(scopes, depth: depth, PlainSpecimen.dates, date) }
    let a = date(scopes, depth: depth - 1)
    switch roll(5) {
    case 0:
      let seconds: TimeInterval = pick([1, 3_600, 86_400])
      return a.map(a.query - seconds) { $0.addingTimeInterval(-seconds) }
    case 1:
      let b = subject(scopes).weight
      return a.map(with: b, a.query + b.query) { $0.addingTimeInterval($1) }
    default:
      let calendar = pick(Self.calendars)
      let unit: Calendar.Component = pick([.year, .month, .weekOfYear, .day, .hour])
      return a.map(a.query.start(of: unit, in: calendar)) {
        calendar.dateInterval(of: unit, for: $0)?.start
      }
    }
  }

  func text(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<String> {
    guard depth > 0 else { return roll(2) == 0 ? subject(scopes).text : subject(scopes).note }
    let constants = ["", "a", "\u{E9}"]
    guard roll(3) > 0 else { return choice(scopes, depth: depth, constants, text) }
    let a = text(scopes, depth: depth - 1)
    let constant = pick(constants)
    switch roll(6) {
    case 0: return a.map(a.query + constant) { $0 + constant }
    case 1: return a.map(constant + a.query) { constant + $0 }
    case 2: return a.map(a.query.lowercased()) { $0.lowercased() }
    case 3: return a.map(a.query.uppercased()) { $0.uppercased() }
    default:
      let b = text(scopes, depth: 0)
      return a.map(with: b, a.query + b.query) { $0 + $1 }
    }
  }

  /// What can be done with a value of any type.
  private func choice<Value: Comparable>(
    _ scopes: [QuerySubject], depth: Int, _ pool: [Value], _ make: Maker<Value>
  ) -> QueryTerm<Value> {
    if roll(2) == 0, let members = members(scopes, depth: depth) {
      return members.extreme(isLeast: roll(2) == 0, scopes) { make($0, depth - 1) }
    }
    let first = make(scopes, depth - 1)
    return roll(2) == 0 ? first.orElse(pick(pool)) : first.orElse(make(scopes, roll(depth)))
  }

  /// What can be done with a number of any type.
  private func number<Value: SignedNumeric & Comparable>(
    _ scopes: [QuerySubject], depth: Int, _ pool: [Value], _ make: Maker<Value>
  ) -> QueryTerm<Value> {
    if roll(4) == 0 { return choice(scopes, depth: depth, pool, make) }
    if roll(3) == 0, let members = members(scopes, depth: depth) {
      return members.sum(scopes) { make($0, depth - 1) }
    }
    let (a, b) = (make(scopes, depth - 1), make(scopes, roll(depth)))
    let constant = pick(pool)
    switch roll(8) {
    case 0: return a.map(with: b, a.query + b.query) { $0 + $1 }
    case 1: return a.map(with: b, a.query - b.query) { $0 - $1 }
    case 2: return a.map(with: b, a.query * b.query) { $0 * $1 }
    case 3: return a.map(a.query + constant) { $0 + constant }
    case 4: return a.map(constant - a.query) { constant - $0 }
    case 5: return a.map(constant * a.query) { constant * $0 }
    case 6: return a.map(-a.query) { -$0 }
    default: return a.map(abs(a.query)) { abs($0) }
    }
  }

  private func quotient(_ a: QueryTerm<Int>, _ b: QueryTerm<Int>) -> QueryTerm<Int> {
    let odd = b.map(b.query | 1) { $0 | 1 }
    let constant = pick([-2, 3])
    switch roll(4) {
    case 0: return a.map(with: odd, a.query / odd.query) { $0 / $1 }
    case 1: return a.map(with: odd, a.query % odd.query) { $0 % $1 }
    case 2: return odd.map(constant / odd.query) { constant / $0 }
    default: return a.map(a.query % constant) { $0 % constant }
    }
  }

  private func bits(_ a: QueryTerm<Int>, _ b: QueryTerm<Int>) -> QueryTerm<Int> {
    let mask = pick([1, 2, -2])
    let places = b.map(b.query % 4) { $0 % 4 }
    switch roll(7) {
    case 0: return a.map(with: b, a.query & b.query) { $0 & $1 }
    case 1: return a.map(with: b, a.query | b.query) { $0 | $1 }
    case 2: return a.map(with: b, a.query ^ b.query) { $0 ^ $1 }
    case 3: return a.map(a.query & mask) { $0 & mask }
    case 4: return a.map(~a.query) { ~$0 }
    case 5: return a.map(with: places, a.query << places.query) { $0 << $1 }
    default: return a.map(with: places, a.query >> places.query) { $0 >> $1 }
    }
  }
}
