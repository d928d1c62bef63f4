extension ObjectContext {
  /// Returns the changes of each of this context's saves, from now on.
  public nonisolated func saves() -> ChangeStream {
    ChangeStream(subscribe: core.subscribe) { [number = core.number] notice in
      if case .saved(number, let changes) = notice { changes } else { nil }
    }
  }

  /// Returns what each operation does to this context's objects, from now on, before any save.
  ///
  /// A child's save counts as such an operation, and so does a rollback.
  public nonisolated func unsavedChanges() -> ChangeStream {
    ChangeStream(subscribe: core.subscribe) { [number = core.number, model = core.model] notice in
      guard case .edited(number, let rows) = notice else { return nil }
      return ChangeSet(rows.coalesced(), model: model)
    }
  }

  /// Follows the objects that a query chooses, unsaved changes included.
  public nonisolated func observe<T>(_ query: Query<T>) -> LiveQuery<QueryResults<T>> {
    LiveQuery(in: core) { [query = FollowedQuery(query)] in
      try QueryResults.read(query, in: $0, after: $1)
    }
  }

  /// Follows the objects that a query chooses, divided by a key, which may be computed.
  public nonisolated func observe<T, Key>(
    _ query: Query<T>, sectionedBy key: @escaping @Sendable (T) -> Key
  ) -> LiveQuery<SectionedResults<Key, T>> {
    LiveQuery(in: core) { [query = FollowedQuery(query)] in
      try SectionedResults.read(query, key: key, in: $0, after: $1)
    }
  }

  /// Follows one object, which is nil while it does not exist.
  public nonisolated func observe<T>(_ id: ObjectID<T>) -> LiveQuery<Snapshot<T>?> {
    LiveQuery(in: core) { graph, last in
      let binding = try graph.model.binding(for: T.self)
      let snapshot = try graph.snapshot(with: id)
      guard let last else { return .some(snapshot) }
      let old = last?.wrappedValue
      let new = snapshot?.wrappedValue
      let change = RowChange(
        table: binding.table, old: old.map { binding.row(id.number, from: $0) },
        new: new.map { binding.row(id.number, from: $0) })
      return change == nil ? nil : .some(snapshot)
    }
  }

  /// Follows a count, an aggregate or chosen values.
  ///
  /// Tuples are not `Equatable`, so a result that holds them may be delivered twice.
  public nonisolated func observe<Result>(_ query: ValueQuery<Result>) -> LiveQuery<Result> {
    observe { try $0.fetch(query) }
  }

  /// Follows the result of a closure that only reads. It runs again when something that it read
  /// last time may have changed, and each result comes from one state.
  ///
  /// An `Equatable` result is delivered only when it differs from the last.
  public nonisolated func observe<Result: Sendable>(
    _ read: @escaping @Sendable (ObjectGraph) throws -> Result
  ) -> LiveQuery<Result> {
    LiveQuery(in: core) { graph, last in
      let result = try read(graph)
      guard let type = Result.self as? any Equatable.Type, let last else { return .some(result) }
      return type.areEqual(result, last) ? nil : .some(result)
    }
  }
}

extension Equatable {
  fileprivate static func areEqual<Value>(_ a: Value, _ b: Value) -> Bool {
    a as? Self == b as? Self
  }
}
