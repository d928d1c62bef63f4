/// Declares a to-many relationship in an entity.
///
/// The value holds no members, and assigning one has no effect. Reach the members through a
/// ``Managed`` object or in a query. A `Codable` entity neither writes a key for it nor needs one.
///
/// ```swift
/// struct Artist: Entity {
///   var albums = ToMany<Album>()
///
///   static var rules: [Rule<Self>] { [.relationship(\.albums, onDelete: .cascade)] }
/// }
/// ```
public struct ToMany<Destination: Entity>: Hashable, Codable, Sendable {
  /// A field of no size has no offset of its own, by which a key path could be told apart.
  private var padding: UInt8 = 0

  /// Declares the relationship.
  public init() {}

  /// Declares the relationship; there is nothing to decode.
  public init(from decoder: any Decoder) {}

  /// Encodes an empty object, where there is no key to leave out.
  public func encode(to encoder: any Encoder) {
    _ = encoder.container(keyedBy: CodingKeys.self)
  }

  private enum CodingKeys: CodingKey {}
}

extension ToMany: CustomStringConvertible {
  /// The relationship's type.
  public var description: String { "ToMany<\(Destination.self)>" }
}

// Synthesised coding prefers these overloads to the generic ones, as it does for a known type.
extension KeyedEncodingContainer {
  /// Writes nothing, since a to-many relationship's value holds no members.
  public mutating func encode<Destination>(_ value: ToMany<Destination>, forKey key: Key) throws {}
}

extension KeyedDecodingContainer {
  /// Declares a to-many relationship, whether or not the key is there and whatever it holds.
  public func decode<Destination>(_ type: ToMany<Destination>.Type, forKey key: Key) throws
    -> ToMany<Destination>
  {
    ToMany()
  }
}

/// A property type that declares a relationship.
protocol RelationshipType {
  static var destination: any Entity.Type { get }
  static var isToMany: Bool { get }
}

extension ToMany: RelationshipType {
  static var destination: any Entity.Type { Destination.self }
  static var isToMany: Bool { true }
}

extension ObjectID: RelationshipType {
  static var destination: any Entity.Type { T.self }
  static var isToMany: Bool { false }
}
