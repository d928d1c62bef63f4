import Foundation

/// Where a struct's fields lie. Every pointer into an entity is followed only in this folder.
///
/// Swift lays out a struct's fields in order, each at the next offset that suits its alignment.
/// The offsets worked out by that rule are trusted only if they add up to the struct's size.
// unsafe: each pointer lasts only for a call, and is read at a confirmed offset as the field's type.
struct StructLayout<T: Entity>: Sendable {
  let fields: [StructField]

  init() throws(ModelError) {
    fields = try knownLayouts.value(for: ObjectIdentifier(T.self)) { () throws(ModelError) in
      try Self.reflect(T(), as: nil)
    }
  }

  /// Returns the fields of the entity or of a value that is embedded in it, each followed by its parts.
  private static func reflect<Value>(_ value: Value, as home: StructField?) throws(ModelError)
    -> [StructField]
  {
    var entity: String { T.entityName }
    let prefix = home.map { $0.name + "." } ?? ""
    let mirror = Mirror(reflecting: value)
    if value is any CustomReflectable {
      throw ModelError(
        entity, home?.name, "is CustomReflectable, which hides its stored properties",
        fix: "Remove the conformance.")
    }
    guard mirror.displayStyle == .struct else {
      throw ModelError(entity, home?.name, "is not a struct", fix: "Declare it as a struct.")
    }
    var fields: [StructField] = []
    fields.reserveCapacity(mirror.children.count)
    var end = 0
    for child in mirror.children {
      var field = StructField(name: child.label ?? "", value: child.value, after: end)
      if field.name.hasPrefix("$__lazy_storage_$_") {
        throw ModelError(
          entity, prefix + String(field.name.trimmingPrefix("$__lazy_storage_$_")), "is lazy",
          fix: "Make it a plain stored property or a computed one.")
      }
      if field.name.hasPrefix("_") {
        throw ModelError(
          entity, prefix + String(field.name.dropFirst()),
          "has a property wrapper, or a name that starts with an underscore",
          fix: "Make it a plain stored property.")
      }
      end = field.offset + field.size
      field.name = prefix + field.name
      // An optional that is not nil has its value at its start.
      field.offset += home?.offset ?? 0
      fields.append(field)
      if let type = field.embeddedType { fields += try parts(of: type, as: field) }
    }
    guard end == MemoryLayout<Value>.size else {
      throw ModelError(
        entity, home?.name, "has a memory layout that reflection does not account for",
        fix: "Use only plain stored properties, and build with reflection metadata.")
    }
    return fields
  }

  private static func parts<Value: EmbeddedValue>(of type: Value.Type, as home: StructField)
    throws(ModelError) -> [StructField]
  {
    try reflect(Value(), as: home)
  }

  /// Reads a part of `value`, having first given their defaults to the values that it is in, if nil.
  static func loadPart(_ field: BoundField, from value: consuming T) -> StoredValue {
    withUnsafeMutablePointer(to: &value) {
      field.loadMakingPresent(at: UnsafeMutableRawPointer($0))
    }
  }

  /// Reads one field of `value`.
  static func load(_ field: BoundField, from value: T) -> StoredValue {
    withUnsafePointer(to: value) { field.load(from: UnsafeRawPointer($0)) }
  }
}

/// A type's layout never changes, and reflection is the larger part of making a model.
private let knownLayouts = Memo<ObjectIdentifier, [StructField]>(capacity: 4_096)

/// A stored property, as reflection shows it.
struct StructField: Sendable {
  /// For a part of an embedded value, the whole way to it, as in `address.city`.
  fileprivate(set) var name: String
  let type: Any.Type
  /// From the start of the entity.
  fileprivate(set) var offset: Int
  let isOptional: Bool
  let embeddedType: (any EmbeddedValue.Type)?
  let size: Int
  let isExistential: Bool
  /// Whether the same bytes in this field always mean the same contents.
  let isPlainValue: Bool

  /// Passing an `Any` opens it, so `Value` is the declared type even where that is an existential.
  fileprivate init<Value>(name: String, value: Value, after end: Int) {
    let alignment = MemoryLayout<Value>.alignment
    self.name = name
    type = Value.self
    let wrapped = unwrappedType(of: Value.self)
    isOptional = wrapped != Value.self
    embeddedType = commonCoding(for: wrapped) == nil ? wrapped as? any EmbeddedValue.Type : nil
    offset = (end + alignment - 1) / alignment * alignment
    size = MemoryLayout<Value>.size
    isPlainValue = hasValueSemantics(Value.self, sample: value)
    isExistential =
      commonCoding(for: Value.self) == nil && Swift.type(of: value as Any) != Value.self
      && !(Value.self is AnyClass)
  }

  /// Whether a key path to `type` at `offset` means this field. One of no size reports offset 0.
  func matches(offset: Int, type: Any.Type) -> Bool {
    self.type == type && (self.offset == offset || size == 0)
  }
}
