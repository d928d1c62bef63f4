import Foundation

/// An entity with no Swift type behind it: as a store records it, or as made at run time.
///
/// Former names and defaults are no part of what a store records.
public struct EntityDescription: Codable, Hashable, Sendable {
  /// The entity's name.
  public var name: String
  /// The stored attributes.
  public var attributes: [AttributeDescription]
  /// The relationships.
  public var relationships: [RelationshipDescription]
  /// The properties of each index.
  public var indexes: [[String]]
  /// The properties of each uniqueness constraint.
  public var uniqueKeys: [[String]]
  /// The names that the entity has had, oldest first.
  public var formerNames: [String] = []

  /// Creates a description.
  public init(
    name: String, attributes: [AttributeDescription] = [],
    relationships: [RelationshipDescription] = [],
    indexes: [[String]] = [], uniqueKeys: [[String]] = [], formerNames: [String] = []
  ) {
    self.name = name
    self.attributes = attributes
    self.relationships = relationships
    self.indexes = indexes
    self.uniqueKeys = uniqueKeys
    self.formerNames = formerNames
  }

  private enum CodingKeys: CodingKey { case name, attributes, relationships, indexes, uniqueKeys }

  var propertyNames: [String] { attributes.map(\.name) + relationships.map(\.name) }

  func attribute(_ name: String?) -> AttributeDescription? { attributes.first { $0.name == name } }
  func relationship(_ name: String?) -> RelationshipDescription? {
    relationships.first { $0.name == name }
  }

  /// The name of the property that has this name or, failing that, once had it.
  func currentName(of property: String) -> String? {
    attribute(property)?.name ?? relationship(property)?.name
      ?? attributes.first { $0.formerNames.contains(property) }?.name
      ?? relationships.first { $0.formerNames.contains(property) }?.name
  }

  mutating func editAttribute(_ name: String, _ edit: (inout AttributeDescription) -> Void) {
    if let index = attributes.firstIndex(where: { $0.name == name }) { edit(&attributes[index]) }
  }

  mutating func editRelationship(_ name: String, _ edit: (inout RelationshipDescription) -> Void) {
    if let index = relationships.firstIndex(where: { $0.name == name }) {
      edit(&relationships[index])
    }
  }
}

/// An attribute of an ``EntityDescription``.
public struct AttributeDescription: Codable, Hashable, Sendable {
  /// The attribute's name.
  public var name: String
  /// The kind of value.
  public var type: AttributeType
  /// Whether the attribute's type is an optional.
  public var isOptional: Bool
  /// What a saved value must satisfy.
  public var constraints: [ValueConstraint]
  /// The value for a new object in a model made at run time. Without one, the attribute starts as
  /// nil if it may, and otherwise as zero, as empty, or as a new UUID.
  public var defaultValue: StoredValue?
  /// The names that the attribute has had, oldest first.
  public var formerNames: [String] = []
  /// For an attribute of a Swift type, the means to work out its default, which may vary.
  var typedDefault = TypedDefault()
  /// What is inside the attribute's Swift type, if it has one that restricts its values.
  var shape: ValueShape?

  struct TypedDefault: Hashable, Sendable {
    var make: (@Sendable () -> StoredValue)?

    /// For a part of an embedded value, its default where that is not nil.
    var makePart: (@Sendable () -> StoredValue)?

    static func == (lhs: Self, rhs: Self) -> Bool { true }
    func hash(into hasher: inout Hasher) {}
  }

  /// Creates a description.
  public init(
    name: String, type: AttributeType, isOptional: Bool = false,
    constraints: [ValueConstraint] = [],
    defaultValue: StoredValue? = nil, formerNames: [String] = []
  ) {
    self.name = name
    self.type = type
    self.isOptional = isOptional
    self.constraints = constraints
    self.defaultValue = defaultValue
    self.formerNames = formerNames
  }

  private enum CodingKeys: CodingKey { case name, type, isOptional, constraints, shape }

  /// The default of a part of an embedded value that is not nil.
  func makePartDefault() -> StoredValue {
    if let make = typedDefault.makePart { return make() }
    var part = self
    part.isOptional = isOptional && !constraints.contains(.required)
    return part.makeDefault()
  }

  func makeDefault() -> StoredValue {
    if let value = typedDefault.make?() ?? defaultValue, isOptional || !value.isNull {
      return value
    }
    if isOptional { return .null }
    if isEmbeddedValue { return .present }
    return switch type {
    case .bool, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64: .integer(0)
    case .float, .double, .date: .real(0)
    case .decimal: .decimal(0)
    case .string: .text("")
    case .url: .text("about:blank")
    case .data: .blob(Data())
    case .codable: .blob(Data("null".utf8))
    case .uuid: .uuid(UUID())
    }
  }
}

/// A relationship of an ``EntityDescription``.
public struct RelationshipDescription: Codable, Hashable, Sendable {
  /// The relationship's name.
  public var name: String
  /// The name of the entity that it leads to.
  public var destination: String
  /// Whether it holds any number of objects.
  public var isToMany: Bool
  /// The name of the destination's relationship that leads back. Each must name the other.
  public var inverse: String?
  /// What deleting the owner does to the related objects.
  public var deleteRule: DeleteRule
  /// Whether the members keep an order.
  public var isOrdered: Bool
  /// What the link, or the number of members, must satisfy when saved.
  public var constraints: [ValueConstraint]
  /// The names that the relationship has had, oldest first.
  public var formerNames: [String] = []

  /// Creates a description.
  public init(
    name: String, destination: String, isToMany: Bool = false, inverse: String? = nil,
    deleteRule: DeleteRule = .nullify, isOrdered: Bool = false, constraints: [ValueConstraint] = [],
    formerNames: [String] = []
  ) {
    self.name = name
    self.destination = destination
    self.isToMany = isToMany
    self.inverse = inverse
    self.deleteRule = deleteRule
    self.isOrdered = isOrdered
    self.constraints = constraints
    self.formerNames = formerNames
  }

  private enum CodingKeys: CodingKey {
    case name, destination, isToMany, inverse, deleteRule, isOrdered, constraints
  }
}

/// The kinds of value that an attribute can hold. A raw-value type has its raw value's kind.
public enum AttributeType: String, Codable, Sendable {
  /// A `Bool`.
  case bool
  /// An `Int8`.
  case int8
  /// An `Int16`.
  case int16
  /// An `Int32`.
  case int32
  /// An `Int64`, or an `Int`.
  case int64
  /// A `UInt8`.
  case uint8
  /// A `UInt16`.
  case uint16
  /// A `UInt32`.
  case uint32
  /// A `UInt64` or a `UInt`, up to `Int64.max`.
  case uint64
  /// A `Float`.
  case float
  /// A `Double`.
  case double
  /// A `Decimal`.
  case decimal
  /// A `String`.
  case string
  /// Bytes, as `Data`.
  case data
  /// A `Date`.
  case date
  /// A `UUID`.
  case uuid
  /// A `URL`.
  case url
  /// Any other Codable value, kept as JSON.
  case codable
}

/// What deleting an object does to the objects in one of its relationships.
public enum DeleteRule: String, Codable, Sendable {
  /// They stay, and their links to the object are cleared.
  case nullify
  /// They are deleted too.
  case cascade
  /// The save fails if any of them is still there.
  case deny
}
