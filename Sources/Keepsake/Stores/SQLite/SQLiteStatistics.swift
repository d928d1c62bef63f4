/// Keeps the statistics by which SQLite chooses its plans close to the truth.
///
/// A table is analysed, within a commit, once it has doubled, halved or had its indexed values
/// rewritten, so the cost for each row written stays the same at any size. SQLite's own sampling is
/// not used, since it takes a flag for a selective column.
final class SQLiteStatistics {
  /// What has happened to a table, as far as this connection knows.
  private struct Activity {
    var rowsAtCheck = 0
    var changesSinceCheck = 0
    var updatesSinceAnalysis = 0
  }

  /// Any plan is quick for fewer rows.
  private static let leastRows = 1_000

  /// Changes that come a few at a time, over many launches, are noticed at such a commit.
  private static let commitsBetweenChecks = 512

  private let connection: SQLiteConnection
  private var activity: [String: Activity] = [:]
  private var isDue = false

  init(_ connection: SQLiteConnection) {
    self.connection = connection
  }

  func note(_ count: Int, changesLike change: RowChange) {
    let table = change.table
    let isUpdate = !change.isInsertion && !change.isDeletion
    guard table.hasChoiceOfPlans,
      !isUpdate || table.indexes.contains(where: { $0.contains(where: change.columns.contains) })
    else { return }
    var known = activity[table.name] ?? Activity()
    known.changesSinceCheck += count
    known.updatesSinceAnalysis += isUpdate ? count : 0
    isDue = isDue || known.changesSinceCheck >= max(64, known.rowsAtCheck / 8)
    activity[table.name] = known
  }

  func noteReshaping(of tables: [TableSchema]) {
    activity = [:]
    for table in tables where table.hasChoiceOfPlans { activity[table.name] = Activity() }
    isDue = true
  }

  /// Analyses a large store that has never been. The connection is in a transaction.
  func gatherIfMissing(_ tables: [TableSchema]) throws {
    guard tables.contains(where: \.hasChoiceOfPlans), try !connection.hasStatistics(),
      try connection.run("PRAGMA page_count")?.integer ?? 0 > 1_024
    else { return }
    try analyse(tables)
  }

  /// Analyses the tables whose statistics are out of date. The connection is in a transaction.
  func refresh(_ tables: some Sequence<TableSchema>, atVersion version: Int) throws {
    guard isDue || (version + 1).isMultiple(of: Self.commitsBetweenChecks) else { return }
    isDue = false
    let stale = try tables.filter(isStale)
    guard !stale.isEmpty else { return }
    // SQLite takes a table that it knows nothing of for a very large one.
    try analyse(tables.filter { try stale.contains($0) || connection.analysedRows(of: $0) == nil })
  }

  private func isStale(_ table: TableSchema) throws -> Bool {
    guard var known = activity[table.name] else { return false }
    let count = try connection.run("SELECT count(*) FROM \(SQLSchema.quote(table.name))")
    let rows = count.flatMap(Int.decode) ?? 0
    known.rowsAtCheck = rows
    known.changesSinceCheck = 0
    activity[table.name] = known
    guard let analysed = try connection.analysedRows(of: table) else {
      return rows >= Self.leastRows
    }
    return rows > 2 * analysed + 32 || rows < analysed / 2
      || known.updatesSinceAnalysis >= max(rows, Self.leastRows)
  }

  private func analyse(_ tables: [TableSchema]) throws {
    for table in tables {
      activity[table.name]?.updatesSinceAnalysis = 0
      try connection.execute("ANALYZE main.\(SQLSchema.quote(table.name))")
    }
    try keepIndexesInUse()
    // With samples of values, which some builds take, SQLite plans a statement again for each run.
    if try connection.run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat4'") != nil {
      try connection.execute("DELETE FROM sqlite_stat4")
    }
    // This connection reloads the statistics on the first, and the others only when the schema changes.
    try connection.execute(
      "ANALYZE sqlite_master; CREATE VIEW keepsake_analysed AS SELECT 1; DROP VIEW keepsake_analysed"
    )
  }

  /// If nearly all rows have one value, such as nil, SQLite would scan the table for any other too.
  private func keepIndexesInUse() throws {
    let select = "SELECT rowid, stat FROM sqlite_stat1"
    var capped: [(id: Int64, text: String)] = []
    try connection.withStatement(.text(select), select) { statement in
      while try statement.step() {
        let text = String.decode(statement.value(at: 1, type: .string, isOptional: false)) ?? ""
        // The number of rows, and then for each leading part of the index the rows with one value.
        let words = text.split(separator: " ").map(String.init)
        guard let rows = words.first.flatMap({ Int($0) }), rows >= 64 else { continue }
        let rest = words.dropFirst().map { word in
          Int(word).map { String(min($0, rows / 8)) } ?? word
        }
        capped.append((statement.integer(at: 0), ([words[0]] + rest).joined(separator: " ")))
      }
    }
    for (id, text) in capped {
      try connection.run(
        "UPDATE sqlite_stat1 SET stat = ? WHERE rowid = ?", .text(text), .integer(id))
    }
  }
}

extension TableSchema {
  /// Whether SQLite may have to choose among its indexes, or among orders of a join with it.
  fileprivate var hasChoiceOfPlans: Bool {
    indexes.count > 1 || !linkColumns.isEmpty || !references.isEmpty
  }
}

extension SQLiteConnection {
  fileprivate func hasStatistics() throws -> Bool {
    try run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'") != nil
  }

  /// The number of rows that a table had when it was analysed, if it and all its indexes have been.
  func analysedRows(of table: TableSchema) throws -> Int? {
    guard try hasStatistics() else { return nil }
    return try run(
      "SELECT iif(count(*) >= ?, max(CAST(stat AS INTEGER)), NULL) FROM sqlite_stat1 WHERE tbl = ?",
      Int.encode(table.sqlIndexes.count), .text(table.name)
    ).flatMap(Int.decode)
  }
}
