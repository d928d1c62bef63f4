#if os(Linux)
  import Foundation
  import Keepsake
  import KeepsakeTesting
  import Testing

  /// The imitation changes a whole process, so each test runs in one of its own.
  @Suite struct AppleRulesTests {
    @Test func theImitationKeepsLogsAndFailsOnFilesThatHaveLostTheirNames() async {
      await ChildProcess.wait {
        await #expect(processExitsWith: .success) {
          await ChildProcess.run {
            // Where the whole run is meant to be under the rules, this shows that it is.
            if !AppleRules.areAskedFor { AppleRules.imitate() }
            let folder = try TemporaryFolder()
            try OtherProgram(folder["a"], runs: "PRAGMA journal_mode = WAL; CREATE TABLE t (a)")
            #expect(try folder.names == ["a", "a-shm", "a-wal"])
            let container = try await Depot.stocked(.sqlite(folder["b"]))
            rename(folder["b-wal"].path, folder["c"].path)
            #expect(try await storeFailure { try await container.addCrate("d") } == .inputOutput)
            #expect(Set(AppleRules.filesLostWhileOpen) == ["b-wal"])
            await container.close()
          }
        }
      }
    }

    @Test func noFileIsLeftBehindOrLosesItsNameWhileOpen() async {
      await ChildProcess.wait {
        await #expect(processExitsWith: .success) {
          await ChildProcess.run {
            AppleRules.imitate()
            try await AppleRulesTests.copyRestoreAndDestroy()
            #expect(AppleRules.filesLostWhileOpen == [])
          }
        }
      }
    }

    @Test func aTruncatedStoreIsRefusedThoughAnotherProgramHasLeftAnEmptyLog() async {
      await ChildProcess.wait {
        await #expect(processExitsWith: .success) {
          await ChildProcess.run {
            AppleRules.imitate()
            let folder = try TemporaryFolder()
            let url = try await Depot.make(.sqlite(folder["store"]))
            let size = try Data(contentsOf: url).count
            try OtherProgram(url, runs: "SELECT * FROM Crate")
            try #require(try folder.names.contains("store-wal"))
            for kept in [size - 100, size / 8_192 * 4_096] {
              truncate(url.path, kept)
              #expect(await Depot.refusal(of: .sqlite(url))?.reason == .truncated)
            }
          }
        }
      }
    }

    private static func copyRestoreAndDestroy() async throws {
      let folder = try TemporaryFolder()
      let store = StoreDescription.sqlite(folder["store"])
      let backup = StoreDescription.sqlite(folder["backup"])
      try await Depot.stocked(.sqliteInMemory).closing { source in
        try await source.backup(to: backup)
        try await source.copy(to: store).closing { _ = try await $0.addCrate("d") }
      }
      #expect(try folder.names == ["backup", "store", "store-lock"])
      try await PersistentContainer.restore(store, from: backup)
      #expect(
        try await Depot.open(store).closing { try await $0.crateLabels() } == ["a", "b", "c"])
      try await PersistentContainer.destroy(store)
      try await PersistentContainer.destroy(backup)
      #expect(try folder.names == [])
    }
  }
#endif
