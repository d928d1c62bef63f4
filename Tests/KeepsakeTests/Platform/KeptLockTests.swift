#if os(Linux)
  import Foundation
  import Keepsake
  import KeepsakeCoreData
  import KeepsakeTesting
  import Testing

  /// Opening and closing a database outside SQLite drops the process's locks on it.
  @Suite struct KeptLockTests {
    private static let coreDataStore = """
      CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
      INSERT INTO Z_PRIMARYKEY VALUES (1, 'Sign');
      CREATE TABLE ZSIGN (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER);
      INSERT INTO ZSIGN VALUES (1, 1), (2, 1);
      BEGIN; SELECT * FROM ZSIGN;
      """
    private static let modes = ["WAL", "DELETE", "WAL; PRAGMA locking_mode = EXCLUSIVE"]

    let folder: TemporaryFolder

    init() throws {
      folder = try TemporaryFolder()
    }

    private func expectLockOutlasts(mode: String, _ body: (URL) async throws -> Void) async throws {
      let url = folder["App.sqlite"]
      let program = try OtherProgram(
        url, runs: "PRAGMA journal_mode = \(mode); \(Self.coreDataStore)")
      try #require(try SystemLocks.held(among: [url]) == ["App.sqlite"])
      try await body(url)
      #expect(try SystemLocks.held(among: [url]) == ["App.sqlite"])
      try program.run("COMMIT")
    }

    @Test(arguments: modes) func anImportKeepsTheLocksOnItsSource(mode: String) async throws {
      let model = folder["App.xcdatamodel"]
      try FileManager.default.createDirectory(at: model, withIntermediateDirectories: false)
      try Data(#"<model><entity name="Sign"/></model>"#.utf8)
        .write(to: model.appending(component: "contents"))
      try await expectLockOutlasts(mode: mode) { url throws in
        let result = try await CoreDataImport.run(
          store: url, model: model, to: .sqlite(folder["new"]))
        #expect(result.objectCounts == ["Sign": 2])
        await #expect(throws: CoreDataError.self) {
          try await CoreDataImport.run(store: url, model: url, to: .sqlite(folder["other"]))
        }
      }
    }

    @Test(arguments: modes, FileKind.allCases)
    func aDatabaseThatIsRefusedKeepsItsLocks(mode: String, kind: FileKind) async throws {
      try await expectLockOutlasts(mode: mode) { url throws in
        let store = kind.store(at: url).waitingForLocks(upTo: .zero)
        #expect(try StoreDescription.existing(at: url).kind == .sqlite)
        #expect(await Depot.refusal(of: store) != nil)
        #expect(try await storeFailure { try await ObjectModel(storedIn: store) } != nil)
        #expect(try await storeFailure { try await PersistentContainer.destroy(store) } != nil)
      }
    }

    @Test(arguments: FileKind.whole)
    func aStoreKeepsItsLocksWhenItIsReadUnderAnotherName(kind: FileKind) async throws {
      let container = try await Depot.stocked(.sqlite(folder["store"]))
      link(folder["store"].path, folder["alias"].path)
      let error = await Depot.refusal(of: kind.store(in: folder, named: "alias"))
      #expect(error?.reason == .wrongKind(.sqlite))
      #expect(try SystemLocks.held(among: [folder["store"]]) == ["store"])
      await container.close()
    }
  }
#endif
