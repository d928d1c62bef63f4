import Foundation

/// A stored property and the way its value is converted.
// unsafe: each pointer lasts only for a call, and is read at a confirmed offset as the field's type.
struct BoundField: Sendable {
  /// The commonest types, whose code is inlined rather than reached through `access`.
  private enum Shortcut { case int, double, bool, date, string, link, none }

  private let offset: Int
  private let size: Int
  /// Whether it is slow to encode, and can be seen not to have changed.
  let reusesEncoding: Bool
  let isOptional: Bool
  private let access: any FieldAccess.Type
  let type: AttributeType
  private let shortcut: Shortcut

  init(_ field: StructField, isOptional: Bool, access: any FieldAccess.Type) {
    (offset, size, type) = (field.offset, field.size, access.attributeType)
    reusesEncoding = field.isPlainValue && type == .codable
    (self.isOptional, self.access) = (isOptional, access)
    shortcut =
      switch ObjectIdentifier(access) {
      case ObjectIdentifier(Int.self): .int
      case ObjectIdentifier(Double.self): .double
      case ObjectIdentifier(Bool.self): .bool
      case ObjectIdentifier(Date.self): .date
      case ObjectIdentifier(String.self): .string
      default: access is any RelationshipType.Type ? .link : .none
      }
  }

  /// Whether two live values have the same bytes in this field. Storage that both share cannot have
  /// been changed in place.
  func isIdentical(in a: UnsafeRawPointer, _ b: UnsafeRawPointer) -> Bool {
    memcmp(a + offset, b + offset, size) == 0
  }

  func load(from base: UnsafeRawPointer) -> StoredValue {
    // An optional `ObjectID` is laid out as its number would be.
    if shortcut == .link {
      return StoredValue(id: base.load(fromByteOffset: offset, as: Int64?.self))
    }
    return access.load(from: base + offset, isOptional: isOptional)
  }

  @inline(always)
  func store(_ value: StoredValue, at base: UnsafeMutableRawPointer) -> Bool {
    let field = base + offset
    func put<Value>(_ value: consuming Value) -> Bool {
      if isOptional {
        field.assumingMemoryBound(to: Value?.self).pointee = value
      } else {
        field.assumingMemoryBound(to: Value.self).pointee = value
      }
      return true
    }
    switch value {
    case .integer(let number):
      if shortcut == .int, let number = Int(exactly: number) { return put(number) }
      if shortcut == .link {
        field.storeBytes(of: number, as: Int64?.self)
        return true
      }
      if shortcut == .bool && (number == 0 || number == 1) { return put(number == 1) }
    case .real(let number):
      if shortcut == .double { return put(number) }
      if shortcut == .date { return put(Date(timeIntervalSinceReferenceDate: number)) }
    case .text(let text):
      if shortcut == .string { return put(text) }
      return access.store(.text(text), at: field, isOptional: isOptional)
    default: break
    }
    return access.store(value, at: field, isOptional: isOptional)
  }
}

/// Typed access to a field. These are requirements so that each type gets specialised code.
protocol FieldAccess: SendableMetatype {
  static var attributeType: AttributeType { get }
  static func load(from field: UnsafeRawPointer, isOptional: Bool) -> StoredValue
  static func store(
    _ value: StoredValue, at field: UnsafeMutableRawPointer, isOptional: Bool
  )
    -> Bool
}

extension ValueCoding {
  static func load(from field: UnsafeRawPointer, isOptional: Bool) -> StoredValue {
    guard isOptional else { return encode(field.assumingMemoryBound(to: Value.self).pointee) }
    return field.assumingMemoryBound(to: Value?.self).pointee.map(encode) ?? .null
  }

  static func store(
    _ stored: StoredValue, at field: UnsafeMutableRawPointer, isOptional: Bool
  ) -> Bool {
    if isOptional && stored.isNull {
      field.assumingMemoryBound(to: Value?.self).pointee = nil
      return true
    }
    guard let value = decode(stored) ?? recover(stored) else { return false }
    if isOptional {
      field.assumingMemoryBound(to: Value?.self).pointee = value
    } else {
      field.assumingMemoryBound(to: Value.self).pointee = value
    }
    return true
  }
}
