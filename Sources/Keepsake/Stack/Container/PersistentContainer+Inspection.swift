/// What an integrity check has found.
public struct IntegrityReport: Sendable, Equatable, CustomStringConvertible {
  /// Damage to the file or to the store's own structures. If there is any, objects are not checked.
  public let damage: [String]
  /// The ways in which stored objects break the model, up to about 1,000 for each entity.
  public let failures: [ObjectValidationError.Failure]

  /// Whether nothing is wrong.
  public var isClean: Bool { damage.isEmpty && failures.isEmpty }

  /// What is wrong, if anything.
  public var description: String {
    isClean ? "The store is sound." : "The store has faults." + damage.bulleted + failures.bulleted
  }
}

extension PersistentContainer {
  /// Reads the whole store, and reports damage, dangling links, and objects that break the model.
  public nonisolated(nonsending) func checkIntegrity() async throws -> IntegrityReport {
    try await withReader { [model] base in
      let damage =
        try base.reader.structuralProblems()
      guard damage.isEmpty else { return IntegrityReport(damage: damage, failures: []) }
      let failures = try model.tables.flatMap {
        try base.failures(in: $0, of: model, readingAs: model.binding(of: $0))
      }
      return IntegrityReport(damage: [], failures: failures)
    }
  }

  /// Returns how the store would find a query's objects, for a person to read.
  ///
  /// `SEARCH` means that an index narrows the work, and `SCAN` that every object is looked at.
  public nonisolated(nonsending) func queryPlan<T>(for query: Query<T>) async throws -> String {
    try await withReader { [model] in try $0.reader.plan(for: query.resolved(in: model).request)
    }
  }

  /// Runs one `SELECT` on the saved state of a SQLite store.
  ///
  /// - Parameters:
  ///   - sql: The statement, with a `?` for each argument. Anything that would write is refused.
  ///   - arguments: Values of any attribute type, IDs, or nil. They are bound, never put in the text.
  public nonisolated(nonsending) func rawQuery(_ sql: String, _ arguments: (any Sendable)?...)
    async throws -> SQLRows
  {
    let values = arguments.map { TypedValue($0).value }
    return try await withReader { try $0.reader.rawQuery(sql, arguments: values) }
  }
}
