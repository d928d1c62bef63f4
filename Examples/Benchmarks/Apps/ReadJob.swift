import Keepsake

/// What a screen reads, by Keepsake and by SQL. The time is that of one call, query building included.
struct ReadJob: Sendable {
  let name: String
  let required: Double?
  let keepsake: @Sendable (ObjectContext) async throws -> any Sendable
  let sql: @Sendable (isolated Baseline) throws -> any Sendable
  /// Runs before each of the baseline's trials, and is not timed.
  var prepare: @Sendable (isolated Baseline) throws -> Void = { _ in }

  /// - Parameter required: Nil for a job that the baseline does with a feature that Keepsake lacks.
  init<Answer: Sendable, Rows: Sendable>(
    _ name: String, required: Double? = 1.5,
    keepsake: @escaping @Sendable (ObjectContext) async throws -> Answer,
    sql: @escaping @Sendable (isolated Baseline) throws -> Rows
  ) {
    self.name = name
    self.required = required
    self.keepsake = keepsake
    self.sql = sql
  }

  /// The job without unsaved changes, and with them.
  func workloads(on stores: AppStores) -> [Workload] {
    [
      workload(name, on: stores, changes: []),
      workload("\(name), with unsaved changes", on: stores, changes: stores.app.unsavedChanges),
    ]
  }

  /// The baseline reads a copy in which the changes are committed. An open transaction would spare
  /// it the locking, which is most of the cost of the quickest reads.
  private func workload(_ name: String, on stores: AppStores, changes: [any Batch]) -> Workload {
    Workload(name: name, required: required) { trial in
      let baseline = try await stores.baseline(changes.isEmpty ? .original : .edited)
      try await changes.commit(to: baseline)
      try await prepare(baseline)
      let answer = try await trial.measureRepeating { try await sql(baseline) }
      return checksum(of: answer)
    } keepsake: { trial in
      let context = try await stores.container(.original).newBackgroundContext()
      try await context.perform { try changes.write(to: $0) }
      let answer = try await trial.measureRepeating { try await keepsake(context) }
      return checksum(of: answer)
    }
  }
}
