import Foundation

/// A value whose Swift type is known only at run time, ready to be fitted to a column.
struct TypedValue {
  /// The value itself, out of any optionals.
  let original: Any?
  let value: StoredValue
  /// Nil if the value could be of several types, as nil and a bare ``StoredValue`` could.
  private(set) var type: AttributeType?
  /// For an ID, the name of its entity.
  private(set) var entity: String?

  init(_ any: Any?) {
    var unwrapped = any
    while let optional = unwrapped.flatMap(Self.asOptional) { unwrapped = optional.erased }
    original = unwrapped
    guard let unwrapped else {
      value = .null
      return
    }
    func encode<Value>(_ value: Value) -> (StoredValue, AttributeType?) {
      (StoredValue(encoding: value), valueCoding(for: Value.self)?.attributeType)
    }
    if let stored = unwrapped as? StoredValue {
      value = stored
    } else if let id = unwrapped as? AnyObjectID {
      value = .integer(id.number)
      entity = id.entity
    } else {
      (value, type) = encode(unwrapped)
      entity = (Swift.type(of: unwrapped) as? any RelationshipType.Type)?.destination.entityName
    }
  }

  /// Opening the `Any` shows whether it holds an optional, where a cast would look through that.
  private static func asOptional(_ any: Any) -> (any OptionalType)? {
    func open<Value>(_ value: Value) -> (any OptionalType)? {
      Value.self is any OptionalType.Type ? value as? any OptionalType : nil
    }
    return open(any)
  }

  /// The value as a column of this type keeps it, or nil if it is of another kind or does not fit.
  ///
  /// - Parameter destination: For a link, the name of the entity that it leads to.
  func stored(as target: AttributeType, linkingTo destination: String?) -> StoredValue? {
    if value.isNull { return .null }
    guard entity == destination || original is StoredValue else { return nil }
    if destination != nil { return value.integer.map(StoredValue.integer) }
    if case .unstorable = value { return type == target ? value : nil }
    return value.converted(from: type ?? value.plainType(near: target), to: target)
  }
}

extension StoredValue {
  /// The same value as another type keeps it, or nil unless both are one kind of thing, or are
  /// numbers, and nothing is lost. A decimal and a floating-point number match if they print alike.
  func converted(from source: AttributeType, to target: AttributeType) -> StoredValue? {
    if isNull { return self }
    guard source.isAlike(target) else { return nil }
    switch (self, target) {
    case (.integer(let value), .bool): return value == 0 || value == 1 ? self : nil
    case (.integer(let value), .float): return Float(exactly: value).map(Float.encode)
    case (.integer(let value), .double): return Double(exactly: value).map(Double.encode)
    case (.integer(let value), .decimal): return .decimal(Decimal(value))
    case (.integer(let value), _): return target.integerRange?.contains(value) == true ? self : nil
    case (.real(let value), .float):
      return Double(Float(value)) == value || Float(value).description == value.description
        ? Float.encode(Float(value)) : nil
    case (.real(let value), .double), (.real(let value), .date):
      return value.isNaN ? nil : Double.encode(value)
    case (.real(let value), .decimal):
      let text = source == .float ? Float(value).description : value.description
      guard value.isFinite, let decimal = Decimal(string: text, locale: nil),
        Double(decimal.description) == Double(text)
      else { return nil }
      return .decimal(decimal)
    case (.real(let value), _):
      return Int64(exactly: value).flatMap { Self.integer($0).converted(from: .int64, to: target) }
    case (.decimal(let value), .decimal): return value.isNaN ? nil : self
    case (.decimal(let value), .float), (.decimal(let value), .double):
      guard let real = Double(value.description),
        Decimal(string: real.description, locale: nil) == value
      else { return nil }
      return Self.real(real).converted(from: .double, to: target)
    case (.decimal(let value), _):
      return Int64(value.canonicalText).flatMap {
        Self.integer($0).converted(from: .int64, to: target)
      }
    default: return self
    }
  }

  /// Whether this is, as it stands, a value of the type.
  func fits(_ type: AttributeType) -> Bool {
    switch self {
    case .integer(let value): (type == .bool ? 0...1 : type.integerRange)?.contains(value) ?? false
    case .real(let value):
      !value.isNaN && plainType(near: type) == (type == .float ? .double : type)
    case .null, .unstorable: false
    default: plainType(near: type) == type
    }
  }

  /// The type that a bare stored value has: `target` if that is stored this way.
  fileprivate func plainType(near target: AttributeType) -> AttributeType {
    switch self {
    case .integer: target == .bool ? .bool : .int64
    case .real: target == .date ? .date : .double
    case .decimal: .decimal
    case .text: target == .url ? .url : .string
    case .blob: target == .codable ? .codable : .data
    case .uuid: .uuid
    case .null, .unstorable: target
    }
  }
}

extension AttributeType {
  /// The values that an integer type can store.
  package var integerRange: ClosedRange<Int64>? {
    func range<Value: FixedWidthInteger>(_: Value.Type) -> ClosedRange<Int64> {
      Int64(Value.min)...Int64(clamping: Value.max)
    }
    return switch self {
    case .int8: range(Int8.self)
    case .int16: range(Int16.self)
    case .int32: range(Int32.self)
    case .int64: range(Int64.self)
    case .uint8: range(UInt8.self)
    case .uint16: range(UInt16.self)
    case .uint32: range(UInt32.self)
    case .uint64: range(UInt64.self)
    default: nil
    }
  }

  var isNumber: Bool {
    integerRange != nil || self == .float || self == .double || self == .decimal
  }

  /// Whether this is an integer type, and the other a number that can have a fraction.
  func widens(to other: AttributeType) -> Bool {
    integerRange != nil && [.float, .double, .decimal].contains(other)
  }

  /// Whether every stored value of this type is, as it stands, one of the other.
  func fitsInPlace(in other: AttributeType) -> Bool {
    guard let own = integerRange, let wider = other.integerRange else {
      return self == other || (self, other) == (.float, .double)
    }
    return wider.lowerBound <= own.lowerBound && own.upperBound <= wider.upperBound
  }

  /// Whether the types are the same, or are both numbers.
  func isAlike(_ other: AttributeType) -> Bool { self == other || (isNumber && other.isNumber) }
}
