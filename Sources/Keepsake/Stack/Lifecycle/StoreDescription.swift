import Foundation

/// Which store a stack uses, and how.
///
/// ```swift
/// let store = StoreDescription.sqlite(url).keepingHistory().migrating(through: stages)
/// ```
public struct StoreDescription: Sendable {
  enum Source: Sendable {
    case one(any StoreAPI.Driver)
    case several([StoreDescription])
  }

  /// The kind of store.
  public let kind: StoreKind
  /// The store's file, if it has one.
  public let url: URL?
  /// How long opening or saving waits for another stack or process to finish writing.
  public var lockTimeout: Duration = .seconds(10)
  /// Whether to start a history, if the store has none. From then on, every writer adds to it.
  public package(set) var keepsHistory: Bool = false

  package var probe: (any StackProbe)?
  package private(set) var companion: (any AnyObject & Sendable)?
  package let isPersistent: Bool
  var source: Source
  var options = StoreOptions()
  var migration = Migrator.Options()
  /// In a stack with several stores, the entities that this one holds, or nil for the rest.
  var entities: [String]?

  package var blocking: StoreAPI.Blocking {
    switch source {
    case .one(let driver): driver.blocking(with: options)
    case .several(let stores):
      stores.map { $0.with { if options.isReadOnly { $0.options.isReadOnly = true } }.blocking }
        .max() ?? .never
    }
  }

  var blocks: Bool { blocking != .never }
  var readsBlock: Bool { blocking == .always }

  /// Describes a store of your own.
  public init(_ driver: any StoreAPI.Driver) {
    kind = driver.kind
    url = driver.url
    isPersistent = driver.isPersistent
    source = .one(driver)
  }

  /// Describes a store of your own that records nothing about itself, and so cannot be migrated.
  ///
  /// - Parameters:
  ///   - kind: The store's kind.
  ///   - url: The store's file, if it has one.
  ///   - blocks: Whether its calls wait for a disk or a network, and so need threads of their own.
  ///   - open: Opens the store. If it throws ``StoreError/Reason/locked``, it is called again.
  ///   - destroy: Removes what the store has kept.
  public init(
    kind: StoreKind, url: URL? = nil, blocks: Bool = true,
    open: @escaping @Sendable (ObjectModel) throws -> any StoreAPI.PersistentStore,
    destroy: @escaping @Sendable () throws -> Void = {}
  ) {
    self.init(
      ClosureDriver(
        kind: kind, url: url, blocking: blocks ? .always : .never, isPersistent: true,
        opening: { try open($0.model) }, destroying: destroy))
  }

  private init(
    private kind: StoreKind, blocking: StoreAPI.Blocking,
    open: @escaping @Sendable (StoreRequest) throws -> any PersistentStore
  ) {
    self.init(ClosureDriver(kind: kind, blocking: blocking, isPersistent: false, opening: open))
  }

  /// Describes several stores that make up one stack. Name each one's entities with ``holding(_:)``;
  /// one may name none, and then holds the rest.
  ///
  /// An option that is set on the whole applies to each store, but migration stages must be given
  /// to the store that they change.
  public init(combining stores: [StoreDescription]) {
    kind = .combined
    url = nil
    isPersistent = stores.contains(where: \.isPersistent)
    source = .several(stores)
    keepsHistory = stores.contains(where: \.keepsHistory)
    lockTimeout = stores.map(\.lockTimeout).max() ?? lockTimeout
    probe = stores.lazy.compactMap(\.probe).first
  }

  /// A store of Swift values in memory, private to its stack and gone when that closes.
  public static var inMemory: StoreDescription {
    StoreDescription(private: .inMemory, blocking: .never) {
      MemoryStore(StoreContents(model: $0.model, schema: $0.schema))
    }
  }

  /// A store in memory that starts with these contents, which it shares until it changes them.
  package static func inMemory(_ contents: StoreContents) -> StoreDescription {
    StoreDescription(private: .inMemory, blocking: .never) { _ in MemoryStore(contents) }
  }

