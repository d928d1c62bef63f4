extension StoreDescription {
  /// Opens the store with no stack over it, for the conformance suite. The caller must close it.
  package func openBareStore(for model: ObjectModel) throws -> any StoreAPI.PersistentStore {
    try open(StoreRequest(model: model, options: options))
  }

  func open(_ request: StoreRequest) throws -> any PersistentStore {
    let store =
      switch source {
      case .several(let stores):
        try StoreOpener.open(members(stores), model: request.model, keepsHistory: keepsHistory)
      case .one(let driver): try driver.open(request)
      }
    return options.isReadOnly ? ReadOnlyStore(store, path: url?.path) : store
  }

  /// What the store records about itself, or nil if there is none or it does not say.
  package func storedSchema() throws -> StoreAPI.StoredSchema? {
    if case .one(let driver) = source { try driver.storedSchema() } else { nil }
  }

  /// Runs work on the store where it may block.
  package nonisolated(nonsending) func run<Value: Sendable>(_ work: @Sendable () throws -> Value)
    async throws -> Value
  {
    try await StoreWorker(blocks: blocks).run(work)
  }

  func destroy() throws {
    guard !options.isReadOnly else { throw StoreError(.readOnly, path: url?.path) }
    switch source {
    case .one(let driver): try driver.destroy()
    case .several(let stores):
      for store in stores where !store.options.isReadOnly { try store.destroy() }
    }
  }

  /// Returns the stores that this description combines, with its own options passed on to them.
  func members(_ stores: [StoreDescription]) throws -> [StoreDescription] {
    guard migration.stages.isEmpty else {
      throw StoreError(.unsupported, detail: "give migration stages to the store that they change")
    }
    var paths: Set<String> = []
    return try stores.map { store in
      if let url = store.url, url.isFileURL, try !paths.insert(StoreFile(url).path).inserted {
        throw StoreError(.inUse, path: url.path, detail: "it is given twice")
      }
      return store.with { member in
        if options.isReadOnly { member.options.isReadOnly = true }
        if options.mustExist { member.options.mustExist = true }
        if member.options.permissions == StoreOptions().permissions {
          member.options.permissions = options.permissions
        }
        if member.migration.progress == nil {
          member.migration = Migrator.Options(
            stages: member.migration.stages, progress: migration.progress)
        }
        member.options.sqlLog = member.options.sqlLog ?? options.sqlLog
      }
    }
  }
}
