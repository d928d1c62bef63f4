import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct ContainerLifeCycleTests {
  enum Old {
    struct Memo: Entity { var text = "", rank = 0 }
  }
  enum Rearranged {
    struct Memo: Entity { var rank = 5, text = "another default" }
  }
  enum New {
    struct Memo: Entity { var text = "", rank = 0.0 }
  }

  @Test(arguments: TestStore.all)
  func contextsAndStoresTellTheirKind(store: TestStore) async throws {
    let description = try store.makeDescription()
    let container = try await PersistentContainer.open(model: .feeds, store: description)
    let background = container.newBackgroundContext()
    let contexts = [container.mainContext, background, background.newChildContext()]
    #expect(contexts.map(\.kind) == [.main, .background, .child])
    #expect(contexts.allSatisfy { $0.container === container })
    #expect(container.storeKind == description.kind)
  }

  @Test(arguments: TestStore.persistent)
  func aReaderNeedsTheStoresOwnModelInAnyOrder(store: TestStore) async throws {
    let description = try store.makeDescription()
    func open(_ entity: any Entity.Type) async throws -> PersistentContainer {
      try await PersistentContainer.open(model: ObjectModel(entity), store: description)
    }
    let first = try await open(Old.Memo.self)
    try await first.transaction { $0.insert(Old.Memo(text: "kept", rank: 1)) }
    await first.close()

    let error = await #expect(throws: StoreError.self) {
      try await PersistentContainer.open(
        model: ObjectModel(New.Memo.self), store: description.readOnly())
    }
    #expect(
      error?.reason
        == .incompatibleModel(differences: ["Memo.rank changed its type from int64 to double"]))

    let second = try await open(Rearranged.Memo.self)
    let memo = try await second.mainContext.first(Rearranged.Memo.all)
    #expect(memo?.text == "kept" && memo?.rank == 1)
    try await second.destroy()
    #expect(try await open(New.Memo.self).mainContext.count(New.Memo.all) == 0)
  }

  #if os(Linux)
    /// It runs in a process of its own, because it changes the environment.
    @Test func openingByNameCreatesItsFoldersUnderTheDataHome() async {
      await #expect(processExitsWith: .success) {
        let files = FileManager.default
        let home = files.temporaryDirectory.appendingPathComponent(UUID().uuidString)
        defer { try? files.removeItem(at: home) }
        setenv("XDG_DATA_HOME", home.path, 1)
        let expected = home.appendingPathComponent("Reader/Reader.sqlite").path
        try #require(StoreDescription.sqlite(named: "Reader").url?.path == expected)
        try await PersistentContainer.open(name: "Reader", model: .feeds).close()
        try #require(files.fileExists(atPath: expected))
      }
    }
  #endif

  @Test(arguments: ["", "..", "a/b"])
  func aStoreNameMustBeAPlainFileName(name: String) {
    #expect(throws: StoreError.self) { try StoreDescription.sqlite(named: name) }
  }
}
