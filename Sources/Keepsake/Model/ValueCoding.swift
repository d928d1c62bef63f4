import Foundation

/// Converts one Swift type to and from the form that stores keep.
protocol ValueCoding: FieldAccess {
  associatedtype Value
  static var attributeType: AttributeType { get }
  static func encode(_ value: Value) -> StoredValue
  static func decode(_ stored: StoredValue) -> Value?

  /// It is a requirement so that each type has its own specialised copy.
  static func decoder<Wanted>(for type: Wanted.Type) -> (@Sendable (StoredValue) -> Wanted?)?

  /// For an enum with raw values, all that it can store, with the names of the cases if they can be told.
  static var cases: [(value: StoredValue, name: String?)]? { get }

  /// What is inside the type, or nil if it can hold every value of its attribute type.
  static func shape(makeDefault: @escaping @Sendable () -> StoredValue) -> ValueShape?

  /// For a type that is stored as JSON, what its decoder makes of one stored value.
  static func shape(reading json: JSON) -> ValueShape?

  /// For a type that is stored as JSON, why it cannot read a value.
  static func decodingError(_ stored: StoredValue) -> (any Error)?
}

extension ValueCoding {
  static var cases: [(value: StoredValue, name: String?)]? { nil }
  static func shape(makeDefault: @escaping @Sendable () -> StoredValue) -> ValueShape? { nil }
  static func shape(reading json: JSON) -> ValueShape? { nil }
  static func decodingError(_ stored: StoredValue) -> (any Error)? { nil }

  static func canRead(_ stored: StoredValue) -> Bool { decode(stored) != nil }

  static func refuse(_ value: Value, because reason: String) -> StoredValue {
    .unstorable(UnstorableValue(value, because: reason))
  }

  /// Decodes `stored`, or gives back the value that could not be encoded.
  static func recover(_ stored: StoredValue) -> Value? {
    if case .unstorable(let kept) = stored { kept.original as? Value } else { decode(stored) }
  }

  static func encodeAny(_ value: Any) -> StoredValue? { (value as? Value).map(encode) }
  /// Returns nil unless `type` is the coding's own, or an optional of that.
  static func decoder<Wanted>(for type: Wanted.Type) -> (
    @Sendable (StoredValue) -> Wanted?
  )? {
    if type == Value.self {
      let plain = Decoding<Value> { $0.isNull ? nil : recover($0) }
      return (plain as? Decoding<Wanted>)?.decode
    }
    let optional = Decoding<Value?> {
      if $0.isNull { return .some(nil) }
      guard let value = recover($0) else { return nil }
      return .some(value)
    }
    return (optional as? Decoding<Wanted>)?.decode
  }

  /// Whether two encodings hold values that are equal by the type's own `==`, as a query asks.
  static func decodeEqual(_ a: StoredValue, _ b: StoredValue) -> Bool {
    func equal<Left: Equatable>(_ left: Left, _ right: Value?) -> Bool { left == right as? Left }
    guard let left = recover(a) as? any Equatable, !a.isNull, !b.isNull else { return false }
    return equal(left, recover(b))
  }
}

/// Recognises the commonest types without a cast, which has to search the conformances.
func commonCoding(for type: Any.Type) -> (any ValueCoding.Type)? {
  if type == String.self { return String.self }
  if type == Int.self { return Int.self }
  if type == Bool.self { return Bool.self }
  if type == Double.self { return Double.self }
  return type == Date.self ? Date.self : nil
}

/// The type that an optional wraps, or else the type itself.
func unwrappedType(of type: Any.Type) -> Any.Type {
  commonCoding(for: type) != nil ? type : (type as? any OptionalType.Type)?.wrappedType ?? type
}

/// Finds how values of `type`, which is not an optional, are stored.
func valueCoding(for type: Any.Type) -> (any ValueCoding.Type)? {
  func raw<Value: RawRepresentable>(_: Value.Type) -> (any ValueCoding.Type)? {
    RawCoding<Value>.self as? any ValueCoding.Type
  }
  func json<Value: Codable & Equatable>(_: Value.Type) -> any ValueCoding.Type {
    JSONCoding<Value>.self
  }
  if let common = commonCoding(for: type) { return common }
  if let native = type as? any ValueCoding.Type { return native }
  // An instance could be changed from outside, behind the context's back.
  if type is AnyClass { return nil }
  if let type = type as? any RawRepresentable.Type, let coding = raw(type) { return coding }
  if let type = type as? any (Codable & Equatable).Type { return json(type) }
  return nil
}

