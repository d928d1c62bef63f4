import Foundation
import Keepsake

/// A kind of store for a test to run on. Pass ``all`` as a test's arguments to run it on each.
///
/// ```swift
/// @Test(arguments: TestStore.all) func startsEmpty(store: TestStore) async throws {
///   let container = try await PersistentContainer.forTesting(Note.self, store: store)
///   #expect(try await container.mainContext.count(Note.all) == 0)
/// }
/// ```
public struct TestStore: Sendable, CustomStringConvertible {
  /// The store's name in test reports.
  public let description: String
  /// Whether what is saved is still there after the store is closed and opened again.
  public let isPersistent: Bool
  private let describe: @Sendable (_ folder: URL) -> StoreDescription

  /// Creates a test store for a store of your own.
  ///
  /// - Parameters:
  ///   - name: The store's name in test reports.
  ///   - isPersistent: Whether its data outlasts closing.
  ///   - describe: Describes a store that keeps any files in the given folder, which exists if the
  ///     store is persistent.
  public init(
    _ name: String, isPersistent: Bool,
    describe: @escaping @Sendable (_ folder: URL) -> StoreDescription
  ) {
    description = name
    self.isPersistent = isPersistent
    self.describe = describe
  }

  /// The native store in memory.
  public static let inMemory: TestStore = TestStore("inMemory", isPersistent: false) { _ in
    .inMemory
  }

  /// A SQLite file in a temporary folder.
  public static let sqlite: TestStore = TestStore("sqlite", isPersistent: true) {
    .sqlite($0.appendingPathComponent("Test.sqlite"))
  }

  /// SQLite with no file.
  public static let sqliteInMemory: TestStore = TestStore("sqliteInMemory", isPersistent: false) {
    _ in .sqliteInMemory
  }

  /// An XML file in a temporary folder.
  public static let xml: TestStore = TestStore("xml", isPersistent: true) {
    .xml($0.appendingPathComponent("Test.xml"))
  }

  /// A binary file in a temporary folder.
  public static let binary: TestStore = TestStore("binary", isPersistent: true) {
    .binary($0.appendingPathComponent("Test.keepsake"))
  }

  /// Every kind of store that Keepsake has.
  public static let all: [TestStore] = [.inMemory, .sqlite, .sqliteInMemory, .xml, .binary]

  /// The kinds of store that can be opened again.
  public static let persistent: [TestStore] = all.filter(\.isPersistent)

  /// Describes a new, empty store, for code that opens its own stack.
  ///
  /// Any files go into a temporary folder, which is removed once the description and every stack
  /// opened from it have been released.
  public func makeDescription() throws -> StoreDescription {
    guard isPersistent else { return describe(FileManager.default.temporaryDirectory) }
    let folder = try TemporaryFolder()
    return describe(folder.url).keepingAlive(folder)
  }
}
