import Foundation
import Keepsake
import KeepsakeCoreData

extension Workload {
  /// Importing from Core Data, and each command of `keepsake-tool` whose work grows with a store.
  static func tools(_ count: Int, store: String) -> [Workload] {
    let other = store == "sqlite" ? "binary" : "sqlite"
    let features: [Feature] = [
      Feature(name: "Import from Core Data", startsEmpty: true) { _, count, trial in
        try await trial.writeCoreDataFiles(books: count)
        return try await trial.measure {
          try await CoreDataImport.run(
            store: trial.url("old"), model: trial.url("Old.xcdatamodel"),
            to: .sqlite(trial.url("new"))
          ).objectCounts["Book"] ?? 0
        }
      },
      Feature(name: "import-core-data", startsEmpty: true) { _, count, trial in
        try await trial.writeCoreDataFiles(books: count)
        try await trial.runTool("import-core-data old --model Old.xcdatamodel --output new")
        return try await trial.bookCount(in: "new")
      },
      command("info store"),
      command("check store"),
      command("query store Book serial>=0 --count") { _, output in Int(output.filter(\.isNumber)) },
      command("query store Book --sort price --json") { _, output in
        try (JSONSerialization.jsonObject(with: Data(output.utf8)) as? [Any])?.count
      },
      command("query store Book"),
      command("backup store new") { trial, _ in try await trial.bookCount(in: "new") },
      command("convert store new --format \(other)") { trial, _ in
        try await trial.bookCount(in: "new")
      },
    ]
    // The tool runs in another process, whose processor time is not counted.
    return features.map { $0.workload(count, store: store, judge: .wall) }
  }

  /// - Parameter outcome: How many books the command has dealt with, if more than its success shows that.
  private static func command(
    _ line: String,
    outcome: @escaping @Sendable (Trial, String) async throws -> Int? = { _, _ in nil }
  ) -> Feature {
    Feature(name: line) { container, count, trial in
      await container.close()
      return try await outcome(trial, trial.runTool(line)) ?? count
    }
  }
}

extension Trial {
  /// Runs the `keepsake-tool` that is beside this program, in the trial's folder, and returns its output.
  @discardableResult
  fileprivate func runTool(_ line: String, isTimed: Bool = true) async throws -> String {
    let process = Process()
    process.executableURL = Bundle.main.executableURL?.deletingLastPathComponent()
      .appendingPathComponent("keepsake-tool")
    process.arguments = line.split(separator: " ").map(String.init)
    let pipe = Pipe()
    (process.currentDirectoryURL, process.standardOutput) = (url(""), pipe)
    // Waiting for the output to end is exact, whereas Foundation only polls for the process to.
    func run() throws -> Data {
      try process.run()
      return pipe.fileHandleForReading.readDataToEndOfFile()
    }
    let output = isTimed ? try await measure(run) : try run()
    process.waitUntilExit()
    guard process.terminationStatus == 0 else {
      throw Workload.Mismatch(description: "\(line) failed")
    }
    return String(decoding: output, as: UTF8.self)
  }

  fileprivate func bookCount(in store: String) async throws -> Int {
    try await Int(runTool("query \(store) Book --count", isTimed: false).filter(\.isNumber)) ?? 0
  }

  /// Writes a model and a store as Core Data lays them out, with twenty books to a shelf.
  fileprivate func writeCoreDataFiles(books count: Int) async throws {
    let model = """
      <model>
        <entity name="Book">
          <attribute name="key" attributeType="UUID"/>
          <attribute name="price" attributeType="Decimal"/>
          <attribute name="title" attributeType="String"/>
          <relationship name="shelf" maxCount="1" destinationEntity="Shelf" inverseName="books" inverseEntity="Shelf"/>
        </entity>
        <entity name="Shelf">
          <relationship name="books" toMany="YES" destinationEntity="Book" inverseName="shelf" inverseEntity="Book"/>
        </entity>
      </model>
      """
    try FileManager.default.createDirectory(
      at: url("Old.xcdatamodel"), withIntermediateDirectories: true)
    try Data(model.utf8).write(to: url("Old.xcdatamodel/contents"))
    let database = try Baseline(path: url("old").path)
    try await database.execute(
      """
      CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
      INSERT INTO Z_PRIMARYKEY VALUES (1, 'Book'), (2, 'Shelf');
      CREATE TABLE ZBOOK (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, ZSHELF INTEGER, ZKEY BLOB,
        ZPRICE DECIMAL, ZTITLE VARCHAR);
      CREATE TABLE ZSHELF (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER);
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < \(count))
        INSERT INTO ZBOOK SELECT i, 1, (i + 19) / 20, randomblob(16), i % 10000 / 100.0,
          'Книга ' || i || ' café 書籍 Ελλάδα' FROM n;
      INSERT INTO ZSHELF SELECT DISTINCT ZSHELF, 2 FROM ZBOOK;
      """)
    await database.close()
  }
}
