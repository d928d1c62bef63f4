/// A query that cannot be answered.
public struct QueryError: KeepsakeError, Equatable {
  /// The kinds of failure.
  public enum Reason: Sendable, Equatable {
    /// The property is computed, observed or transient, or the entity has none by that name.
    case notStored
    /// The property cannot be used in this way; the text says why.
    case unsupported(String)
    /// A value in the query cannot be stored, so cannot be compared; the text says why.
    case unstorableValue(String)
    /// A limit, an offset or a batch size is out of range.
    case invalidWindow
    /// Conditions or paths are nested more deeply than <doc:Limits> allows.
    case tooDeep
    /// A sum or the result of a calculation does not fit its type.
    case overflow

    /// An integer or a decimal is divided by zero.
    case divisionByZero
    /// A stored value does not fit the property's type.
    case unreadable
    /// The properties do not make up one of the entity's unique keys.
    case notAUniqueKey
  }

  /// The deepest nesting of conditions, and the longest path. A chain of `&&` or `||` is one level.
  package static let nestingLimit: Int = 100

  /// The entity concerned.
  public let entity: String
  /// The property concerned, if the fault lies in one.
  public let property: String?
  /// What went wrong.
  public let reason: Reason

  /// For a value that cannot be read, the key or the case at fault.
  var misfit: String?

  init(_ entity: String, _ property: String?, _ reason: Reason) {
    self.entity = entity
    self.property = property
    self.reason = reason
  }

  /// Creates an error about a value that comes from a column.
  init(_ reason: Reason, at origin: ColumnPath?) {
    self.init(origin?.table.name ?? "a query", origin?.schema?.name, reason)
  }

  /// Whether one row's values have no result, which matters only if the answer depends on that.
  /// The place and the cause.
  public var description: String {
    let place = entity + (property.map { ".\($0)" } ?? "")
    return switch reason {
    case .notStored:
      "\(place) is not a plain stored property, so a query cannot use it."
        + (property?.enclosingName == nil
          ? "" : " If it is part of a Codable value, make that an EmbeddedValue.")
    case .unsupported(let why): "\(place) \(why)."
    case .unstorableValue(let why): "A value in a query on \(place) cannot be used: \(why)."
    case .invalidWindow:
      "A query on \(place) has a negative limit or offset, or a batch size below 1."
    case .tooDeep: "A query on \(place) is nested more than \(Self.nestingLimit) levels deep."
    case .overflow: "A value that is worked out from \(place) does not fit its type."
    case .divisionByZero: "A calculation with \(place) divides by zero."
    case .unreadable:
      "A stored value of \(place) does not fit the property's type."
        + (misfit.map { " It \($0)." } ?? "")
    case .notAUniqueKey:
      "\(place) is not a unique key. Name all the properties of one .unique rule."
    }
  }
}

extension Error {
  /// Whether a calculation had no result. Asking any error spares a recursive function the stack for a
  /// whole ``QueryError``.
  var isArithmeticFailure: Bool {
    let reason = (self as? QueryError)?.reason
    return reason == .overflow || reason == .divisionByZero
  }
}
