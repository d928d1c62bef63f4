import Keepsake

/// One requirement that every `PersistentStore` must meet. Together they define a correct store.
///
/// ```swift
/// @Test(arguments: StoreCheck.all) func conforms(check: StoreCheck) async throws {
///   try await check.run(on: myStore)
/// }
/// ```
public struct StoreCheck: Sendable, CustomStringConvertible {
  /// The requirement, as a short sentence.
  public let description: String
  /// Whether the check closes the store and opens it again.
  public let needsPersistence: Bool
  private let body: @Sendable (TestStore) async throws -> Void

  init(
    _ description: String, needsPersistence: Bool = false,
    _ body: @escaping @Sendable (TestStore) async throws -> Void
  ) {
    self.description = description
    self.needsPersistence = needsPersistence
    self.body = body
  }

  /// Every check.
  public static let all: [StoreCheck] =
    [values, queries, calculations, reading, transactions, lifetime, suspension, upkeep]
    .flatMap { $0 }

  /// Runs the check on a new, empty store. One that ``needsPersistence`` asks nothing of a store
  /// that is not persistent.
  ///
  /// - Throws: A ``StoreCheckFailure``.
  public nonisolated(nonsending) func run(on store: TestStore) async throws {
    guard store.isPersistent || !needsPersistence else { return }
    do {
      try await offActor { try await body(store) }
    } catch {
      try Task.checkCancellation()
      let problem = (error as? Mismatch)?.description ?? "it threw: \(error)"
      throw StoreCheckFailure(store: store.description, check: description, problem: problem)
    }
  }

  /// Runs every check, and returns the failures.
  ///
  /// - Throws: Only if the task is cancelled.
  public static nonisolated(nonsending) func failures(of store: TestStore) async throws
    -> [StoreCheckFailure]
  {
    var failures: [StoreCheckFailure] = []
    for check in all {
      do {
        try await check.run(on: store)
      } catch let failure as StoreCheckFailure {
        failures.append(failure)
      }
    }
    return failures
  }
}

/// A store's failure to meet a requirement.
public struct StoreCheckFailure: KeepsakeError, Equatable {
  /// The name of the store.
  public let store: String
  /// The description of the check.
  public let check: String
  /// What the store did wrong.
  public let problem: String

  /// The store, the check and the problem.
  public var description: String { "The store \(store) fails \"\(check)\": \(problem)" }
}

/// What a check throws when a store gives a wrong answer.
struct Mismatch: Error, CustomStringConvertible {
  let description: String
}

func verify<Value: Equatable>(_ subject: String, _ actual: Value, is expected: Value) throws {
  guard actual != expected else { return }
  let found = "\(actual)".prefix(500)
  let wanted = "\(expected)".prefix(500)
  throw Mismatch(description: "\(subject) should be \(wanted), but is \(found)")
}
