/// Copies one state of a store into a new store of any kind, row by row. It blocks.
struct StoreCopier {
  let model: ObjectModel
  private let recorded: StoredSchema?

  /// Writes every row, and returns the least ID that the copy may give out.
  private let writeRows: (any StoreTransaction) throws -> Int64

  /// - Parameter nextID: The least ID that the source's own stack has not given out.
  init(model: ObjectModel, source: any StoreReader, nextID: Int64 = 1) {
    self.model = model
    recorded = source.schema
    writeRows = { transaction in
      var unused = try max(nextID, source.nextID() ?? 1)
      for table in model.tables {
        try source.forEachBatch(of: FetchRequest(table)) { rows in
          try transaction.write(rows.compactMap { RowChange(table: table, old: nil, new: $0) })
          if table.role != .history, let last = rows.last { unused = max(unused, last.id + 1) }
        }
      }
      return unused
    }
  }

  /// For rows that come from something other than a store.
  init(model: ObjectModel, writeRows: @escaping (any StoreTransaction) throws -> Int64) {
    self.model = model
    self.writeRows = writeRows
    recorded = nil
  }

  /// Makes a store where there is none.
  ///
  /// - Returns: If the store is still open, what a stack over it needs.
  func create(_ destination: StoreDescription) throws -> StackResources? {
    var ids: Range<Int64> = 0..<0
    let store = try destination.writableDriver().create(request(for: destination)) {
      ids = try fill($0, leastID: $1)
    }
    return store.map { StackResources(model: model, store: $0, ids: ids) }
  }

  /// Makes a store where there is none, and closes it.
  func backUp(to destination: StoreDescription) throws {
    try destination.checkCanHoldBackup()
    try create(destination)?.store.close()
  }

  /// Makes a store in place of the one that is there.
  func replace(_ destination: StoreDescription) throws {
    try destination.checkCanHoldBackup()
    try destination.writableDriver().replace(request(for: destination)) {
      _ = try fill($0, leastID: $1)
    }
  }

  private func request(for destination: StoreDescription) -> StoreRequest {
    var request = StoreRequest(model: model, options: destination.options)
    request.schema.stages = recorded?.stages ?? []
    request.schema.lineage = recorded?.lineage
    return request
  }

  /// Fills an empty store, and returns the IDs that it has reserved.
  private func fill(_ transaction: any StoreTransaction, leastID: Int64) throws -> Range<Int64> {
    for table in model.tables where try transaction.first(FetchRequest(table)) != nil {
      throw StoreError(.alreadyExists)
    }
    let ids = try transaction.reserveIDs(from: max(leastID, writeRows(transaction)))
    try transaction.commit(nextID: ids.lowerBound)
    return ids
  }
}

extension StoreDescription {
  func checkIsOnePersistentStore() throws {
    guard case .one = source, isPersistent else {
      throw StoreError(.unsupported, detail: "it is not one store that outlasts closing")
    }
  }

  func checkIsWritable() throws {
    guard !options.isReadOnly else { throw StoreError(.readOnly, path: url?.path) }
  }

  func checkCanHoldBackup() throws {
    try checkIsOnePersistentStore()
    try checkIsWritable()
  }

  fileprivate func writableDriver() throws -> any StoreAPI.Driver {
    try checkIsWritable()
    if case .one(let driver) = source { return driver }
    return ClosureDriver(kind: kind, blocking: blocking, isPersistent: isPersistent) {
      try StoreOpener(self, model: $0.model).open()
    }
  }
}
