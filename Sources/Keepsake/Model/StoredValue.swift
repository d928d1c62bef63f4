import Foundation

/// A value as stores keep it.
///
/// `==` means "stored alike", so two spellings of one text differ. Queries compare ``normalized``
/// values with ``compare(_:)``.
public enum StoredValue: Sendable {
  /// No value.
  case null
  /// An integer, a Boolean as 0 or 1, or the number of an object ID.
  case integer(Int64)
  /// A floating-point number, or a date in seconds since 2001.
  case real(Double)
  /// An exact decimal number.
  case decimal(Decimal)
  /// Text, or a URL.
  case text(String)
  /// Bytes, or the JSON of a Codable value.
  case blob(Data)
  /// A UUID.
  case uuid(UUID)
  /// A value that would not read back equal. It can be pending, but never reaches a store.
  case unstorable(UnstorableValue)

  /// Whether this is ``null``.
  public var isNull: Bool {
    if case .null = self { true } else { false }
  }

  var integer: Int64? {
    if case .integer(let value) = self { value } else { nil }
  }

  /// The size of text or data, and zero for the rest.
  var byteCount: Int {
    switch self {
    case .text(let text): text.utf8.count
    case .blob(let data): data.count
    default: 0
    }
  }

  init(id: Int64?) {
    self = id.map(Self.integer) ?? .null
  }

  /// The form that queries compare: text is in Unicode's NFC.
  public var normalized: StoredValue {
    if case .text(let text) = self, !text.isPlainlyNFC { .text(text.nfc) } else { self }
  }

  /// Orders two normalized values: negative if this one comes first, zero if they are equal.
  public func compare(_ other: StoredValue) -> Int {
    switch (self, other) {
    case (.integer(let a), .integer(let b)): order(a, b)
    case (.real(let a), .real(let b)): order(a, b)
    case (.text(let a), .text(let b)): orderBytes(a.utf8, b.utf8)
    case (.decimal(let a), .decimal(let b)): order(a, b)
    case (.blob(let a), .blob(let b)): orderBytes(a, b)
    case (.uuid(let a), .uuid(let b)): order(a.number, b.number)
    default: order(rank, other.rank)
    }
  }

  /// A number that sums up a normalized value: where two differ, they are in the order of their values.
  ///
  /// - Parameter skipped: The number of bytes that every text that is compared starts with.
  func orderSummary(skipping skipped: Int) -> UInt128 {
    var detail = UInt128.zero
    switch self {
    case .integer(let value): detail = UInt128(UInt64(bitPattern: value) ^ 1 << 63)
    case .real(let value):
      let bits = (value + 0).bitPattern
      detail = UInt128(value < 0 ? ~bits : bits | 1 << 63)
    case .text(var text):
      text.withUTF8 { bytes in
        for place in skipped..<skipped + 15 {
          detail = detail << 8 | UInt128(place < bytes.count ? bytes[place] : 0)
        }
      }
    case .uuid(let value): detail = value.number >> 8
    case .null, .decimal, .blob, .unstorable: break
    }
    return UInt128(rank) << 120 | detail
  }

  private var rank: Int {
    switch self {
    case .null: 0
    case .integer: 1
    case .real: 2
    case .decimal: 3
    case .text: 4
    case .blob: 5
    case .uuid: 6
    case .unstorable: 7
    }
  }
}

extension StoredValue: Hashable {
  /// Whether two values are stored alike.
  public static func == (lhs: Self, rhs: Self) -> Bool {
    switch (lhs, rhs) {
    case (.integer(let a), .integer(let b)): a == b
    case (.real(let a), .real(let b)): a == b
    case (.null, .null): true
    case (.text(let a), .text(let b)): a.hasSameBytes(as: b)
    case (.blob(let a), .blob(let b)): a == b
    case (.decimal(let a), .decimal(let b)): a == b
    case (.unstorable(let a), .unstorable(let b)): a === b
    default: lhs.compare(rhs) == 0
    }
  }

  /// Hashes the value.
  public func hash(into hasher: inout Hasher) {
    switch self {
    case .null, .unstorable: break
    case .integer(let value): hasher.combine(value)
    case .real(let value): hasher.combine(value)
    case .decimal(let value): hasher.combine(value.canonicalText)
    case .text(let value): hasher.combine(value)
    case .blob(let value): hasher.combine(value)
    case .uuid(let value): hasher.combine(value)
    }
  }
}

/// A pending value that cannot be saved, kept so that the program can still read and mend it.
public final class UnstorableValue: Sendable {
  // unsafe: it is a property of an `Entity`, hence Sendable, which reflection cannot prove.
  nonisolated(unsafe) let original: Any
  /// Why the value cannot be saved.
  public let reason: String

  init(_ original: Any, because reason: String) {
    self.original = original
    self.reason = reason
  }
}

func order<Value: Comparable>(_ a: Value, _ b: Value) -> Int {
  a < b ? -1 : b < a ? 1 : 0
}

extension [StoredValue] {
  /// The size of the text and data among the values.
  var byteCount: Int { reduce(0) { $0 + $1.byteCount } }
}

extension UUID {
  /// The bytes as one number, which is much quicker to compare than they are.
  fileprivate var number: UInt128 {
    // unsafe: the two types are both 16 bytes, and any such bytes are a number.
    unsafeBitCast(uuid, to: UInt128.self).bigEndian
  }
}

func orderBytes<Bytes: Sequence<UInt8>>(_ a: Bytes, _ b: Bytes) -> Int {
  // unsafe: no more is compared than the shorter buffer holds.
  let quick = a.withContiguousStorageIfAvailable { a in
    b.withContiguousStorageIfAvailable { b in
      guard let first = a.baseAddress, let second = b.baseAddress else {
        return order(a.count, b.count)
      }
      let result = memcmp(first, second, min(a.count, b.count))
      return result == 0 ? order(a.count, b.count) : Int(result.signum())
    }
  }
  if case let result?? = quick { return result }
  var others = b.makeIterator()
  for byte in a {
    guard let other = others.next() else { return 1 }
    if byte != other { return byte < other ? -1 : 1 }
  }
  return others.next() == nil ? 0 : -1
}
