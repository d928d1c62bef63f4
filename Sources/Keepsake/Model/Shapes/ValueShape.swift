import Foundation

/// What is inside the type of an attribute: the fields of a Codable value, and the cases of an enum.
///
/// A store records it, so that a change is seen without reading any object. It holds no stored value.
///
/// Each part has a path. That of the whole value is empty; `.steps[].name` is a field of each element of
/// the field `steps`, and `[key]` stands for the keys of a dictionary.
struct ValueShape: Hashable, Sendable {
  struct Part: Codable, Hashable, Sendable {
    /// Nil if only the key is known.
    var kind: Kind?
    var isOptional = false
    /// The raw values of an enum, in order.
    var cases: [String]?
    /// For an enum of numbers, the name that goes with each, since inserting a case renumbers the rest.
    var names: [String]?
    /// For a type within itself, the path at which it is described.
    var sameAs: String?
  }

  /// A kind of container, or the name of an ``AttributeType``.
  struct Kind: RawRepresentable, Codable, Hashable, Sendable {
    static let object = Kind(rawValue: "object")
    /// One case of an enum that has no raw values. Its associated values are its fields.
    static let enumCase = Kind(rawValue: "case")
    /// Its decoder tries one kind after another.
    static let mixed = Kind(rawValue: "mixed")
    static let array = Kind(rawValue: "array")
    static let set = Kind(rawValue: "set")
    static let dictionary = Kind(rawValue: "dictionary")

    let rawValue: String

    var type: AttributeType? { AttributeType(rawValue: rawValue) }
  }

  var parts: [String: Part] = [:]

  /// By path, the means to work out each default that is known, which may vary. It is not recorded.
  var defaults: [String: @Sendable () -> JSON?] = [:]

  static func == (lhs: Self, rhs: Self) -> Bool { lhs.parts == rhs.parts }
  func hash(into hasher: inout Hasher) { hasher.combine(parts) }

  /// The paths of the fields that need a value.
  var requiredFields: Set<String> {
    Set(parts.filter { $0.key.isFieldPath && !$0.value.isOptional }.keys)
  }

  /// The path at which what is within a part is described.
  func home(of path: String) -> String { parts[path]?.sameAs ?? path }

  /// The path of what a JSON object has under a key.
  func path(of key: String, in object: String) -> String {
    let home = home(of: object)
    return parts[home]?.kind == .dictionary ? home.elementPath : home.fieldPath(key)
  }

  /// The path of what a JSON array has at a place.
  func path(ofElement place: Int, in array: String) -> String {
    let home = home(of: array)
    return parts[home]?.kind == .dictionary && place.isMultiple(of: 2)
      ? home.keyPath : home.elementPath
  }

  /// Forgets a part, and all within it.
  mutating func remove(_ path: String) {
    parts = parts.filter { $0.key != path && !$0.key.isWithin(path) }
  }
}

extension ValueShape: Codable {
  init(from decoder: any Decoder) throws {
    parts = try [String: Part](from: decoder)
  }

  func encode(to encoder: any Encoder) throws { try parts.encode(to: encoder) }
}

/// The paths of a ``ValueShape``.
extension String {
  var elementPath: String { self + "[]" }
  var keyPath: String { self + "[key]" }

  /// What has a meaning in a path is percent-encoded in a key.
  func fieldPath(_ key: String) -> String {
    let isPlain = !key.utf8.contains { ".[]%".utf8.contains($0) }
    return
      "\(self).\(isPlain ? key : key.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? key)"
  }

  /// The key of the field that has this path.
  var fieldKey: String { partName.removingPercentEncoding ?? partName }

  var isFieldPath: Bool { !isEmpty && !hasSuffix("]") }

  /// Nil for the whole value.
  var parentPath: String? {
    isFieldPath ? enclosingName : lastIndex(of: "[").map { String(self[..<$0]) }
  }

  func isWithin(_ path: String) -> Bool { isPart(of: path) || hasPrefix(path + "[") }
}
