extension StoreAPI {
  /// One committed state of a store. It is fixed no later than the first read.
  ///
  /// One thread uses it at a time, though not always the same.
  public protocol StoreReader: AnyObject, RowSource {
    /// A number that rises by one with each commit, whoever makes it.
    func version() throws -> Int

    /// Ends the use of the reader. In a transaction that was not committed, it undoes the writes.
    func finish()

    /// What the store has recorded about itself. The default is nil, so stages are refused.
    var schema: StoredSchema? { get }

    /// The least ID that no stack has been given, or by default nil if that is not known.
    func nextID() throws -> Int64?

    /// Faults in the store's own structures, beneath the rows. The default is none.
    ///
    /// Keepsake checks the rows themselves.
    func structuralProblems() throws -> [String]

    /// How the store would find the rows of a request, for a person to read.
    func plan(for request: FetchRequest) throws -> String

    /// Whether ``rawQuery(_:arguments:)`` works. The default is false.
    var answersSQL: Bool { get }

    /// Runs one statement that can only read, with the arguments bound to it.
    func rawQuery(_ sql: String, arguments: [StoredValue]) throws -> SQLRows
  }

  /// A reader that holds the write lock and sees its own writes.
  ///
  /// Its `version()` is that of the state that it started from; a commit makes the next.
  public protocol StoreTransaction: StoreReader {
    /// Applies changes, in which no row appears twice. After an error, only `finish()` is called.
    ///
    /// It must not check for cancellation, since the transaction may hold other tasks' saves.
    func write(_ changes: [RowChange]) throws

    /// Reserves new IDs for this stack, none below `minimum`, after rows were copied in from elsewhere.
    func reserveIDs(from minimum: Int64) throws -> Range<Int64>

    /// Makes the writes visible to new readers and, if the store is persistent, durable.
    ///
    /// - Parameter nextID: The least of the reserved IDs that has not been given out.
    func commit(nextID: Int64) throws

    /// Replaces the tables of `old` by those of `new`, by which later calls then go.
    ///
    /// It moves values but never alters one: a migration does that by ordinary writes. A table that no
    /// mapping draws on is dropped.
    ///
    /// - Parameters:
    ///   - old: The model that the tables have now.
    ///   - new: The model that they are to have.
    ///   - mappings: One for each table of `new`.
    func reshape(from old: ObjectModel, to new: ObjectModel, _ mappings: [TableMapping]) throws

    /// Records the model that the store now has, and so shuts out stacks that are open on another.
    func record(_ schema: StoredSchema) throws
  }

  /// Where the rows of a table come from when a store's tables are changed.
  public struct TableMapping: Sendable {
    /// The table to make.
    public let new: TableSchema

    /// The table whose rows it takes, or nil if it starts empty.
    public let old: TableSchema?

    /// For each new column, the old one whose values it takes, or nil to start with null.
    public let sources: [Int?]
  }
}

extension StoreAPI.StoreReader {
  /// Nil.
  public var schema: StoreAPI.StoredSchema? { nil }

  /// Returns nil.
  public func nextID() throws -> Int64? { nil }

  /// Returns none.
  public func structuralProblems() throws -> [String] { [] }

  /// Throws ``StoreError/Reason/unsupported``.
  public func plan(for request: StoreAPI.FetchRequest) throws -> String {
    throw StoreError(.unsupported, detail: "it does not tell its plans")
  }

  /// False.
  public var answersSQL: Bool { false }

  /// Throws ``StoreError/Reason/unsupported``.
  public func rawQuery(_ sql: String, arguments: [StoredValue]) throws -> SQLRows {
    throw StoreError(.unsupported, detail: "raw SQL needs exactly one SQL store")
  }
}

extension StoreAPI.StoreTransaction {
  /// Returns all IDs from `minimum` up, as suits a store that only one stack can write.
  public func reserveIDs(from minimum: Int64) throws -> Range<Int64> { minimum..<Int64.max }

  /// Throws ``StoreError/Reason/unsupported``, so that a migration is refused.
  public func reshape(
    from old: ObjectModel, to new: ObjectModel, _ mappings: [StoreAPI.TableMapping]
  )
    throws
  {
    throw StoreError(.unsupported, detail: "it cannot change its tables")
  }

  /// Throws ``StoreError/Reason/unsupported``, so that a migration is refused.
  public func record(_ schema: StoreAPI.StoredSchema) throws {
    throw StoreError(.unsupported, detail: "it cannot record a model")
  }
}
