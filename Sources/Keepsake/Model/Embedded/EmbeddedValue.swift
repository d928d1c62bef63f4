/// A struct within an entity whose parts are stored as columns, so that each can be queried, indexed,
/// checked and merged like an attribute.
///
/// Give every stored property a default value. A part may be an attribute, a to-one relationship or
/// another embedded value. Rules for the parts go in the entity.
///
/// ```swift
/// struct Address: EmbeddedValue {
///   var street = ""
///   var city = ""
/// }
///
/// struct Customer: Entity {
///   var address = Address()
///
///   static var rules: [Rule<Self>] { [.index(\.address.city)] }
/// }
///
/// let local = Customer.filter { $0.address.city == "Oslo" }
/// ```
public protocol EmbeddedValue: Sendable {
  /// Creates a value with every part at its default.
  init()
}

extension EmbeddedValue {
  static var coding: any ValueCoding.Type { PresenceCoding<Self>.self }
}

/// Stores only that a value is there. Its parts have columns of their own, which are read after this.
private enum PresenceCoding<Value: EmbeddedValue>: ValueCoding {
  static var attributeType: AttributeType { .bool }

  static func encode(_ value: Value) -> StoredValue { .present }
  static func decode(_ stored: StoredValue) -> Value? { stored == .present ? Value() : nil }
}

extension StoredValue {
  /// What the column of an embedded value holds unless that is nil.
  static var present: StoredValue { .integer(1) }
}
