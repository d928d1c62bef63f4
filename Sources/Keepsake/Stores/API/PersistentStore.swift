extension StoreAPI {
  /// Keeps rows, answers requests for them, and commits changes.
  ///
  /// A store knows tables, not entities: validation, delete rules, uniqueness and merging are done
  /// before it sees a change. Its coordinator runs one transaction at a time, while any number of
  /// readers may be at work on other threads.
  public protocol PersistentStore: AnyObject, Sendable {
    /// What kind of store this is.
    var kind: StoreKind { get }

    /// The ID numbers that this stack may give to new rows. No other stack has had or will get them.
    var reservedIDs: Range<Int64> { get }

    /// Returns a reader of the committed state, without waiting for a writer.
    func beginReading() throws -> any StoreReader

    /// Takes the write lock, or throws ``StoreError/Reason/locked`` at once if another has it.
    func beginTransaction() throws -> any StoreTransaction

    /// Throws if the store will not take a save, which then fails alone, before any of it is written.
    func checkCanWrite(_ changes: [RowChange]) throws

    /// Whether several saves may share one transaction.
    var allowsGroups: Bool { get }

    /// Returns whether another stack or process has committed since the last call.
    ///
    /// It is never called at the same moment as a transaction's methods, though one may be open. A
    /// store that only one stack can write returns nil, and is then not asked again. One that never
    /// blocks is not asked at all.
    func pollForOtherWriters() throws -> Bool?

    /// Lets go of every lock on a file or a database, so that the process can safely be suspended.
    ///
    /// No reader or transaction is open, and no call but ``resume()`` or ``close()`` follows.
    func suspend()

    /// Takes back what ``suspend()`` let go of, with ``reservedIDs`` still valid.
    ///
    /// Others may have written, migrated or replaced the store meanwhile. It then either shows their
    /// data, under a new version, or throws a ``StoreError``. If it throws, the store is still
    /// suspended, and it may be called again.
    func resume() throws

    /// Releases the store's resources. No transaction is open; readers may still be.
    ///
    /// If a stack is dropped without being closed, this runs on the thread that drops it, even if the
    /// store blocks.
    func close()
  }
}

extension StoreAPI.PersistentStore {
  /// Refuses nothing.
  public func checkCanWrite(_ changes: [StoreAPI.RowChange]) throws {}

  /// True.
  public var allowsGroups: Bool { true }

  /// Returns nil: no other stack can write to the store.
  public func pollForOtherWriters() throws -> Bool? { nil }

  /// Does nothing, as suits a store that holds no lock between its reads and transactions.
  public func suspend() {}

  /// Does nothing, as suits a store that lets go of nothing when it is suspended.
  public func resume() throws {}
}

extension PersistentStore {
  /// Runs a transaction, which `body` may commit.
  func transact<Value>(_ body: (any StoreTransaction) throws -> Value) throws -> Value {
    let transaction = try beginTransaction()
    defer { transaction.finish() }
    return try body(transaction)
  }
}
