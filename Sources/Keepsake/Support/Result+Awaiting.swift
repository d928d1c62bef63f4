// Swift 6.3.1 leaves out the hop back to the caller's actor when an error that was thrown on another
// executor passes straight through a `nonisolated(nonsending)` function (swiftlang/swift#88259).
// So whatever runs elsewhere returns a `Result`, and the error is thrown once the hop has been made.
// `.ci/checks/actor-return` tries every public call.

extension Result where Failure == any Error {
  /// Awaits `body` where the caller runs, and holds what it returns or throws.
  package nonisolated(nonsending) init(
    awaiting body: nonisolated(nonsending) () async throws -> Success
  ) async {
    do {
      self = .success(try await body())
    } catch {
      self = .failure(error)
    }
  }
}

/// Runs `work` on the default executor, and comes back to the caller's actor however it ends.
package nonisolated(nonsending) func offActor<Value: Sendable>(
  _ work: @concurrent @Sendable () async throws -> Value
) async throws -> Value {
  try await outcome(of: work).get()
}

@concurrent
private func outcome<Value: Sendable>(of work: @concurrent @Sendable () async throws -> Value) async
  -> Result<Value, any Error>
{
  await Result { try await work() }
}
