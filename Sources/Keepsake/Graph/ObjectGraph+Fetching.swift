extension ObjectGraph {
  /// Returns the object with this ID, or nil if there is none.
  public func object<T>(with id: ObjectID<T>) throws -> Managed<T>? {
    try operate { operation in
      let table = try model.rowFields(for: T.self).table
      if let known = objects[id.number, table], operation.isCurrent(known) {
        return known.presence == .present ? known as? Managed<T> : nil
      }
      let maker = try ObjectMaker<T>(operation)
      return try maker.row(id).map { try maker.object(for: $0) }
    }
  }

  /// Returns the object with this ID, and throws an ``ObjectError`` if there is none.
  public func existingObject<T>(with id: ObjectID<T>) throws -> Managed<T> {
    guard let object = try object(with: id) else { throw try notFound(id) }
    return object
  }

  /// Returns the objects that a query chooses.
  @inlinable
  public func fetch<T>(_ query: Query<T>) throws -> [Managed<T>] {
    try operate { operation in
      let maker = try ObjectMaker<T>(operation)
      let objects = try maker.map(query) { try maker.object(for: $0) }
      try prefetch(for: query, objects, in: operation)
      return objects
    }
  }

  /// Returns the first object that a query chooses.
  public func first<T>(_ query: Query<T>) throws -> Managed<T>? { try fetch(query.firstOnly).first }

  /// Returns the number of objects that a query chooses.
  public func count<T>(_ query: Query<T>) throws -> Int { try fetch(query.count) }

  /// Returns a count, an aggregate or chosen values.
  public func fetch<Result>(_ query: ValueQuery<Result>) throws -> Result {
    try operate(query.run)
  }

  /// Returns snapshots of the objects that a query chooses, without making the objects.
  @inlinable
  public func snapshots<T>(_ query: Query<T>) throws -> [Snapshot<T>] {
    try operate { operation in
      // There is nothing to prefetch for, but a wrong path is still an error.
      try prefetch(for: query, [], in: operation)
      let maker = try ObjectMaker<T>(operation)
      return try maker.map(query) { try maker.snapshot(of: $0) }
    }
  }

  /// Goes through a large result with flat memory, `size` objects at a time.
  ///
  /// The result is fixed when the call starts. `body` may change or delete objects; one that is
  /// deleted before its turn is left out.
  public func forEachBatch<T>(
    of query: Query<T>, size: Int = 1_000, _ body: ([Managed<T>]) throws -> Void
  ) throws {
    guard size > 0 else { throw QueryError(T.entityName, nil, .invalidWindow) }
    try operate { operation in
      let maker = try ObjectMaker<T>(operation)
      try operation.flush()
      let editor = operation.editor
      let changeCount = editor.journal.count
      var batch: [Managed<T>] = []
      func deliver() throws {
        try prefetch(for: query, batch, in: operation)
        try body(batch)
        try operation.flush()
        batch = []
        operation.releaseObjects()
      }
      try maker.forEach(query) { row, _ in
        let isCurrent = editor.journal.count == changeCount
        guard let row = isCurrent ? row : try editor.row(row.id, in: maker.fields.table.number)
        else { return }
        batch.append(try maker.object(for: row))
        if batch.count == size { try deliver() }
      }
      if !batch.isEmpty { try deliver() }
    }
  }

  @usableFromInline
  func prefetch<T>(for query: Query<T>, _ objects: [Managed<T>], in operation: GraphOperation)
    throws
  {
    for path in query.prefetches {
      let resolver = try query.resolver(in: model)
      try operation.relationships.prefetch(
        resolver.relationships(path), of: objects.compactMap(\.cleanRow), in: resolver.table)
    }
  }

  @inlinable
  func snapshot<T>(with id: ObjectID<T>) throws -> Snapshot<T>? {
    try operate { operation in
      let maker = try ObjectMaker<T>(operation)
      return try maker.row(id).map { try maker.snapshot(of: $0) }
    }
  }

  func notFound<T>(_ id: ObjectID<T>) throws -> ObjectError {
    ObjectError(try model.rowFields(for: T.self).table, id.number, .notFound)
  }
}