  /// A SQLite database that is private to its stack, and is kept in memory with no file at all.
  public static var sqliteInMemory: StoreDescription {
    StoreDescription(private: .sqliteInMemory, blocking: .whenWriting, open: SQLiteStore.anonymous)
  }

  /// A SQLite database, which any number of stacks and processes may use at once.
  ///
  /// Like every file store, it is created, with its folder, if it does not exist.
  public static func sqlite(_ url: URL) -> StoreDescription {
    StoreDescription(FileDriver(format: SQLiteFormat(), place: url))
  }

  /// An XML file that people can read, compare and edit. Each save writes all of it.
  public static func xml(_ url: URL) -> StoreDescription {
    StoreDescription(FileDriver(format: WholeFileFormat(codec: XMLCodec()), place: url))
  }

  /// A compact file with a checksum. Each save writes all of it.
  public static func binary(_ url: URL) -> StoreDescription {
    StoreDescription(FileDriver(format: WholeFileFormat(codec: BinaryCodec()), place: url))
  }

  /// A SQLite database at `name/name.sqlite` in the platform's folder for application data.
  ///
  /// That is Application Support on Apple platforms, and `$XDG_DATA_HOME` or `~/.local/share` on Linux.
  public static func sqlite(named name: String) throws -> StoreDescription {
    guard !["", ".", ".."].contains(name),
      !name.utf8.contains(where: { $0 == 0 || $0 == UInt8(ascii: "/") })
    else {
      throw StoreError(
        .accessDenied, path: name, detail: "a store's name must be a plain file name")
    }
    guard
      let folder = FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask)
        .first
    else {
      throw StoreError(.accessDenied, path: name, detail: "there is no folder for application data")
    }
    return sqlite(folder.appendingPathComponent(name).appendingPathComponent("\(name).sqlite"))
  }

  /// Returns this description with ``keepsHistory`` on.
  public func keepingHistory() -> StoreDescription { with { $0.keepsHistory = true } }

  /// Returns this description with another ``lockTimeout``.
  public func waitingForLocks(upTo timeout: Duration) -> StoreDescription {
    with { $0.lockTimeout = timeout }
  }

  /// Returns this description for reading only. The store must exist, and its folder need not be writable.
  public func readOnly() -> StoreDescription { with { $0.options.isReadOnly = true } }

  /// Returns this description for a file store that is not to be created if it is missing.
  public func mustExist() -> StoreDescription { with { $0.options.mustExist = true } }

  /// Returns this description for one of several stores, which holds these entities.
  public func holding(_ entities: any Entity.Type...) -> StoreDescription {
    with { $0.entities = entities.map { $0.entityName } }
  }

  /// Returns this description with the stages that a migration needs beyond what can be inferred.
  ///
  /// - Parameters:
  ///   - stages: Every stage that there has been, oldest first.
  ///   - progress: Is called, off the main actor, only if the store is migrated.
  public func migrating(
    through stages: [MigrationStage] = [], progress: (@Sendable (MigrationProgress) -> Void)? = nil
  ) -> StoreDescription {
    with { $0.migration = Migrator.Options(stages: stages, progress: progress) }
  }

  /// Returns this description with other POSIX permissions for a new file than the default `0o600`.
  public func creatingFiles(withPermissions permissions: UInt16) -> StoreDescription {
    with { $0.options.permissions = permissions & 0o777 }
  }

  /// Returns this description with a log of the SQL that a SQLite store runs.
  ///
  /// The closure is called on whichever thread ran the statement, and must not use the stack.
  public func loggingSQL(to log: @escaping @Sendable (SQLLogEntry) -> Void) -> StoreDescription {
    with { $0.options.sqlLog = log }
  }

  /// Returns this description, changed so that it keeps an object alive for as long as it lives.
  package func keepingAlive(_ object: any AnyObject & Sendable) -> StoreDescription {
    with { $0.companion = object }
  }

  func with(_ change: (inout StoreDescription) -> Void) -> StoreDescription {
    var description = self
    change(&description)
    return description
  }
}
