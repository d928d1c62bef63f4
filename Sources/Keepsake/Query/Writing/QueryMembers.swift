import Foundation

/// A to-many relationship in a query, or the objects of a group.
///
/// If its owner is missing, its count and its aggregates are nil, and each of its conditions is false.
///
/// ```swift
/// Album.filter { $0.songs.filter { $0.title.hasPrefix("The") }.count > 2 }
/// ```
public struct QueryMembers<T: Entity>: Sendable {
  let paths: PathChoice
  private var scope: QueryScope?
  private var condition = QueryNode.all([])

  init(paths: PathChoice = PathChoice()) {
    self.paths = paths
  }

  /// The objects of the group under test.
  @usableFromInline static var group: Self { Self() }

  /// The members that pass a test.
  public func filter(_ test: (QueryPath<T>) -> QueryCondition) -> QueryMembers {
    var result = self
    let scope = QueryScope(after: scope)
    result.scope = scope
    let node = test(Self.member(scope)).node
    result.condition = self.scope == nil ? node : .all([condition, node])
    return result
  }

  /// The number of members.
  public var count: QueryValue<Int> {
    QueryValue(
      node: paths.node { QueryNode.count($0, scope ?? QueryScope(), where: condition).kind })
  }

  /// Whether there are no members.
  public var isEmpty: QueryCondition { allSatisfy { _ in false } }

  /// The number of members that pass a test.
  public func count(where test: (QueryPath<T>) -> QueryCondition) -> QueryValue<Int> {
    filter(test).count
  }

  /// Whether any member passes a test.
  public func contains(where test: (QueryPath<T>) -> QueryCondition) -> QueryCondition {
    let passing = filter(test)
    return QueryValue(
      node: paths.node { .exists($0, passing.scope ?? QueryScope(), passing.condition) })
  }

  /// Whether the object with this ID is a member.
  public func contains(_ id: ObjectID<T>) -> QueryCondition { contains { $0 == id } }

  /// Whether every member passes a test, as is so if there are none.
  public func allSatisfy(_ test: (QueryPath<T>) -> QueryCondition) -> QueryCondition {
    QueryCondition(node: paths.node { .ownerExists($0) }) && !contains { !test($0) }
  }

  /// The sum of the values that are not nil; 0 if there are none.
  public func sum<Value: Numeric>(of value: (QueryPath<T>) -> QueryValue<Value>) -> QueryValue<
    Value
  > {
    aggregate(.sum, of: value)
  }

  /// The least value that is not nil.
  public func minimum<Value: Comparable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> QueryValue<Value>
  {
    aggregate(.minimum, of: value)
  }

  /// The greatest value that is not nil.
  public func maximum<Value: Comparable>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> QueryValue<Value>
  {
    aggregate(.maximum, of: value)
  }

  /// The mean of the integers that are not nil.
  public func average<Value: BinaryInteger>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> QueryValue<Double>
  {
    aggregate(.average, of: value)
  }

  /// The mean of the numbers that are not nil.
  public func average<Value: BinaryFloatingPoint>(of value: (QueryPath<T>) -> QueryValue<Value>)
    -> QueryValue<Double>
  {
    aggregate(.average, of: value)
  }

  /// The mean of the decimals that are not nil.
  public func average(of value: (QueryPath<T>) -> QueryValue<Decimal>) -> QueryValue<Decimal> {
    aggregate(.average, of: value)
  }

  /// Deprecated: members are never nil, and a query that uses this throws a ``QueryError``.
  @available(*, deprecated, message: "Use ?? on the owners, as in ($0.a ?? $0.b).members.")
  public static func ?? (lhs: Self, rhs: Self) -> Self {
    lhs.filter { _ in QueryValue(.unsupported("has ?? between to-many relationships")) }
  }

  private func aggregate<Value, Result>(
    _ function: Aggregate.Function, of value: (QueryPath<T>) -> QueryValue<Value>
  ) -> QueryValue<Result> {
    let scope = QueryScope(after: scope)
    let value = value(Self.member(scope)).node
    return QueryValue(
      node: paths.node { .aggregate(function, of: value, $0, scope, filter: condition) })
  }

  private static func member(_ scope: QueryScope) -> QueryPath<T> {
    QueryPath(paths: PathChoice(PropertyPath(scope: scope)))
  }
}
