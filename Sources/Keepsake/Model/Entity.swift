/// A struct that Keepsake can store.
///
/// Give every stored property a default value. Keepsake reads the names and types from the
/// struct; anything else goes in `static var rules`.
///
/// ```swift
/// struct Note: Entity {
///   var title = ""
///   var body: String?
///
///   static var rules: [Rule<Self>] { [.index(\.title)] }
/// }
/// ```
public protocol Entity: Sendable {
  /// Creates a value with every property at its default.
  init()

  /// The name under which the entity is stored. The default is the struct's own name.
  static var entityName: String { get }

  /// The entity's indexes, constraints and relationships. The default is none.
  static var rules: [Rule<Self>] { get }

  /// Not for use: it is here so that a model can refuse rules that lack `static`.
  var rules: [Rule<Self>] { get }
}

extension Entity {
  /// The struct's own name.
  public static var entityName: String {
    typeNames.value(for: ObjectIdentifier(Self.self)) { String(describing: Self.self) }
  }

  /// No rules.
  public static var rules: [Rule<Self>] { [] }

  /// No rules.
  public var rules: [Rule<Self>] { [] }
}

private let typeNames = Memo<ObjectIdentifier, String>(capacity: 4_096)

/// What a type of your own needs in order to be an attribute.
///
/// A type with a raw value is stored as that value, so it can be indexed and sorted. Any other is
/// stored as JSON and compared with `==`.
public typealias AttributeValue = Codable & Equatable & Sendable
