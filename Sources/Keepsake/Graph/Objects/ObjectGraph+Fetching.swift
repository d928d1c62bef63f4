extension ObjectGraph {
  /// Returns the object with this ID, or nil if there is none.
  public func object<T>(with id: ObjectID<T>) throws -> Managed<T>? {
    try operate {
      let binding = try model.binding(for: T.self)
      if editor.notes == nil, let known = registry[id.number, binding.table] as? Managed<T>,
        known.tracking.isCurrent
      {
        return known.tracking.defect == nil ? known : nil
      }
      return try source().row(id.number, in: binding.table).map(ObjectMaker(self).object)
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
    try operate {
      let objects = try ObjectMaker<T>(self).objects(request(for: query))
      try prefetch(for: query, objects)
      return objects
    }
  }

  /// Returns the first object that a query chooses.
  public func first<T>(_ query: Query<T>) throws -> Managed<T>? { try fetch(query.firstOnly).first }

  /// Returns the number of objects that a query chooses.
  public func count<T>(_ query: Query<T>) throws -> Int { try fetch(query.count) }

  /// Returns a count, an aggregate or chosen values.
  public func fetch<Result>(_ query: ValueQuery<Result>) throws -> Result {
    try operate { try query.run(model, source()) }
  }

  /// Returns snapshots of the objects that a query chooses, without making the objects.
  @inlinable
  public func snapshots<T>(_ query: Query<T>) throws -> [Snapshot<T>] {
    try operate {
      try prefetch(for: query, [])
      return try ObjectMaker<T>(self).snapshots(request(for: query))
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
    let maker = try ObjectMaker<T>(self)
    try operate {
      try flush()
      let (changeCount, heldWeakly) = (editor.journal.count, registry.holdsWeakly)
      registry.holdsWeakly = true
      defer { registry.holdsWeakly = heldWeakly }
      var batch: [Managed<T>] = []
      func deliver() throws {
        try prefetch(for: query, batch)
        try body(batch)
        try flush()
        batch = []
      }
      try source().forEach(query.request(in: model)) { row in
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
  func request<T>(for query: Query<T>) throws -> FetchRequest { try query.request(in: model) }

  @usableFromInline
  func prefetch<T>(for query: Query<T>, _ objects: [Managed<T>]) throws {
    for path in query.prefetches {
      let resolver = try query.resolver(in: model)
      try prefetch(resolver.relationships(path), of: objects, in: resolver.table)
    }
  }

  @inlinable
  func snapshot<T>(with id: ObjectID<T>) throws -> Snapshot<T>? {
    let maker = try ObjectMaker<T>(self)
    return try row(id.number, maker.fields).map(maker.snapshot)
  }

  @usableFromInline
  func row(_ id: Int64, _ fields: RowFields) throws -> Row? {
    try source().row(id, in: fields.table)
  }

  func notFound<T>(_ id: ObjectID<T>) throws -> ObjectError {
    ObjectError(try model.binding(for: T.self).table, id.number, .notFound)
  }
}
