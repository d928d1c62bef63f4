import Foundation

/// What differs among the kinds of store that live in a file.
protocol FileFormat: Sendable {
  var kind: StoreKind { get }

  func blocking(with options: StoreOptions) -> StoreAPI.Blocking
  func open(_ url: URL, _ request: StoreRequest) throws -> any PersistentStore

  /// Returns what the store records about itself, or nil if there is no store. It changes nothing.
  func schema(at url: URL) throws -> StoredSchema?

  /// Keeps every stack out of the store, as it is, while `body` removes or replaces its file.
  ///
  /// It throws if the store is in use or the file is not this kind of store, even a damaged one.
  /// `body` is given the least ID that the store has not used, if that can still be read.
  func withExclusiveAccess(to file: StoreFile, _ body: (_ nextID: Int64?) throws -> Void) throws
}

/// The driver of a SQLite, XML or binary file.
struct FileDriver: StoreAPI.Driver {
  let format: any FileFormat
  let place: URL

  var kind: StoreKind { format.kind }
  var url: URL? { place }

  func blocking(with options: StoreOptions) -> StoreAPI.Blocking { format.blocking(with: options) }

  func open(_ request: StoreRequest) throws -> any PersistentStore {
    if request.options.mustExist, try StoreFile(place).status()?.size ?? 0 == 0 {
      throw StoreError(.missing, path: place.path)
    }
    return try format.open(place, request)
  }

  func storedSchema() throws -> StoredSchema? { try format.schema(at: place) }

  func destroy() throws {
    let file = try StoreFile(place)
    guard try file.status() != nil else { return try file.remove(suffixes: StoreFile.sideSuffixes) }
    try format.withExclusiveAccess(to: file) { _ in
      try file.remove(suffixes: [""] + StoreFile.sideSuffixes)
    }
  }

  func create(_ request: StoreRequest, fill: StoreAPI.Fill) throws -> (any PersistentStore)? {
    let file = try StoreFile(place)
    guard try file.status() == nil else { throw file.error(.alreadyExists) }
    try build(request, beside: file, fill: fill) { finished in
      // Under the lock, no stack is creating a store whose logs these could be.
      let lock = try file.orphanedLogs().isEmpty ? nil : FileLock(file, permissions: 0o600)
      try lock?.take(orThrow: .inUse)
      defer { lock?.release() }
      if lock != nil { try file.remove(suffixes: file.orphanedLogs()) }
      guard try file.create(fromFileAt: finished.path) else { throw file.error(.alreadyExists) }
    }
    return nil
  }

  /// It need not open the old store, so it can replace a damaged one.
  func replace(_ request: StoreRequest, fill: StoreAPI.Fill) throws {
    let file = try StoreFile(place)
    guard let status = try file.status() else {
      _ = try create(request, fill: fill)
      return
    }
    var request = request
    request.options.permissions = UInt16(status.permissions)
    try format.withExclusiveAccess(to: file) { used in
      try build(request, beside: file, fill: { try fill($0, max($1, used ?? 1)) }) { finished in
        try file.remove(suffixes: StoreFile.logSuffixes)
        try file.replace(withFileAt: finished.path)
      }
    }
  }

  /// Builds a copy under another name, so that nobody ever finds half of it.
  private func build(
    _ request: StoreRequest, beside file: StoreFile, fill: StoreAPI.Fill,
    publish: (StoreFile) throws -> Void
  ) throws {
    try file.createFolder()
    let url = URL(fileURLWithPath: file.folder).appendingPathComponent(".keepsake-\(UUID())")
    let draft = try StoreFile(url)
    defer { draft.discard() }
    do {
      let store = try format.open(url, request)
      defer { store.close() }
      try store.transact { try fill($0, store.reservedIDs.lowerBound) }
    }
    // Closing folds the log into the file, and has no way to say that it could not.
    if try draft.status(suffix: "-wal") != nil {
      // This folds it in again, and throws the cause.
      try format.withExclusiveAccess(to: draft) { _ in }
    }
    guard try draft.status(suffix: "-wal") == nil else {
      throw file.error(.inputOutput, "the copy could not be completed")
    }
    try Task.checkCancellation()
    try publish(draft)
    try file.syncFolder()
  }
}
