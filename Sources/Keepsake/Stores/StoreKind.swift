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
  /// A SQLite database that is private to its stack, and is kept in memory.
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
