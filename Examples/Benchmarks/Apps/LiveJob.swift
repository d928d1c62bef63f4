import Keepsake
import KeepsakeTesting

/// A live query that follows a series of saves, against SQL that reads again after each.
struct LiveJob<Element: Sendable>: Sendable {
  let name: String
  var required: Double?
  let observe: @Sendable (ObjectContext) -> LiveQuery<Element>
  let sql: @Sendable (isolated Baseline) throws -> any Sendable

  /// The job without unsaved changes in the observing context, and with them.
  ///
  /// - Parameter arrivals: The objects to insert, one to a save. Each must alter the result.
  func workloads<T: Record>(
    on stores: AppStores, arrivals: @escaping @Sendable (_ turn: Int) -> [T]
  ) -> [Workload] {
    func workload(_ name: String, _ copy: AppStores.Copy, changes: [any Batch]) -> Workload {
      Workload(name: name, required: required, judge: .wall) { trial in
        let baseline = try await stores.baseline(copy)
        try await changes.commit(to: baseline)
        let values = arrivals(await stores.nextTurn(of: .baseline))
        let insertion = try "INSERT INTO \(T.insertionClause)"
        var answers = [try await sql(baseline)]
        try await trial.measure {
          for value in values {
            try await baseline.run(insertion, forEach: [value]) { try [Int?.none] + $0.columns }
            answers.append(try await sql(baseline))
          }
        }
        return checksum(of: answers.last as Any)
      } keepsake: { trial in
        let container = try await stores.container(copy)
        let reader = container.newBackgroundContext()
        let writer = container.newBackgroundContext()
        try await reader.perform { try changes.write(to: $0) }
        let values = arrivals(await stores.nextTurn(of: .keepsake))
        var results = observe(reader).makeAsyncIterator()
        var answers = [try await results.nextValue()]
        try await trial.measure {
          for value in values {
            try await writer.performAndSave { $0.insert(value) }
            answers.append(try await results.nextValue())
          }
        }
        return checksum(of: answers.last as Any)
      }
    }
    return [
      workload(name, .written, changes: []),
      workload(
        "\(name), with unsaved changes", .editedAndWritten, changes: stores.app.unsavedChanges),
    ]
  }
}
