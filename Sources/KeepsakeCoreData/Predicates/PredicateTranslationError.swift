import Keepsake

/// A predicate or a sort descriptor that cannot be made into a query.
public struct PredicateTranslationError: KeepsakeError, Equatable {
  /// The kinds of failure.
  public enum Reason: Sendable, Equatable {
    /// The text does not follow the grammar; the text says what is wrong.
    case syntax(String)
    /// The form has no equivalent in a query; the text names it.
    case unsupported(String)
    /// An argument or a variable is missing, left over or of the wrong kind; the text says which.
    case argument(String)
    /// The entity has no stored property of this name.
    case unknownProperty(String, entity: String)
    /// A value is of a kind that cannot be used there; the text says why.
    case wrongType(String)
    /// The predicate is nested too deeply.
    case tooDeep
    /// The format string is too long.
    case tooLong
    /// Written out in full, the predicate has too many parts.
    case tooLarge
  }

  /// The deepest nesting in a predicate. A chain of `AND` or of `OR` is one level.
  package static let nestingLimit: Int = 64
  /// The most Unicode scalars in a format string. Arguments do not count.
  package static let lengthLimit: Int = 100_000
  /// The most parts in a predicate once shorthand such as `BETWEEN` or `??` is written out in full.
  package static let sizeLimit: Int = 500_000

  /// What went wrong.
  public let reason: Reason
  /// The character of the format string at which the fault lies, counting from 1.
  public let position: Int?

  init(_ reason: Reason, at position: Int? = nil) {
    self.reason = reason
    self.position = position
  }

  /// The place and the cause.
  public var description: String {
    let cause =
      switch reason {
      case .syntax(let text), .argument(let text), .wrongType(let text): text
      case .unsupported(let form): "\(form) is not supported"
      case .unknownProperty(let name, let entity): "\(entity) has no stored property '\(name)'"
      case .tooDeep: "it is nested more than \(Self.nestingLimit) levels deep"
      case .tooLarge: "written out in full, it has more than \(Self.sizeLimit) parts"
      case .tooLong: "it is longer than \(Self.lengthLimit) characters"
      }
    return position.map { "The predicate fails at position \($0): \(cause)." }
      ?? "The query cannot be made: \(cause)."
  }
}

extension QueryNode {
  /// Shorthand repeats its operands, so a short predicate could double in size at every level.
  func checkingSize(at position: Int? = nil) throws -> QueryNode {
    guard size <= PredicateTranslationError.sizeLimit else {
      throw PredicateTranslationError(.tooLarge, at: position)
    }
    return self
  }
}
