/// A save that failed because its end state breaks the model's rules. The changes are still pending.
///
/// ```swift
/// do {
///   try await context.save()
/// } catch let error as ObjectValidationError {
///   for failure in error.failures { print(failure.object, failure.properties, failure.reason) }
/// }
/// ```
public struct ObjectValidationError: KeepsakeError, Equatable {
  /// One way in which one object breaks a rule.
  public struct Failure: Sendable, Equatable, CustomStringConvertible {
    /// The object.
    public let object: AnyObjectID
    /// The properties at fault: one, several for a compound key, or none for a check on the whole.
    public let properties: [String]
    /// The rule that is broken.
    public let reason: Reason
    /// What a range, length or count rule allows, in words such as "at least 1 and at most 5".
    public internal(set) var allowed: String?
    /// Which end of a range, length or count rule is broken.
    public internal(set) var brokenBound: Bound?
    /// If a value in a bulk upsert led to the failure, its position, counted from 0.
    public internal(set) var upsertPosition: Int?
    /// For a duplicate key, the position of the other object's value, if that was upserted in bulk.
    public internal(set) var otherUpsertPosition: Int?

    /// The name of the object's entity.
    public var entity: String { object.entity }

    /// The first property at fault.
    public var property: String? { properties.first }

    /// The object, the properties and the rule.
    public var description: String {
      let problem =
        switch reason {
        case .required: "is required"
        case .outOfRange: brokenBound == .lower ? "is below its range" : "is above its range"
        case .invalidLength: brokenBound == .lower ? "is too short" : "is too long"
        case .patternMismatch: "does not match its pattern"
        case .invalidCount: brokenBound == .lower ? "has too few members" : "has too many members"
        case .notUnique(let other):
          "must be unique, but is the same in \(other)"
            + (otherUpsertPosition.map { ", from position \($0)" } ?? "")
        case .missingTarget(let target): "links to \(target), which does not exist"
        case .deleteDenied: "is not empty, so the object cannot be deleted"
        case .unstorable(let why): "cannot be stored: \(why)"
        case .unreadable: "holds a value that does not fit its type"
        case .inverseMismatch: "leads to an object that does not lead back"
        case .failedCheck(let message): "is not valid: \(message)"
        }
      let text =
        "\(object)\(properties.isEmpty ? "" : ": ")\(properties.joined(separator: " with ")) \(problem)"
        + (allowed.map { " (allowed: \($0))" } ?? "")
      return text.prefixed(withUpsertPosition: upsertPosition)
    }
  }

  /// An end of what a range, length or count rule allows.
  public enum Bound: Sendable, Equatable {
    /// The least that is allowed.
    case lower
    /// The upper end.
    case upper
  }

  /// The kinds of rule.
  public enum Reason: Sendable, Equatable {
    /// A required property is nil.
    case required
    /// A value lies outside its range.
    case outOfRange
    /// Text or data is too short or too long.
    case invalidLength
    /// Text does not match its pattern.
    case patternMismatch
    /// A to-many relationship has too few or too many members.
    case invalidCount
    /// Another object has the same unique key.
    case notUnique(other: AnyObjectID)
    /// A link leads to an object that does not exist, perhaps because someone else deleted it.
    case missingTarget(AnyObjectID)
    /// The object was deleted while a relationship with the `deny` rule still holds objects.
    case deleteDenied
    /// A value would not read back equal; the text says why.
    case unstorable(String)
    /// A stored value does not fit the property's type. Only a check of the whole store finds this.
    case unreadable
    /// The two sides of a one-to-one relationship disagree. Only a check of the whole store finds this.
    case inverseMismatch
    /// A `check` rule with this message failed.
    case failedCheck(String)
  }

  /// Every failure, in order of object ID.
  public let failures: [Failure]

  /// The failures.
  public var description: String { "The save breaks the model's rules." + failures.bulleted }
}

extension ValueBounds {
  /// The end that a value lies beyond, or nil if it is within bounds.
  func bound(brokenBy value: StoredValue) -> ObjectValidationError.Bound? {
    if contains(value) { return nil }
    return lower.map { value.compare($0) < 0 } == true ? .lower : .upper
  }
}
