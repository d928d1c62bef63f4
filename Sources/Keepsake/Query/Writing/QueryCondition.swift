/// A test in a query. A `Bool` attribute is one as it stands, and passes only if it is true.
public typealias QueryCondition = QueryValue<Bool>

extension QueryValue: ExpressibleByBooleanLiteral where Value == Bool {
  /// Creates a condition that always or never holds.
  public init(booleanLiteral value: Bool) {
    self.init(node: value ? .all([]) : .any([]))
  }
}

extension QueryValue where Value == Bool {
  /// Whether both conditions hold.
  public static func && (lhs: Self, rhs: Self) -> Self { all([lhs, rhs]) }

  /// Whether either condition holds.
  public static func || (lhs: Self, rhs: Self) -> Self { any([lhs, rhs]) }

  /// The condition if a flag is set, and otherwise one that never holds.
  public static func && (lhs: Self, rhs: Bool) -> Self { rhs && lhs }

  /// The condition unless a flag is set.
  public static func || (lhs: Self, rhs: Bool) -> Self { rhs || lhs }

  /// Whether the condition does not hold.
  public static prefix func ! (condition: Self) -> Self { Self(node: condition.node.negated) }

  /// Whether all of the conditions hold, as is so if there are none.
  public static func all(_ conditions: some Sequence<Self>) -> Self {
    Self(node: .all(conditions.map(\.node)))
  }

  /// Whether any of the conditions holds.
  public static func any(_ conditions: some Sequence<Self>) -> Self {
    Self(node: .any(conditions.map(\.node)))
  }
}

/// The condition if a flag is set, and otherwise one that never holds.
public func && (lhs: Bool, rhs: @autoclosure () throws -> QueryCondition) rethrows -> QueryCondition
{
  lhs ? .all([try rhs()]) : false
}

/// The condition unless a flag is set, as in `search.isEmpty || $0.title.contains(search)`.
public func || (lhs: Bool, rhs: @autoclosure () throws -> QueryCondition) rethrows -> QueryCondition
{
  lhs ? true : .any([try rhs()])
}

/// A condition on an entity that can be kept, passed around and combined at run time.
public struct QueryFilter<T: Entity>: Sendable {
  let condition: QueryCondition

  /// Creates a filter.
  public init(_ test: (QueryPath<T>) -> QueryCondition) {
    condition = test(QueryPath())
  }

  /// The filter that passes what both pass.
  public static func && (lhs: Self, rhs: Self) -> Self { all([lhs, rhs]) }

  /// The filter that passes what either passes.
  public static func || (lhs: Self, rhs: Self) -> Self { any([lhs, rhs]) }

  /// The filter that passes what this one does not.
  public static prefix func ! (filter: Self) -> Self { Self { _ in !filter.condition } }

  /// The filter that passes what all of these pass: everything, if there are none.
  public static func all(_ filters: some Sequence<Self>) -> Self {
    Self { _ in .all(filters.map(\.condition)) }
  }

  /// The filter that passes what any of these passes: nothing, if there are none.
  public static func any(_ filters: some Sequence<Self>) -> Self {
    Self { _ in .any(filters.map(\.condition)) }
  }
}
