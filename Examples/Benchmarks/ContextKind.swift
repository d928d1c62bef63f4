import Keepsake

/// The kind of context that a workload runs in.
enum ContextKind: String {
  case background, main, child

  /// Runs calls to a context where they would come from, and returns their checksum.
  func calling(_ calls: nonisolated(nonsending) @Sendable () async throws -> Int) async throws
    -> Int
  {
    @MainActor func onMain(_ calls: nonisolated(nonsending) @Sendable () async throws -> Int)
      async throws -> Int
    { try await calls() }
    return try await self == .main ? onMain(calls) : calls()
  }

  func context(_ container: PersistentContainer) -> ObjectContext {
    switch self {
    case .background: container.newBackgroundContext()
    case .main: container.mainContext
    case .child: container.newBackgroundContext().newChildContext()
    }
  }
}
