import Foundation

extension StoreAPI {
  /// The place where a store lives, and all that can be done there without opening a stack.
  ///
  /// Only ``kind`` and ``open(_:)`` are required. Add ``storedSchema()`` and the store can also be
  /// migrated, restored and opened with dynamic objects.
  ///
  /// ```swift
  /// let container = try await PersistentContainer.open(model: model, store: StoreDescription(MyDriver()))
  /// ```
  public protocol Driver: Sendable {
    /// What kind of store it opens.
    var kind: StoreKind { get }

    /// The store's file, if it has one. The default is nil.
    var url: URL? { get }

    /// Whether what is saved outlasts closing. The default is true.
    var isPersistent: Bool { get }

    /// Returns which of the store's calls may wait for a disk or a network. The default is all.
    func blocking(with options: StoreOptions) -> Blocking

    /// Opens the store, creating it if need be.
    ///
    /// Pass what an existing store has recorded to ``StoreRequest/checkMatches(_:path:)``, whose error
    /// leads to a migration. If this throws ``StoreError/Reason/locked``, it is called again.
    func open(_ request: StoreRequest) throws -> any PersistentStore

    /// Returns what the store records about itself, or nil if there is no store. It changes nothing.
    ///
    /// The default is nil.
    func storedSchema() throws -> StoredSchema?

    /// Removes what the store has kept, if anything. The default does nothing.
    func destroy() throws

    /// Makes a store where there is none, whole or not at all. The default opens one and fills it.
    ///
    /// - Returns: The store, if it is still open.
    func create(_ request: StoreRequest, fill: Fill) throws -> (any PersistentStore)?

    /// Makes a store in place of the one that is there, which stays as it was if this throws.
    ///
    /// The default empties and fills the store in one transaction, so it must be sound enough to open.
    func replace(_ request: StoreRequest, fill: Fill) throws
  }

  /// Writes all the rows of a copy and commits, giving out no ID below the one that it is passed.
  public typealias Fill = (any StoreTransaction, _ leastID: Int64) throws -> Void

  /// Which of a store's calls may block. Keepsake makes those on threads that it keeps for the
  /// purpose, and never on the cooperative pool.
  ///
  /// The main context reads on the main actor in any case.
  public enum Blocking: Sendable, Comparable {
    /// None, as for a store in memory.
    case never
    /// All but those of a reader, as for a local file whose pages are mostly cached.
    case whenWriting
    /// All, as for a server.
    case always
  }
}

extension StoreAPI.Driver {
  /// Nil: the store has no file.
  public var url: URL? { nil }

  /// True: what is saved outlasts closing.
  public var isPersistent: Bool { true }

  /// Says that any call may block.
  public func blocking(with options: StoreAPI.StoreOptions) -> StoreAPI.Blocking { .always }

  /// Returns nil, as suits a store that records nothing about itself.
  public func storedSchema() throws -> StoreAPI.StoredSchema? { nil }

  /// Does nothing.
  public func destroy() throws {}

  /// Opens a store and fills it in one transaction. If that fails, one that it has made is destroyed.
  public func create(_ request: StoreAPI.StoreRequest, fill: StoreAPI.Fill) throws
    -> (any StoreAPI.PersistentStore)?
  {
    guard try storedSchema() == nil else { throw StoreError(.alreadyExists, path: url?.path) }
    let store = try open(request)
    do {
      try store.transact { try fill($0, store.reservedIDs.lowerBound) }
      return store
    } catch {
      store.close()
      if (error as? StoreError)?.reason != .alreadyExists, try storedSchema() != nil {
        try destroy()
      }
      throw error
    }
  }

  /// Opens the store as it is, and in one transaction gives it new tables and fills them.
  public func replace(_ request: StoreAPI.StoreRequest, fill: StoreAPI.Fill) throws {
    guard let stored = try storedSchema() else {
      try create(request, fill: fill)?.close()
      return
    }
    let old = try ObjectModel(stored, path: url?.path)
    let store = try open(StoreRequest(model: old, options: request.options))
    defer { store.close() }
    try store.transact { transaction in
      let leastID = try max(store.reservedIDs.lowerBound, transaction.nextID() ?? 1)
      let empty = request.model.tables.map { TableMapping(new: $0, old: nil, sources: []) }
      try transaction.reshape(from: old, to: request.model, empty)
      try transaction.record(request.schema)
      try fill(transaction, leastID)
    }
  }
}
