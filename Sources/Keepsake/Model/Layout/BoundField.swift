import Foundation

/// A stored property and the way its value is converted.
// unsafe: each pointer lasts only for a call, and is read at a confirmed offset as the field's type.
struct BoundField: Sendable {
  /// The commonest types, whose code is inlined rather than reached through `access`.
  private enum Shortcut { case int, double, bool, date, string, link, none, withinOptional }

  private let offset: Int
  private let size: Int
  /// Whether the same bytes always mean the same contents.
  let isPlainValue: Bool
  private let isOptional: Bool
  private let access: any FieldAccess.Type
  private let shortcut: Shortcut

  /// The optional embedded values that the field is in, outermost first. It exists only if none is nil.
  // unsafe: the list is never freed. A counted reference would make each use of any field a tenth slower.
  private let enclosing: Unmanaged<FieldList>?

  /// There is one for each place in the program's entities that has an optional embedded value.
  private final class FieldList: Sendable {
    private static let all = Locked<[[Int]: FieldList]>([:])

    let fields: [BoundField]

    private init(_ fields: [BoundField]) {
      self.fields = fields
    }

    @inline(never)
    func arePresent(in base: UnsafeRawPointer) -> Bool {
      fields.allSatisfy { !$0.load(from: base).isNull }
    }

    static func lasting(_ fields: [BoundField]) -> Unmanaged<FieldList> {
      let key = fields.flatMap { [$0.offset, Int(bitPattern: ObjectIdentifier($0.access))] }
      return all.withLock { all in
        let list = all[key] ?? FieldList(fields)
        all[key] = list
        return .passUnretained(list)
      }
    }
  }

  init(_ field: StructField, access: any FieldAccess.Type, within enclosing: [BoundField] = []) {
    self.enclosing = enclosing.isEmpty ? nil : FieldList.lasting(enclosing)
    offset = field.offset
    size = field.size
    isPlainValue = field.isPlainValue
    isOptional = field.isOptional
    self.access = access
    shortcut =
      switch ObjectIdentifier(access) {
      case _ where !enclosing.isEmpty: .withinOptional
      case ObjectIdentifier(Int.self): .int
      case ObjectIdentifier(Double.self): .double
      case ObjectIdentifier(Bool.self): .bool
      case ObjectIdentifier(Date.self): .date
      case ObjectIdentifier(String.self): .string
      default: access is any RelationshipType.Type ? .link : .none
      }
    isLossless =
      (shortcut != .none && shortcut != .withinOptional) || access == Decimal.self
      || access == UUID.self || access == Data.self
      || access is any FixedWidthInteger.Type
  }

  /// Stands for a column that the struct has no field for. It takes any value, and never changes one.
  static let absent = BoundField()

  private init() {
    offset = 0
    size = 0
    isPlainValue = true
    isOptional = true
    access = NoField.self
    shortcut = .none
    enclosing = nil
    isLossless = false
  }

  /// Whether the type is known to encode whatever it has read just as that was stored.
  let isLossless: Bool

  /// What would be stored if the field were read from `stored` and then written back.
  func rewritten(_ stored: StoredValue) -> StoredValue { access.rewritten(stored) }

  /// Whether two live values have the same bytes in this field. Storage that both share cannot have
  /// been changed in place.
  func isIdentical(in a: UnsafeRawPointer, _ b: UnsafeRawPointer) -> Bool {
    func word(_ base: UnsafeRawPointer, _ place: Int) -> UInt64 {
      base.loadUnaligned(fromByteOffset: offset + place, as: UInt64.self)
    }
    if shortcut == .withinOptional, !exists(in: a) || !exists(in: b) { return false }
    return switch size {
    case 1: (a + offset).load(as: UInt8.self) == (b + offset).load(as: UInt8.self)
    case 8: word(a, 0) == word(b, 0)
    case 16: word(a, 0) == word(b, 0) && word(a, 8) == word(b, 8)
    default: memcmp(a + offset, b + offset, size) == 0
    }
  }