extension StoredValue {
  /// Encodes a value of an attribute type that is not an optional.
  init<Value>(encoding value: Value) {
    self = Self.encoder(for: Value.self)(value)
  }

  static func encoder<Value>(for type: Value.Type) -> (Value) -> StoredValue {
    let coding = valueCoding(for: Value.self)
    return { value in
      coding?.encodeAny(value)
        ?? .unstorable(UnstorableValue(value, because: "\(Value.self) is not an attribute type"))
    }
  }

  /// Returns a function that encodes values of a property's own type, where nil is null.
  ///
  /// An optional within that, as in `Int??`, is a value like any other.
  static func encoder<Value>(forProperty type: Value.Type) -> (Value) -> StoredValue {
    guard unwrappedType(of: type) != type else { return encoder(for: type) }
    return { ($0 as? any OptionalType)?.stored ?? .null }
  }

  /// Returns a function that decodes values of an attribute type, which may be an optional.
  static func decoder<Value>(for type: Value.Type) -> @Sendable (StoredValue) -> Value? {
    if let decode = valueCoding(for: unwrappedType(of: type))?.decoder(for: type) { return decode }
    let optional = type as? any OptionalType.Type
    return { stored in
      guard stored.isNull, let optional else { return nil }
      return optional.none as? Value
    }
  }
}

/// A function in a form that can be cast, once, to the same type by another name.
private struct Decoding<Value> { let decode: @Sendable (StoredValue) -> Value? }

protocol OptionalType: SendableMetatype {
  static var wrappedType: Any.Type { get }
  static var absent: Self { get }
  var erased: Any? { get }
  var stored: StoredValue { get }
}

extension OptionalType {
  fileprivate static var none: Any { absent }
}

extension Optional: OptionalType {
  static var wrappedType: Any.Type { Wrapped.self }
  static var absent: Self { nil }
  var erased: Any? { map { $0 } }
  var stored: StoredValue { map(StoredValue.init(encoding:)) ?? .null }
}

/// Stores a value as its raw value.
private enum RawCoding<Value: RawRepresentable> {}

extension RawCoding: ValueCoding, FieldAccess
where Value.RawValue: ValueCoding, Value.RawValue.Value == Value.RawValue {
  static var attributeType: AttributeType { Value.RawValue.attributeType }

  static func encode(_ value: Value) -> StoredValue {
    let stored = Value.RawValue.encode(value.rawValue)
    guard case .unstorable(let raw) = stored else { return stored }
    return refuse(value, because: raw.reason)
  }

  static func decode(_ stored: StoredValue) -> Value? {
    guard let raw = Value.RawValue.decode(stored) else { return nil }
    return Value(rawValue: raw)
  }

  static var cases: [(value: StoredValue, name: String?)]? {
    enumCases(of: Value.self, hasValues: true)?.map { value in
      // A description of its own may be in the user's language.
      let describesItself =
        value is any CustomStringConvertible || value is any CustomDebugStringConvertible
      return (Value.RawValue.encode(value.rawValue), describesItself ? nil : "\(value)")
    }
  }

  static func shape(makeDefault: @escaping @Sendable () -> StoredValue) -> ValueShape? {
    ValueShape(parts: ["": ValueShape.Part(attributeType, cases: cases)])
  }
}

/// Stores a value as JSON, provided that it decodes to an equal one.
private enum JSONCoding<Value: Codable & Equatable>: ValueCoding {
  static var attributeType: AttributeType { .codable }

  static func encode(_ value: Value) -> StoredValue {
    let stored = StoredValue(encodingAsJSON: value)
    guard case .blob = stored, decode(stored) != value else { return stored }
    return refuse(value, because: "it does not decode to an equal value")
  }

  static func decode(_ stored: StoredValue) -> Value? {
    guard case .blob(let data) = stored else { return nil }
    // The caller turns nil into an error that names the entity and the property.
    return try? jsonDecoder.decode(Value.self, from: data)
  }

  static func decodingError(_ stored: StoredValue) -> (any Error)? {
    guard case .blob(let data) = stored,
      case .failure(let error) = Result(catching: { try jsonDecoder.decode(Value.self, from: data) }
      )
    else { return nil }
    return error
  }

  static func shape(makeDefault: @escaping @Sendable () -> StoredValue) -> ValueShape? {
    ShapeProbe.shape(of: Value.self, makeDefault: makeDefault)
  }

  static func shape(reading json: JSON) -> ValueShape? {
    ShapeProbe.shape(of: Value.self, reading: json)
  }
}
