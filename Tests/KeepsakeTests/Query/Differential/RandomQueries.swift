import Foundation
import Keepsake

/// Makes random conditions, each with its meaning in plain Swift.
final class RandomQueries {
  private var generator: SeededGenerator

  let graph = PlainGraph()

  /// Whether only the members of the object under test are read, so that a large world stays quick.
  let staysNear: Bool

  init(seed: Int, staysNear: Bool = false) {
    generator = SeededGenerator(seed: seed)
    self.staysNear = staysNear
  }

  func roll(_ sides: Int) -> Int { Int.random(in: 0..<sides, using: &generator) }
  func pick<Value>(_ values: [Value]) -> Value { values[roll(values.count)] }
  func pickOrNil<Value>(_ values: [Value]) -> Value? {
    values.isEmpty || roll(4) == 0 ? nil : pick(values)
  }

  /// Mostly the innermost object, and sometimes an outer one or one beyond links.
  func subject(_ scopes: [QuerySubject]) -> QuerySubject {
    var subject = roll(4) == 0 ? pick(scopes) : scopes[scopes.count - 1]
    while roll(4) == 0 { subject = pick(subject.links()) }
    return subject
  }

  /// A to-many relationship, perhaps filtered, or nil if none may be read here.
  func members(_ scopes: [QuerySubject], depth: Int) -> (any SpecimenMembers)? {
    guard !staysNear || scopes.count == 1 else { return nil }
    return filtered(pick((staysNear ? scopes[0] : subject(scopes)).members), scopes, depth: depth)
  }

  func filtered(_ members: any SpecimenMembers, _ scopes: [QuerySubject], depth: Int)
    -> any SpecimenMembers
  {
    var members = members
    for _ in 0..<pick([0, 0, 1, 1, 2]) {
      members = members.filter(scopes) { condition($0, depth: roll(depth)) }
    }
    return members
  }

  func condition(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Bool> {
    func inner(_ deeper: [QuerySubject]? = nil) -> QueryTerm<Bool> {
      condition(deeper ?? scopes, depth: roll(depth))
    }
    guard depth > 0 else { return leaf(scopes) }
    switch roll(11) {
    case 0, 1:
      let (a, b) = (inner(), inner())
      return QueryTerm(query: a.query && b.query) { a.holds($0) && b.holds($0) }
    case 2:
      let (a, b) = (inner(), inner())
      return QueryTerm(query: a.query || b.query) { a.holds($0) || b.holds($0) }
    case 3:
      let a = inner()
      return QueryTerm(query: !a.query) { !a.holds($0) }
    case 4: return members(scopes, depth: 1)?.contains(scopes) { inner($0) } ?? inner()
    case 5: return members(scopes, depth: 1)?.allSatisfy(scopes) { inner($0) } ?? inner()
    case 6:
      guard let members = members(scopes, depth: depth) else { return inner() }
      return compare(members.count, subject(scopes).number, [0, 1, 2])
    default: return comparison(scopes, depth: min(depth, 2))
    }
  }

  /// Compares values that are worked out.
  private func comparison(_ scopes: [QuerySubject], depth: Int) -> QueryTerm<Bool> {
    switch roll(7) {
    case 0, 1, 2:
      compare(integer(scopes, depth: depth), integer(scopes, depth: 0), PlainSpecimen.numbers)
    case 3: compare(real(scopes, depth: depth), real(scopes, depth: 0), PlainSpecimen.weights)
    case 4: compare(decimal(scopes, depth: depth), decimal(scopes, depth: 0), PlainSpecimen.prices)
    case 5: compare(date(scopes, depth: depth), date(scopes, depth: 0), PlainSpecimen.dates)
    default: compare(text(scopes, depth: depth), text(scopes, depth: 0), ["", "a", "aa", "\u{E9}"])
    }
  }

  private func leaf(_ scopes: [QuerySubject]) -> QueryTerm<Bool> {
    let (a, b) = (subject(scopes), subject(scopes))
    let texts = PlainSpecimen.texts.map(\.precomposedStringWithCanonicalMapping)
    return switch roll(9) {
    case 0: a.flag
    case 1: a.isIn(Set(graph.world.all.map(\.id).filter { _ in roll(3) == 0 }))
    case 2, 3: compare(a.number, b.number, PlainSpecimen.numbers)
    case 4: compare(a.weight, b.weight, PlainSpecimen.weights)
    case 5: compare(a.price, b.price, PlainSpecimen.prices)
    case 6: compare(pick([a.text, a.note]), b.note, texts)
    case 7: compare(a.date, b.date, PlainSpecimen.dates)
    default: search(pick([a.text, a.note]), for: pick(PlainSpecimen.texts))
    }
  }

  func compare<Value: Comparable & Sendable>(
    _ a: QueryTerm<Value>, _ other: QueryTerm<Value>, _ pool: [Value]
  ) -> QueryTerm<Bool> {
    let constant = roll(3) == 0 ? pickOrNil(pool) : pick(pool)
    let b = roll(4) == 0 ? other : nil
    func term(_ query: QueryCondition, _ test: @escaping (Value?, Value?) -> Bool) -> QueryTerm<
      Bool
    > {
      QueryTerm(query: query) { scopes in
        test(a.plain(scopes), b.map { $0.plain(scopes) } ?? constant)
      }
    }
    func ordered(_ query: QueryCondition, _ test: @escaping (Value, Value) -> Bool) -> QueryTerm<
      Bool
    > {
      term(query) { left, right in left.flatMap { left in right.map { test(left, $0) } } ?? false }
    }
    let left = a.query
    switch roll(9) {
    case 0, 1: return term(b.map { left == $0.query } ?? (left == constant), ==)
    case 2: return term(b.map { left != $0.query } ?? (left != constant), !=)
    case 3: return ordered(b.map { left < $0.query } ?? (left < constant), <)
    case 4: return ordered(b.map { left <= $0.query } ?? (constant >= left), <=)
    case 5: return ordered(b.map { left > $0.query } ?? (constant < left), >)
    case 6: return ordered(b.map { left >= $0.query } ?? (left >= constant), >=)
    case 7:
      let values = (0..<roll(5)).map { _ in pickOrNil(pool) }
      return term(left.isIn(values)) { value, _ in values.contains(value) }
    default:
      let ends = [pick(pool), pick(pool)].sorted()
      let range = ends[0]..<ends[1]
      return term(left.isWithin(range)) { value, _ in value.map(range.contains) ?? false }
    }
  }

  private func search(_ text: QueryTerm<String>, for sought: String) -> QueryTerm<Bool> {
    let options = TextOptions(rawValue: roll(2) * roll(4))
    func fold(_ text: String) -> [Character] {
      let cased = options.contains(.caseInsensitive) ? text.lowercased() : text
      return cased.map {
        options.contains(.diacriticInsensitive) ? ["é": "e", "É": "E"][$0] ?? $0 : $0
      }
    }
    func term(_ query: QueryCondition, _ test: @escaping ([Character], [Character]) -> Bool)
      -> QueryTerm<Bool>
    {
      QueryTerm(query: query) { text.plain($0).map { test(fold($0), fold(sought)) } ?? false }
    }
    return switch roll(3) {
    case 0: term(text.query.hasPrefix(sought, options: options)) { $0.starts(with: $1) }
    case 1: term(text.query.hasSuffix(sought, options: options)) { $0.suffix($1.count) == $1[...] }
    default: term(text.query.contains(sought, options: options)) { $1.isEmpty || $0.contains($1) }
    }
  }
}
