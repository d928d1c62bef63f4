import Foundation
import Keepsake

/// A to-many relationship or a group, written twice: for a query, and as a plain array.
struct MembersTerm<Side: SpecimenSide>: SpecimenMembers {
  var query: QueryMembers<Specimen<Side>>
  let graph: PlainGraph
  var plain: ([PlainSpecimen]) -> [PlainSpecimen]?
}

/// A ``MembersTerm`` of either side.
protocol SpecimenMembers {
  associatedtype Side: SpecimenSide
  var query: QueryMembers<Specimen<Side>> { get set }
  var graph: PlainGraph { get }

  /// Gives nil if the owner is missing.
  var plain: ([PlainSpecimen]) -> [PlainSpecimen]? { get set }
}

/// Each closure is given the enclosing scopes, followed by the member.
extension SpecimenMembers {
  typealias Member = QueryPath<Specimen<Side>>

  var count: QueryTerm<Int> { QueryTerm(query: query.count) { plain($0)?.count } }

  func filter(_ scopes: [QuerySubject], _ test: ([QuerySubject]) -> QueryTerm<Bool>) -> Self {
    var result = self
    var holds: ([PlainSpecimen]) -> Bool = { _ in false }
    result.query = query.filter { member in
      let term = test(scopes + [subject(member, at: scopes.count)])
      holds = term.holds
      return term.query
    }
    result.plain = { scopes in plain(scopes)?.filter { holds(scopes + [$0]) } }
    return result
  }

  func contains(_ scopes: [QuerySubject], _ test: ([QuerySubject]) -> QueryTerm<Bool>)
    -> QueryTerm<Bool>
  {
    reduce(scopes, test, { query.contains(where: $0) }, { $0.contains(true) }, withNoOwner: false)
  }

  func allSatisfy(_ scopes: [QuerySubject], _ test: ([QuerySubject]) -> QueryTerm<Bool>)
    -> QueryTerm<Bool>
  {
    func definite(_ scopes: [QuerySubject]) -> QueryTerm<Bool> {
      let term = test(scopes)
      return QueryTerm(query: term.query, plain: term.holds)
    }
    return reduce(
      scopes, definite, { query.allSatisfy($0) }, { !$0.contains(false) }, withNoOwner: false)
  }

  func sum<Value: Numeric>(_ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Value>)
    -> QueryTerm<Value>
  {
    reduce(scopes, value, { query.sum(of: $0) }, { $0.exactSum })
  }

  func extreme<Value: Comparable>(
    isLeast: Bool, _ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Value>
  ) -> QueryTerm<Value> {
    reduce(
      scopes, value, { isLeast ? query.minimum(of: $0) : query.maximum(of: $0) },
      { isLeast ? $0.min() : $0.max() })
  }

  func integerAverage(_ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Int>)
    -> QueryTerm<Double>
  {
    reduce(
      scopes, value, { query.average(of: $0) },
      { $0.isEmpty ? nil : Double($0.exactSum) / Double($0.count) })
  }

  func realAverage(_ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Double>)
    -> QueryTerm<Double>
  {
    reduce(
      scopes, value, { query.average(of: $0) },
      { $0.isEmpty ? nil : $0.exactSum / Double($0.count) })
  }

  func decimalAverage(_ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Decimal>)
    -> QueryTerm<Decimal>
  {
    reduce(
      scopes, value, { query.average(of: $0) },
      { $0.isEmpty ? nil : $0.exactSum / Decimal($0.count) })
  }

  private func subject(_ member: Member, at depth: Int) -> QuerySubject {
    QuerySubject(member, in: graph) { $0[depth] }
  }

  /// - Parameter function: Is given the members' values that are not nil.
  private func reduce<Value, Result>(
    _ scopes: [QuerySubject], _ value: ([QuerySubject]) -> QueryTerm<Value>,
    _ aggregate: ((Member) -> QueryValue<Value>) -> QueryValue<Result>,
    _ function: @escaping ([Value]) -> Result?, withNoOwner fallback: Result? = nil
  ) -> QueryTerm<Result> {
    var each: ([PlainSpecimen]) -> Value? = { _ in nil }
    let query = withoutActuallyEscaping(value) { value in
      aggregate { member in
        let term = value(scopes + [subject(member, at: scopes.count)])
        each = term.plain
        return term.query
      }
    }
    return QueryTerm(query: query) { scopes in
      guard let members = plain(scopes) else { return fallback }
      return function(members.compactMap { each(scopes + [$0]) })
    }
  }
}

extension Array where Element: Numeric {
  /// The sum, with what each addition rounds away put back at the end.
  fileprivate var exactSum: Element {
    var sum = Element.zero
    var lost = Element.zero
    for value in self {
      let next = sum + value
      let added = next - sum
      let fromSum = sum - (next - added)
      lost += fromSum + (value - added)
      sum = next
    }
    return sum + lost
  }
}
