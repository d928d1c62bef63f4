import Keepsake

/// A change to an app's data, by Keepsake and by SQL.
struct WriteJob<Input: Sendable>: Sendable {
  let name: String
  var judge = Workload.Judge.cpu
  /// Whether the job leaves nothing to do a second time, so that each trial needs a new copy.
  var needsNewCopy = false
  /// Makes what is to be written, which is not timed. No two trials of a side have the same turn.
  let input: @Sendable (_ turn: Int) -> Input
  let keepsake: @Sendable (PersistentContainer, Input) async throws -> Void
  let sql: @Sendable (isolated Baseline, Input) throws -> Void

  /// - Parameter outcome: A read that shows whether the two sides made the same change.
  func workload(on stores: AppStores, checkedBy outcome: ReadJob) -> Workload {
    Workload(name: name, judge: judge) { trial in
      let url = trial.url("copy")
      if needsNewCopy { try await stores.copyOriginal(of: .baseline, to: url) }
      let baseline = try await needsNewCopy ? trial.baseline(at: url) : stores.baseline(.written)
      let input = input(await stores.nextTurn(of: .baseline))
      try await trial.measure { try await sql(baseline, input) }
      return checksum(of: try await outcome.sql(baseline))
    } keepsake: { trial in
      let url = trial.url("copy")
      if needsNewCopy { try await stores.copyOriginal(of: .keepsake, to: url) }
      let container =
        try await needsNewCopy
        ? trial.container(stores.app.model, store: .sqlite(url)) : stores.container(.written)
      let input = input(await stores.nextTurn(of: .keepsake))
      try await trial.measure { try await keepsake(container, input) }
      return checksum(of: try await outcome.keepsake(container.newBackgroundContext()))
    }
  }
}
