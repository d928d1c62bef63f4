import Foundation
import KeepsakeSQLite3
import Testing

struct CoreDataCommandTests {
  private func workbench() async throws -> Workbench {
    let bench = try await Workbench()
    let model = """
      <model><entity name="Note"><attribute name="body" attributeType="Transformable"/></entity></model>
      """
    try FileManager.default.createDirectory(
      at: bench.file("App.xcdatamodel"), withIntermediateDirectories: true)
    try Data(model.utf8).write(to: bench.file("App.xcdatamodel/contents"))
    return bench
  }

  @Test func generatingListsWhatDiffersAndSparesEditedFiles() async throws {
    let bench = try await workbench()
    let command = ["generate", "App.xcdatamodel", "--output", "Model"]
    #expect(try await bench.run(command).output.contains("- Note.body: is transformable"))
    #expect(try await bench.run(command).status == 0)

    let (file, edit) = (bench.file("Model/Note.swift"), Data("// Mine".utf8))
    try edit.write(to: file)
    #expect(try await bench.run(command).errors.contains("--force"))
    #expect(try Data(contentsOf: file) == edit)
    #expect(try await bench.run(command + ["--force"]).status == 0)
    #expect(try String(contentsOf: file, encoding: .utf8).contains("struct Note: Entity"))
  }

  @Test func importingMakesAStoreOnceAndShowsNoProgressOffATerminal() async throws {
    let bench = try await workbench()
    var database: OpaquePointer?
    sqlite3_open(bench.file("old").path, &database)
    let sql = """
      CREATE TABLE Z_PRIMARYKEY AS SELECT 1 AS Z_ENT, 'Note' AS Z_NAME;
      CREATE TABLE ZNOTE (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, ZBODY BLOB);
      INSERT INTO ZNOTE VALUES (1, 1, x'01'), (2, 1, x'02');
      """
    #expect(sqlite3_exec(database, sql, nil, nil, nil) == SQLITE_OK)
    sqlite3_close(database)

    let command = ["import-core-data", "old", "--model", "App.xcdatamodel", "--output", "new"]
    let first = try await bench.run(command)
    #expect(first.status == 0 && first.errors.isEmpty)
    #expect(try await bench.run("query", "new", "Note", "--json").rows?.count == 2)
    let second = try await bench.run(command)
    #expect(second.status == 1 && second.errors.contains("exists already"))
  }
}
