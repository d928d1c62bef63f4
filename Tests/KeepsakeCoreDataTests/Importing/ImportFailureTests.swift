import Foundation
import Keepsake
import KeepsakeCoreData
import Testing

struct ImportFailureTests {
  @Test func everyObjectThatBreaksTheModelIsReportedByItsKey() async throws {
    let files = try Samples.zoo(
      """
      UPDATE ZANIMAL SET ZSIZE = NULL, ZNAME = 'Much too long' WHERE Z_PK = 1;
      UPDATE ZANIMAL SET ZNAME = 'Tom', ZKEEPER = 9 WHERE Z_PK = 5;
      DELETE FROM Z_3FANS WHERE Z_3FAVORITES = 5;
      INSERT INTO Z_3FANS VALUES (1, 3, 1, 1);
      INSERT INTO ZKEEPER VALUES (4, 4, 1), (6, 77, NULL);
      """)
    let failures = try await Set(files.failures())
    #expect(
      failures == [
        "Animal 2: name must be unique, but is the same in Animal 5",
        "Animal 1: size is required", "Animal 1: name is too long (allowed: at most 8)",
        "Animal 5: keeper links to Keeper 9, which does not exist",
        "Animal 5: fans has too few members (allowed: at least 1)",
        "Animal 5: name must be unique, but is the same in Animal 2",
        "Keeper 3: favorites links to Cat 1, which does not exist",
        "Keeper 4: partner leads to an object that does not lead back",
        "Keeper 6: Z_ENT holds a value that does not fit its type",
      ])
  }

  @Test func brokenLinksCanBeDroppedAndAreThenCounted() async throws {
    let zoo = try await Samples.zoo(
      "UPDATE ZANIMAL SET ZKEEPER = 9 WHERE Z_PK = 5; INSERT INTO Z_3FANS VALUES (8, 3, 1, 1)"
    ).run(droppingBrokenLinks: true)
    #expect(zoo.links("Keeper.animals") == [1: [2, 1]])
    #expect(
      zoo.result.notes.filter { $0.message.hasSuffix("left out: 1.") }.map(\.subject)
        == ["Animal.keeper", "Cat.fans", "Keeper.animals", "Keeper.favorites"])
  }

  @Test(arguments: [
    ("Integer 16", "40000"), ("Integer 64", "'one'"), ("Float", "1e300"), ("Decimal", "1e300"),
    ("String", "CAST(x'ff' AS TEXT)"), ("UUID", "x'01'"), ("URI", "''"), ("Binary", "1"),
  ])
  func aValueThatDoesNotFitIsReported(type: String, sql: String) async throws {
    #expect(
      try await Samples.items(type, "", ["NULL", sql]).failures()
        == ["Item 2: value holds a value that does not fit its type"])
  }

  @Test func externalDataThatIsMissingOrElsewhereIsReported() async throws {
    let references = [Samples.externalName, "../../App.sqlite"].map(Samples.reference)
    #expect(
      try await Samples.items("Binary", Samples.external, references).failures() == [
        "Item 1: value cannot be stored: its external file \(Samples.externalName) is missing",
        "Item 2: value holds a value that does not fit its type",
      ])
  }

  @Test(arguments: [
    (
      "ALTER TABLE ZKEEPER ADD ZAGE DEFAULT 1",
      "The model has no property for the column ZKEEPER.ZAGE."
    ),
    ("ALTER TABLE ZANIMAL DROP ZNAME", "The store has no column ZNAME for Animal.name."),
    ("INSERT INTO Z_PRIMARYKEY VALUES (5, 'Pen')", "The model has no entity Pen."),
    ("CREATE TABLE Z_1PENS AS SELECT 1", "The model has no relationship for the table Z_1PENS."),
    ("DROP TABLE Z_4FRIENDS", "The store has no table for Keeper.friends."),
    (
      "DROP TABLE ZKEEPER; CREATE VIEW ZKEEPER AS SELECT 1 Z_PK, 4 Z_ENT",
      "The store has no table for Keeper."
    ),
  ])
  func aStoreOfAnotherModelIsRefusedWithTheDifference(sql: String, difference: String) async throws
  {
    #expect(
      try await Samples.zoo(sql).refusal()
        == .noMatchingVersion(nearest: "App", differences: [difference]))
  }

  @Test(arguments: ["", String(repeating: "not a database ", count: 50)])
  func anotherKindOfFileIsRefused(_ text: String) async throws {
    let files = try CoreDataFiles(model: Samples.zooModel)
    try files.write(Data(text.utf8), to: "App.sqlite")
    let cause = text.isEmpty ? "it has no table of entities" : "file is not a database"
    #expect(try await files.refusal() == .unreadableStore(cause))
  }

  @Test func anExistingOutputIsLeftAlone() async throws {
    let files = try Samples.zoo()
    try files.write(Data([1]), to: "out/New.sqlite")
    #expect(
      await #expect(throws: StoreError.self) { try await files.run() }?.reason == .alreadyExists)
    #expect(try Data(contentsOf: files.output) == Data([1]))
  }

  @Test func aCancelledImportLeavesNothing() async throws {
    let files = try Samples.zoo()
    let task = Task {
      try await CoreDataImport.run(
        store: files.store, model: files.model, to: .sqlite(files.output)
      ) { _ in
        // unsafe: the task is used only during the call.
        withUnsafeCurrentTask { $0?.cancel() }
      }
    }
    await #expect(throws: CancellationError.self) { try await task.value }
    #expect(files.outputFiles == [])
  }

  #if os(Linux) || os(macOS)
    /// A limit on the size of files holds for a whole process, so this runs in one of its own.
    @Test func anOutputThatCannotGrowLeavesNothing() async {
      await #expect(processExitsWith: .success) {
        let files = try Samples.items(
          "Binary", Samples.external, [Samples.reference(to: Samples.externalName)])
        try files.write(Data(count: 2 << 20), to: Samples.externalPath)
        signal(SIGXFSZ, SIG_IGN)
        var limit = rlimit(rlim_cur: 1 << 20, rlim_max: 1 << 20)
        #if os(Linux)
          setrlimit(Int32(RLIMIT_FSIZE.rawValue), &limit)
        #else
          setrlimit(RLIMIT_FSIZE, &limit)
        #endif
        await #expect(throws: StoreError.self) { try await files.run() }
        #expect(files.outputFiles == [])
      }
    }
  #endif
}
