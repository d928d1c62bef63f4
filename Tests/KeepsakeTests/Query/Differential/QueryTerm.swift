import Foundation
import Keepsake

/// One value written twice: for a query, and as plain Swift over an array.
struct QueryTerm<Value: Sendable> {
  let query: QueryValue<Value>
  /// Takes the object under test, followed by the member of each enclosing to-many test.
  let plain: ([PlainSpecimen]) -> Value?

  func holds(_ scopes: [PlainSpecimen]) -> Bool where Value == Bool { plain(scopes) == true }

  /// A function of this value, which is nil if this is.
  func map<Result>(_ query: QueryValue<Result>, _ function: @escaping (Value) -> Result?)
    -> QueryTerm<Result>
  {
    QueryTerm<Result>(query: query) { plain($0).flatMap(function) }
  }

  /// A function of this value and another, which is nil if either is.
  func map<Other, Result>(
    with other: QueryTerm<Other>, _ query: QueryValue<Result>,
    _ function: @escaping (Value, Other) -> Result?
  ) -> QueryTerm<Result> {
    QueryTerm<Result>(query: query) { scopes in
      guard let a = plain(scopes), let b = other.plain(scopes) else { return nil }
      return function(a, b)
    }
  }

  func orElse(_ other: Self) -> Self {
    QueryTerm(query: query ?? other.query) { plain($0) ?? other.plain($0) }
  }

  func orElse(_ constant: Value) -> Self {
    QueryTerm(query: query ?? constant) { plain($0) ?? constant }
  }
}

/// A term that can be sorted, grouped and selected, so that its type can be chosen at random.
protocol OrderedTerm {
  associatedtype Value: Comparable, Hashable, Sendable
  var query: QueryValue<Value> { get }
  var plain: ([PlainSpecimen]) -> Value? { get }
}

extension QueryTerm: OrderedTerm where Value: Comparable & Hashable {}

/// An object that a query can reach, with its entity erased so that paths can be chosen at random.
struct QuerySubject {
  let text, note: QueryTerm<String>
  let number: QueryTerm<Int>
  let weight: QueryTerm<Double>
  let price: QueryTerm<Decimal>
  let flag: QueryTerm<Bool>
  let date: QueryTerm<Date>
  let isIn: (Set<Int64>) -> QueryTerm<Bool>
  let links: () -> [QuerySubject]

  /// The children, the owned objects and the peers.
  let members: [any SpecimenMembers]

  init<Side>(
    _ path: QueryPath<Specimen<Side>>, in graph: PlainGraph,
    _ find: @escaping ([PlainSpecimen]) -> PlainSpecimen? = \.first
  ) {
    // Swift's `<` is a total order only on composed text.
    func composed(_ text: String?) -> String? {
      text?.utf8.contains(0xCC) == true ? text?.precomposedStringWithCanonicalMapping : text
    }
    text = QueryTerm(query: path.text) { composed(find($0)?.text) }
    note = QueryTerm(query: path.note) { composed(find($0)?.note) }
    number = QueryTerm(query: path.number) { find($0)?.number }
    weight = QueryTerm(query: path.weight) { find($0)?.weight }
    price = QueryTerm(query: path.price) { find($0)?.price }
    flag = QueryTerm(query: path.flag) { find($0)?.flag }
    date = QueryTerm(query: path.date) { find($0)?.date }
    isIn = { ids in
      QueryTerm(query: path.isIn(ids.map(ObjectID.init))) {
        find($0).map { ids.contains($0.id) } ?? false
      }
    }
    links = {
      [
        QuerySubject(path.parent, in: graph) { graph.object(find($0)?.parent) },
        QuerySubject(path.owner, in: graph) { graph.object(find($0)?.owner) },
      ]
    }
    func related<Other>(
      _ members: QueryMembers<Specimen<Other>>,
      _ lists: KeyPath<PlainGraph.Links, [Int64: [PlainSpecimen]]>
    ) -> any SpecimenMembers {
      MembersTerm(query: members, graph: graph) { scopes in
        find(scopes).map { graph.links[keyPath: lists][$0.id] ?? [] }
      }
    }
    members = [
      related(path.children, \.children), related(path.owned, \.owned),
      related(path.peers, \.peers),
    ]
  }
}
