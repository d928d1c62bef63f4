import Keepsake

/// A Core Data model or store that cannot be brought over.
public struct CoreDataError: KeepsakeError, Equatable {
  /// The kinds of failure.
  public enum Reason: Sendable, Equatable {
    /// The model is missing, malformed or past a limit. The text says how.
    case unreadableModel(String)
    /// The model has no version of the name that was asked for, or names none as current.
    case noSuchVersion(available: [String])
    /// The file is not a SQLite store of Core Data's, or is damaged. The text says how.
    case unreadableStore(String)
    /// No version of the model fits the store. The texts say how the nearest one differs.
    case noMatchingVersion(nearest: String, differences: [String])
    /// Objects break the model. Each is named by its root entity and its primary key (`Z_PK`).
    case invalidObjects([ObjectValidationError.Failure])
    /// The new store did not hold as many objects or links as the source.
    case countMismatch([String])
  }

  /// What went wrong.
  public let reason: Reason
  /// The path of the model or the store.
  public let path: String

  init(_ reason: Reason, path: String) {
    self.reason = reason
    self.path = path
  }

  /// The file and the cause.
  public var description: String {
    switch reason {
    case .unreadableModel(let cause): "The model at \(path) cannot be read: \(cause)."
    case .noSuchVersion(let available):
      "Name one of the versions of the model at \(path):" + list(available)
    case .unreadableStore(let cause): "The Core Data store at \(path) cannot be read: \(cause)."
    case .noMatchingVersion(let nearest, let differences):
      "The store at \(path) was made with another model. Compared with version \(nearest):"
        + list(differences)
    case .invalidObjects(let failures):
      "Objects in the store at \(path) break its model. The numbers are primary keys (Z_PK)."
        + list(failures.map(\.description))
    case .countMismatch(let counts):
      "The copy of the store at \(path) is incomplete." + list(counts)
    }
  }

  private func list(_ lines: [String]) -> String {
    let rest = lines.count > 50 ? ["and \(lines.count - 50) more"] : []
    return (lines.prefix(50) + rest).map { "\n- \($0)" }.joined()
  }
}
