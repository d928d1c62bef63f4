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

  /// Returns whether another stack or process has committed since the last call.
  ///
  /// It is called in turn with transactions. A store that only one stack can write returns nil, and
  /// is then not asked again.
  func pollForOtherWriters() throws -> Bool?

  /// Releases the store's resources. No transaction is open; readers may still be.
  func close()
}

extension PersistentStore {
  /// Returns nil: no other stack can write to the store.
  public func pollForOtherWriters() throws -> Bool? { nil }
}

/// A store that blocks, but for a small commit only as long as one sync takes.
protocol QuickCommittingStore: PersistentStore {
  /// Whether the next commit may be an exception. It is asked in turn with transactions.
  var mayWaitForReaders: Bool { get }
}

/// One committed state of a store. It is fixed no later than the first read.
public protocol StoreReader: AnyObject, RowSource {
  /// A number that rises with each commit, whoever makes it.
  func version() throws -> Int

  /// Ends the use of the reader. In a transaction that was not committed, it undoes the writes.
  func finish()
}

/// A reader that holds the write lock and sees its own writes.
///
/// Its `version()` is that of the state that it started from; a commit makes the next.
public protocol StoreTransaction: StoreReader {
  /// Applies changes, in which no row appears twice. After an error, only `finish()` is called.
  func write(_ changes: [RowChange]) throws

  /// Reserves new IDs for this stack, none below `minimum`, after rows were copied in from elsewhere.
  func reserveIDs(from minimum: Int64) throws -> Range<Int64>

  /// Makes the writes visible to new readers and, if the store has a file, durable.
  ///
  /// - Parameter nextID: The least of the reserved IDs that has not been given out.
  func commit(nextID: Int64) throws
}

extension StoreTransaction {
  /// Returns all IDs from `minimum` up, as suits a store that only one stack can write.
  public func reserveIDs(from minimum: Int64) throws -> Range<Int64> { minimum..<Int64.max }
}

/// The kind of a store.
public struct StoreKind: Hashable, Sendable, CustomStringConvertible {
  /// The kind's name.
  public let description: String

  /// Creates a kind for a store of your own.
  public init(_ name: String) {
    description = name
  }

  /// A SQLite database file.
  public static let sqlite: StoreKind = StoreKind("sqlite")
  /// A SQLite database that is private to its stack, and has no name in the file system.
  public static let sqliteInMemory: StoreKind = StoreKind("sqliteInMemory")
  /// An XML file, held in memory while open.
  public static let xml: StoreKind = StoreKind("xml")
  /// A binary file, held in memory while open.
  public static let binary: StoreKind = StoreKind("binary")
  /// Several stores, each with its own entities.
  public static let combined: StoreKind = StoreKind("combined")
  /// Swift values in memory.
  public static let inMemory: StoreKind = StoreKind("inMemory")
}
