import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct MovedStoreTests {
  let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
  }

  /// Apple's SQLite cannot write to a file that has been renamed, so there the log must follow it.
  private static var canWriteToRenamedFiles: Bool {
    #if os(Linux)
      !AppleRules.areAskedFor
    #else
      false
    #endif
  }

  private func move(_ old: String, to new: String) throws {
    try FileManager.default.moveItem(at: folder[old], to: folder[new])
  }

  private func labels(_ store: StoreDescription) async throws -> [String] {
    try await Depot.open(store).closing { try await $0.crateLabels() }
  }

  @Test(arguments: FileKind.allCases) func aRenamedStoreKeepsItsSaves(kind: FileKind) async throws {
    let container = try await Depot.stocked(kind.store(in: folder))
    try move("store", to: "moved")
    #expect(try await storeFailure { try await container.addCrate("lost") } == .missing)
    await container.close()
    if kind == .sqlite, !Self.canWriteToRenamedFiles { try move("store-wal", to: "moved-wal") }
    #expect(try await labels(kind.store(in: folder, named: "moved")) == ["a", "b", "c"])
  }

  @Test(arguments: FileKind.allCases) func aStoreInARenamedFolderKeepsItsSaves(kind: FileKind)
    async throws
  {
    let container = try await Depot.stocked(kind.store(in: folder, named: "old/store"))
    try move("old", to: "new")
    await container.close()
    #expect(try await labels(kind.store(in: folder, named: "new/store")) == ["a", "b", "c"])
  }

  @Test(.enabled(if: canWriteToRenamedFiles, "not by Apple's rules"), arguments: [true, false])
  func theLastStackToCloseBringsTheLogAlong(isReadOnly: Bool) async throws {
    let store = StoreDescription.sqlite(folder["store"])
    let first = try await Depot.stocked(store)
    let last = try await Depot.open(isReadOnly ? store.readOnly() : store)
    try move("store", to: "moved")
    await first.close()
    // Until then, the file lacks the saves, and a second log would be at odds with the first.
    let moved = StoreDescription.sqlite(folder["moved"])
    #expect(await Depot.refusal(of: moved.waitingForLocks(upTo: .zero))?.reason == .locked)
    await last.close()
    #expect(try await labels(moved) == ["a", "b", "c"])
  }

  @Test(.enabled(if: canWriteToRenamedFiles, "not by Apple's rules"), arguments: [true, false])
  func aRenamedStoreAndItsSuccessorKeepTheirOwnSaves(isCopiedIn: Bool) async throws {
    let store = StoreDescription.sqlite(folder["store"])
    let container = try await Depot.stocked(store)
    try move("store", to: "moved")
    let successor = try await Depot.open(isCopiedIn ? .sqlite(folder["other"]) : store)
    try await successor.addCrate("new")
    if isCopiedIn {
      await successor.close()
      try move("other", to: "store")
    }
    await container.close()
    await successor.close()
    #expect(try await labels(.sqlite(folder["moved"])) == ["a", "b", "c"])
    #expect(try await labels(store) == ["new"])
  }
}
