/// A condition on a property's value. All but ``required`` accept nil.
public enum ValueConstraint: Codable, Hashable, Sendable {
  /// The value is not nil.
  case required
  /// The value lies within bounds.
  case range(ValueBounds)
  /// The number of characters, or of bytes in data, lies within bounds.
  case length(ValueBounds)
  /// The whole text matches a regular expression.
  case pattern(String)
  /// The number of members lies within bounds.
  case count(ValueBounds)
}

/// The ends of a range of values.
public struct ValueBounds: Codable, Hashable, Sendable {
  /// The least value allowed, if there is one.
  public var lower: StoredValue?
  /// The upper end, if there is one.
  public var upper: StoredValue?
  /// Whether the upper end is itself allowed.
  public var includesUpper: Bool

  /// Creates bounds from their ends.
  public init(lower: StoredValue? = nil, upper: StoredValue? = nil, includesUpper: Bool = true) {
    self.lower = lower?.normalized
    self.upper = upper?.normalized
    self.includesUpper = includesUpper && upper != nil
  }

  /// Creates bounds from a range of an attribute type.
  public init<Range: BoundedRange>(_ range: Range) {
    let ends = range.ends
    lower = ends.lower.map { StoredValue(encoding: $0).normalized }
    upper = ends.upper.map { StoredValue(encoding: $0).normalized }
    includesUpper = ends.includesUpper
  }

  func contains(_ value: StoredValue) -> Bool {
    lower.map { value.compare($0) >= 0 } ?? true
      && upper.map { value.compare($0) < (includesUpper ? 1 : 0) } ?? true
  }
}

/// A range whose ends can be read: any of the standard library's five.
public protocol BoundedRange<Bound>: RangeExpression {
  /// The lower end, which is included, and the upper end, which may be.
  var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) { get }
}

extension Range: BoundedRange {
  /// The range's ends.
  public var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) {
    (lowerBound, upperBound, false)
  }
}

extension ClosedRange: BoundedRange {
  /// The range's ends.
  public var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) {
    (lowerBound, upperBound, true)
  }
}

extension PartialRangeFrom: BoundedRange {
  /// The range's ends.
  public var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) { (lowerBound, nil, false) }
}

extension PartialRangeUpTo: BoundedRange {
  /// The range's ends.
  public var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) { (nil, upperBound, false) }
}

extension PartialRangeThrough: BoundedRange {
  /// The range's ends.
  public var ends: (lower: Bound?, upper: Bound?, includesUpper: Bool) { (nil, upperBound, true) }
}

extension ValueConstraint {
  /// The bounds in words, if there are any. They come from the model, so reveal nothing stored.
  func allowed(for type: AttributeType) -> String? {
    switch self {
    case .range(let bounds): bounds.text(as: type)
    case .length(let bounds), .count(let bounds): bounds.text(as: .int64)
    case .required, .pattern: nil
    }
  }
}

extension ValueBounds {
  fileprivate func text(as type: AttributeType) -> String {
    var parts: [String] = []
    if let lower { parts.append("at least \(lower.plainText(as: type))") }
    if let upper {
      parts.append("\(includesUpper ? "at most" : "less than") \(upper.plainText(as: type))")
    }
    return parts.joined(separator: " and ")
  }
}
