/// The permanent identity of a stored object.
///
/// An ID is final from the moment of insertion, is never reused, and works in every context of its
/// store. An optional ID in an entity is a to-one relationship.
///
/// ```swift
/// let id = try await container.transaction { $0.insert(Note(title: "Rest")).objectID }
/// let note = try await container.mainContext.existingObject(with: id)
/// ```
public struct ObjectID<T: Entity>: Hashable, Comparable, Sendable {
  /// The number that identifies the object within its store.
  public let number: Int64

  /// Creates an ID from its number.
  @inlinable
  public init(number: Int64) {
    self.number = number
  }

  /// Orders IDs by number, which within one open stack is the order of insertion.
  public static func < (lhs: Self, rhs: Self) -> Bool { lhs.number < rhs.number }
}

extension ObjectID: LosslessStringConvertible {
  /// Creates an ID from the text that ``description`` gives.
  public init?(_ description: String) {
    guard let number = Int64(description), number > 0 else { return nil }
    self.init(number: number)
  }

  /// The ID's number in decimal.
  public var description: String { String(number) }
}

extension ObjectID: Codable {
  /// Decodes an ID from its number.
  public init(from decoder: any Decoder) throws {
    self.init(number: try decoder.singleValueContainer().decode(Int64.self))
  }

  /// Encodes the ID's number.
  public func encode(to encoder: any Encoder) throws {
    var container = encoder.singleValueContainer()
    try container.encode(number)
  }
}

/// The ID of an object of any entity.
public struct AnyObjectID: Hashable, Codable, Sendable, CustomStringConvertible {
  /// The name of the object's entity.
  public let entity: String
  /// The number that identifies the object within its store.
  public let number: Int64

  init(entity: String, number: Int64) {
    self.entity = entity
    self.number = number
  }

  /// Erases the type of an ID.
  public init<T: Entity>(_ id: ObjectID<T>) {
    self.init(entity: T.entityName, number: id.number)
  }

  /// Returns the typed ID, or nil if the object is of another entity.
  public func typed<T: Entity>(as type: T.Type) -> ObjectID<T>? {
    entity == T.entityName ? ObjectID(number: number) : nil
  }

  /// The entity's name and the number.
  public var description: String { "\(entity) \(number)" }
}
