import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization

func isFile(_ store: String) -> Bool { TestStore.persistent.contains { $0.description == store } }

extension Trial {
  /// The folder of a library that has been written, by its size. A run uses one kind of store.
  static let writtenLibraries = Mutex<[Int: TemporaryFolder]>([:])

  /// A newly opened stack that holds `count` books.
  func library(of count: Int, in store: String) async throws -> PersistentContainer {
    let model = try ObjectModel(Shelf.self, Book.self, Form.self)
    func describe(_ url: URL) -> StoreDescription {
      switch store {
      case "inMemory": .inMemory
      case "sqliteInMemory": .sqliteInMemory
      case "xml": .xml(url)
      case "binary": .binary(url)
      default: .sqlite(url)
      }
    }
    let fill: @Sendable (ObjectGraph) -> Void = { $0.insertBooks(0..<count) }
    guard isFile(store) else {
      return try await container(model, store: describe(url("store")), seed: fill)
    }
    // Copying a large store is far quicker than filling another.
    let folder = try Self.writtenLibraries.withLock { $0[count] } ?? TemporaryFolder()
    let original = folder.url.appendingPathComponent("store")
    if Self.writtenLibraries.withLock({ $0.updateValue(folder, forKey: count) }) == nil {
      try await PersistentContainer.open(model: model, store: describe(original)).closing {
        try await $0.transaction(fill)
      }
    }
    try FileManager.default.copyItem(at: original, to: url("store"))
    try FileHandle(forUpdating: url("store")).synchronize()
    return try await container(model, store: describe(url("store")))
  }
}