  @inline(always)
  func load(from base: UnsafeRawPointer) -> StoredValue {
    let field = base + offset
    return switch shortcut {
    case .int: Int.load(from: field, isOptional: isOptional)
    case .double: Double.load(from: field, isOptional: isOptional)
    case .bool: Bool.load(from: field, isOptional: isOptional)
    case .string: String.load(from: field, isOptional: isOptional)
    // An optional `ObjectID` is laid out as its number would be.
    case .link: StoredValue(id: field.load(as: Int64?.self))
    case .date, .none: access.load(from: field, isOptional: isOptional)
    case .withinOptional:
      exists(in: base) ? access.load(from: field, isOptional: isOptional) : .null
    }
  }

  /// Reads the field, having first given their defaults to the values that it is in, if they are nil.
  func loadMakingPresent(at base: UnsafeMutableRawPointer) -> StoredValue {
    for value in enclosing?.takeUnretainedValue().fields ?? [] where value.load(from: base).isNull {
      _ = value.store(.present, at: base)
    }
    return load(from: base)
  }

  @inline(always)
  private func exists(in base: UnsafeRawPointer) -> Bool {
    enclosing?.takeUnretainedValue().arePresent(in: base) ?? true
  }

  /// Returns false if the value does not fit the field.
  func store(_ value: StoredValue, at base: UnsafeMutableRawPointer) -> Bool {
    // A part that needs a value and has none stays at its default.
    if !exists(in: base) || (enclosing != nil && value.isNull && !isOptional) { return true }
    return access.store(value, at: base + offset, isOptional: isOptional)
  }

  /// Does what `store` does for the commonest types and values, and returns false for the others.
  ///
  /// - Parameter value: Is passed by address, so that only its payload is ever copied.
  @inline(always)
  func storeIfCommon(_ value: UnsafePointer<StoredValue>, at base: UnsafeMutableRawPointer) -> Bool
  {
    let field = base + offset
    func put<Value>(_ value: consuming Value) -> Bool {
      if isOptional {
        field.assumingMemoryBound(to: Value?.self).pointee = value
      } else {
        field.assumingMemoryBound(to: Value.self).pointee = value
      }
      return true
    }
    switch shortcut {
    case .int:
      if case .integer(let number) = value.pointee, let number = Int(exactly: number) {
        return put(number)
      }
    case .bool:
      if case .integer(let number) = value.pointee, number == 0 || number == 1 {
        return put(number == 1)
      }
    case .link:
      if case .integer(let number) = value.pointee {
        field.storeBytes(of: number, as: Int64?.self)
        return true
      }
    case .double: if case .real(let number) = value.pointee { return put(number) }
    case .date:
      if case .real(let number) = value.pointee {
        return put(Date(timeIntervalSinceReferenceDate: number))
      }
    case .string:
      if case .text(let text) = value.pointee { return put(text) }
      if case .null = value.pointee, isOptional {
        field.assumingMemoryBound(to: String?.self).pointee = nil
        return true
      }
    case .none, .withinOptional: break
    }
    return false
  }
}

/// Typed access to a field. These are requirements so that each type gets specialised code.
protocol FieldAccess: SendableMetatype {
  static func rewritten(_ stored: StoredValue) -> StoredValue
  static func load(from field: UnsafeRawPointer, isOptional: Bool) -> StoredValue
  static func store(
    _ value: StoredValue, at field: UnsafeMutableRawPointer, isOptional: Bool
  )
    -> Bool
}

private enum NoField: FieldAccess {
  static func rewritten(_ stored: StoredValue) -> StoredValue { .null }
  static func load(from field: UnsafeRawPointer, isOptional: Bool) -> StoredValue { .null }
  static func store(_ value: StoredValue, at field: UnsafeMutableRawPointer, isOptional: Bool)
    -> Bool
  { true }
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
    guard let value = recover(stored) else { return false }
    if isOptional {
      field.assumingMemoryBound(to: Value?.self).pointee = value
    } else {
      field.assumingMemoryBound(to: Value.self).pointee = value
    }
    return true
  }
}
