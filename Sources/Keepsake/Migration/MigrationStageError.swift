/// A migration that failed because a stage's body threw. The store is untouched.
///
/// A `CancellationError` or a ``StoreError`` is no fault of the stage, and is thrown as it is.
public struct MigrationStageError: KeepsakeError, CustomDebugStringConvertible {
  /// The name of the stage.
  public let stage: String
  /// What the body threw, or why its changes could not be written.
  public let underlyingError: any Error

  /// The stage and the cause, or just the cause's type if its text might hold a stored value.
  public var description: String {
    text(
      (underlyingError as? any KeepsakeError)?.description
        ?? "It threw \(type(of: underlyingError)); see underlyingError.")
  }

  /// The stage and the whole cause, which may hold a stored value.
  public var debugDescription: String { text(String(reflecting: underlyingError)) }

  private func text(_ cause: String) -> String {
    "The migration stage \(stage.debugDescription) failed, and the store has not been changed. \(cause)"
  }
}
