import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeSQLite3
import KeepsakeTesting
import Testing

/// A folder in which a test makes a model, a store as Core Data would, and the imported store.
struct CoreDataFiles {
  static let packageRoot = URL(filePath: #filePath).appending(path: "../../../..").standardized
  static let shared = packageRoot.appending(path: "../shared/core-data").standardized
  static let hasShared = FileManager.default.fileExists(atPath: shared.path)
  static let hostileModel = packageRoot.appending(path: ".ci/support/Hostile.xcdatamodel")

  let folder: TemporaryFolder

  var model: URL { folder.url.appending(component: "App.xcdatamodeld") }
  var store: URL { folder.url.appending(component: "App.sqlite") }
  var output: URL { folder.url.appending(components: "out", "New.sqlite") }

  init(model entities: String? = nil, store sql: String? = nil) throws {
    folder = try TemporaryFolder()
    if let entities { try addVersion("App", entities) }
    if let sql { try execute(sql) }
  }

  /// The names of the folders in one of the shared folders.
  static func sharedNames(in group: String) -> [String] {
    ((try? FileManager.default.contentsOfDirectory(atPath: shared.path + "/" + group)) ?? [])
      .sorted()
  }

  /// SQL for the table of entities, numbered from 1.
  static func entities(_ names: String...) -> String {
    "CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);"
      + names.map { "INSERT INTO Z_PRIMARYKEY (Z_NAME) VALUES ('\($0)');" }.joined()
  }

  /// SQL for an entity's table. Each row starts with its key and its entity's number.
  static func table(_ name: String, _ columns: String, _ rows: String...) -> String {
    "CREATE TABLE \(name) (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, \(columns));"
      + rows.map { "INSERT INTO \(name) VALUES (\($0));" }.joined()
  }

  func write(_ data: Data, to path: String) throws {
    let url = folder.url.appending(path: path)
    try FileManager.default.createDirectory(
      at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
    try data.write(to: url)
  }

  func addVersion(_ name: String, _ entities: String) throws {
    try write(
      Data("<model>\(entities)</model>".utf8), to: "App.xcdatamodeld/\(name).xcdatamodel/contents")
  }

  func markCurrent(_ name: String) throws {
    let encoder = PropertyListEncoder()
    encoder.outputFormat = .xml
    try write(
      encoder.encode(["_XCCurrentVersionName": "\(name).xcdatamodel"]),
      to: "App.xcdatamodeld/.xccurrentversion")
  }

  func readModel() throws -> CoreDataModel {
    try withExtendedLifetime(folder) { try CoreDataModel(contentsOf: model) }
  }

  /// Runs SQL on the source, and leaves any log as it is.
  func execute(_ sql: String) throws {
    try withDatabase(store) { database in
      keepsake_checkpoint_on_close(database, 0)
      let code = sqlite3_exec(database, "PRAGMA synchronous = OFF;" + sql, nil, nil, nil)
      try #require(code == SQLITE_OK, "\(String(cString: sqlite3_errmsg(database)))")
    }
  }

  /// Reads the source with SQLite alone.
  func select(_ sql: String) throws -> [[StoredValue]] {
    try withDatabase(store) { database in
      var statement: OpaquePointer?
      try #require(sqlite3_prepare_v2(database, sql, -1, &statement, nil) == SQLITE_OK)
      defer { sqlite3_finalize(statement) }
      func value(_ index: Int32) -> StoredValue {
        switch sqlite3_column_type(statement, index) {
        case SQLITE_INTEGER: .integer(sqlite3_column_int64(statement, index))
        case SQLITE_FLOAT: .real(sqlite3_column_double(statement, index))
        case SQLITE_TEXT: .text(String(cString: sqlite3_column_text(statement, index)))
        case SQLITE_BLOB:
          .blob(
            sqlite3_column_blob(statement, index).map {
              Data(bytes: $0, count: Int(sqlite3_column_bytes(statement, index)))
            } ?? Data())
        default: .null
        }
      }
      var rows: [[StoredValue]] = []
      while sqlite3_step(statement) == SQLITE_ROW {
        rows.append((0..<sqlite3_column_count(statement)).map(value))
      }
      return rows
    }
  }

  /// The bytes of each file at the top of the folder.
  func sourceBytes() throws -> [String: Data] {
    let names = try FileManager.default.contentsOfDirectory(atPath: folder.url.path)
    let files = names.compactMap { name in
      FileManager.default.contents(atPath: folder.url.path + "/" + name).map { (name, $0) }
    }
    return Dictionary(uniqueKeysWithValues: files)
  }

  /// The names of the files beside the output, hidden ones too.
  var outputFiles: [String] {
    (try? FileManager.default.contentsOfDirectory(atPath: output.deletingLastPathComponent().path))
      ?? []
  }

  func run(model: URL? = nil, droppingBrokenLinks: Bool = false) async throws -> ImportedStore {
    let result = try await CoreDataImport.run(
      store: store, model: model ?? self.model, to: .sqlite(output),
      droppingBrokenLinks: droppingBrokenLinks)
    defer { withExtendedLifetime(folder) {} }
    return try await ImportedStore(result, at: .sqlite(output))
  }

  /// Why the import fails, which must leave nothing behind.
  func refusal() async throws -> CoreDataError.Reason {
    let error = await #expect(throws: CoreDataError.self) { try await run() }
    #expect(outputFiles == [])
    return try #require(error).reason
  }

  /// The objects that the import refuses.
  func failures() async throws -> [String] {
    guard case .invalidObjects(let failures) = try await refusal() else { return [] }
    return failures.map(\.description)
  }

  private func withDatabase<Result>(_ url: URL, _ body: (OpaquePointer?) throws -> Result) throws
    -> Result
  {
    var database: OpaquePointer?
    try #require(sqlite3_open(url.path, &database) == SQLITE_OK)
    defer { sqlite3_close(database) }
    return try body(database)
  }
}
