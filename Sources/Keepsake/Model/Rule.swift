/// An index, constraint, relationship or hook of an entity.
///
/// ```swift
/// struct Shelf: Entity {
///   var name = ""
///   var notes = ToMany<Note>()
///
///   static var rules: [Rule<Self>] {
///     [.unique(\.name), .length(\.name, 1...80), .relationship(\.notes, ordered: true)]
///   }
/// }
/// ```
public struct Rule<T: Entity>: Sendable {
  enum Kind: Sendable {
    case index([PropertyKey])
    case unique([PropertyKey])
    case constraint(PropertyKey, ValueConstraint)
    case transient(PropertyKey)
    case renamed(PropertyKey?, [String])
    case keptInHistory([PropertyKey])
    case relationship(PropertyKey, inverse: PropertyKey?, DeleteRule, isOrdered: Bool)
    case check(PropertyKey?, message: String, @Sendable (T) -> Bool)
    case beforeSave(@Sendable (inout T, ObjectSave<T>) -> Void)
  }

  let kind: Kind

  /// Speeds up filtering and sorting by a property, or by several in this order.
  ///
  /// To-one relationships and unique keys have an index already.
  public static func index(_ first: PartialKeyPath<T>, _ rest: PartialKeyPath<T>...) -> Rule {
    Rule(kind: .index(([first] + rest).map(PropertyKey.init)))
  }

  /// Allows no two objects the same value, or the same combination of values.
  ///
  /// An object that has nil in any of the properties clashes with no other.
  public static func unique(_ first: PartialKeyPath<T>, _ rest: PartialKeyPath<T>...) -> Rule {
    Rule(kind: .unique(([first] + rest).map(PropertyKey.init)))
  }

  /// Leaves a stored property out of the store.
  public static func transient(_ property: PartialKeyPath<T>) -> Rule {
    Rule(kind: .transient(PropertyKey(property)))
  }

  /// Says which names a property has had, oldest first, so that migration keeps its values.
  public static func renamed(
    _ property: PartialKeyPath<T>, from name: String, _ laterNames: String...
  ) -> Rule {
    Rule(kind: .renamed(PropertyKey(property), [name] + laterNames))
  }

  /// Says which names the entity has had, oldest first, so that migration keeps its objects.
  public static func renamed(from name: String, _ laterNames: String...) -> Rule {
    Rule(kind: .renamed(nil, [name] + laterNames))
  }

  /// Keeps these attributes of a deleted object in the store's history.
  public static func keptInHistory(
    _ first: PartialKeyPath<T>, _ rest: PartialKeyPath<T>...
  ) -> Rule {
    Rule(kind: .keptInHistory(([first] + rest).map(PropertyKey.init)))
  }

  /// Requires an optional attribute or a to-one relationship to be set when saved.
  public static func required<Value>(_ property: KeyPath<T, Value?>) -> Rule {
    constraint(property, .required)
  }

  /// Requires a value to lie in a range.
  public static func range<Value>(
    _ property: KeyPath<T, Value>, _ range: some BoundedRange<Value>
  ) -> Rule {
    constraint(property, .range(ValueBounds(range)))
  }

  /// Requires an optional value to be nil or to lie in a range.
  public static func range<Value>(
    _ property: KeyPath<T, Value?>, _ range: some BoundedRange<Value>
  ) -> Rule {
    constraint(property, .range(ValueBounds(range)))
  }

  /// Limits the number of characters in a `String`, or of bytes in `Data`. Nil passes.
  public static func length(_ property: PartialKeyPath<T>, _ range: some BoundedRange<Int>) -> Rule
  {
    constraint(property, .length(ValueBounds(range)))
  }

  /// Requires all of a `String` to match a pattern in `NSRegularExpression`'s syntax. Nil passes.
  public static func pattern(_ property: PartialKeyPath<T>, _ pattern: String) -> Rule {
    constraint(property, .pattern(pattern))
  }

  /// Limits the number of members of a to-many relationship.
  public static func count<Destination>(
    _ relationship: KeyPath<T, ToMany<Destination>>, _ range: some BoundedRange<Int>
  ) -> Rule {
    constraint(relationship, .count(ValueBounds(range)))
  }

  /// Requires each inserted or changed object to pass a test when saved.
  ///
  /// - Parameters:
  ///   - message: What the validation error says of an object that fails.
  ///   - property: The property that the error names, if any.
  ///   - isValid: Returns whether the object may be saved.
  public static func check(
    _ message: String, on property: PartialKeyPath<T>? = nil,
    _ isValid: @escaping @Sendable (T) -> Bool
  ) -> Rule {
    Rule(kind: .check(property.map(PropertyKey.init), message: message, isValid))
  }

  /// Edits each inserted or changed object as it is saved, before it is validated.
  ///
  /// It runs once for each save that carries the object, so both when a child context saves and
  /// when its parent does. If the save fails, its edits are dropped.
  public static func beforeSave(_ edit: @escaping @Sendable (inout T) -> Void) -> Rule {
    Rule(kind: .beforeSave { value, _ in edit(&value) })
  }

  /// Edits each inserted or changed object as it is saved, knowing its stored value and its author.
  ///
  /// It runs whenever the form with one argument would, and rules of both forms run in their order.
  public static func beforeSave(_ edit: @escaping @Sendable (inout T, ObjectSave<T>) -> Void)
    -> Rule
  {
    Rule(kind: .beforeSave(edit))
  }

  private static func constraint(_ property: PartialKeyPath<T>, _ value: ValueConstraint) -> Rule {
    Rule(kind: .constraint(PropertyKey(property), value))
  }
}
