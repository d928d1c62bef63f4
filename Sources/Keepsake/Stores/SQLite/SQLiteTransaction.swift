/// Writes rows through the writer connection, which holds the write lock.
final class SQLiteTransaction: SQLiteReader, StoreTransaction {
  /// Called once SQLite has committed.
  var onCommit: () throws -> Void = {}
  /// Undoes what was not committed, and releases the locks.
  var onFinish: (() -> Void)?

  var statistics: SQLiteStatistics?

  override func finish() { onFinish.take()?() }

  func write(_ changes: [RowChange]) throws {
    try checkIsOpen()
    var rest = changes[...]
    while let first = rest.first {
      let table = first.table
      let inserts = first.isInsertion
      let deletes = first.isDeletion
      let columns = first.columns
      let end = rest.indices.first {
        changes[$0].table !== table || changes[$0].isInsertion != inserts
          || changes[$0].isDeletion != deletes || changes[$0].columns != columns
      }
      let run = rest[..<(end ?? rest.endIndex)]
      rest = rest[run.endIndex...]
      statistics?.note(run.count, changesLike: first)
      let rebuilt = try indexesToRebuild(for: run, like: first)
      for index in rebuilt { try connection.execute(SQLSchema.dropIndex(index, of: table)) }
      if inserts {
        try insert(run, layouts[first.table.number])
      } else if deletes {
        try delete(run, from: first.table)
      } else {
        try update(run, SQLRowLayout(first.table, columns: first.columns), first.columns)
      }
      if !rebuilt.isEmpty { try connection.execute(SQLSchema.createIndexes(table)) }
    }
  }

  /// Building an index takes one sort, which is quicker than changing most of its entries in turn.
  private func indexesToRebuild(for run: ArraySlice<RowChange>, like change: RowChange) throws
    -> [[Int]]
  {
    // SQLite drops no index while a statement is under way.
    guard run.count >= 10_000, !connection.hasBusyStatement else { return [] }
    let indexes = change.table.sqlIndexes.filter { change.touches(ColumnSet($0)) }
    guard !indexes.isEmpty else { return [] }
    let most = change.isInsertion ? run.count / 2 : run.count * 3 / 2
    return try count(FetchRequest(change.table, limit: most)) < most ? indexes : []
  }

  func reserveIDs(from minimum: Int64) throws -> Range<Int64> {
    try connection.reserveIDs(from: minimum)
  }

  func commit(nextID: Int64) throws {
    try checkIsOpen()
    try statistics?.refresh(layouts.lazy.map(\.table), atVersion: state.version)
    try connection.run("UPDATE keepsake_state SET version = ?", Int.encode(state.version + 1))
    try connection.commit()
    try onCommit()
  }

  /// After some errors SQLite rolls back by itself, and would commit each later statement alone.
  private func checkIsOpen() throws {
    guard connection.isInTransaction else {
      throw StoreError(.inputOutput, detail: "the transaction was rolled back")
    }
  }

  private func insert(_ changes: ArraySlice<RowChange>, _ layout: SQLRowLayout) throws {
    var rest = changes
    for size in [min(128, 32_766 / (layout.names.count + 1)), 1] where rest.count >= size {
      let key = SQLiteConnection.StatementKey.insert(table: layout.table.number, rows: size)
      try connection.withStatement(key, SQLSchema.insert(layout, rows: size)) { statement in
        if size > 1 { statement.expectManyValues() }
        while rest.count >= size {
          for place in rest.indices.prefix(size) {
            guard let row = changes[place].newImage else { continue }
            try statement.bind(.integer(changes[place].id))
            try layout.bind(row, to: statement)
          }
          try statement.run()
          rest = rest.dropFirst(size)
        }
      }
    }
  }

  private func update(
    _ changes: ArraySlice<RowChange>, _ layout: SQLRowLayout, _ columns: ColumnSet
  ) throws {
    let key = SQLiteConnection.StatementKey.update(table: layout.table.number, columns)
    let runLength = 16
    var run: SQLiteStatement?
    defer { run?.finish() }
    try connection.withStatement(key, SQLSchema.update(layout)) { single in
      var place = changes.startIndex
      while place < changes.endIndex {
        let first = changes[place].id
        let isRun =
          layout.names.count <= 16 && place + runLength <= changes.endIndex
          && (1..<runLength).allSatisfy { changes[place + $0].id == first + Int64($0) }
        if isRun && run == nil {
          let sql = SQLSchema.update(layout, rows: runLength)
          run = try connection.lendStatement(.text(sql), sql)
          run?.expectManyValues()
        }
        let statement = isRun ? run ?? single : single
        if isRun { try statement.bind(.integer(first)) }
        for _ in 0..<(isRun ? runLength : 1) {
          if let row = changes[place].newImage {
            try layout.bind(row, to: statement)
          }
          place += 1
        }
        if !isRun { try statement.bind(.integer(first)) }
        try statement.run()
      }
    }
  }

  /// Deletes many rows with each statement, which takes a quarter less time than one by one.
  private func delete(_ changes: ArraySlice<RowChange>, from table: TableSchema) throws {
    for ids in changes.indices.map({ changes[$0].id }).chunks(of: 256) {
      guard let first = ids.first, let last = ids.last else { continue }
      let isRange = ids.count > 1 && zip(ids, first...).allSatisfy(==)
      let length = isRange ? nil : SQLSchema.paddedLength(ofList: ids.count)
      try connection.withStatement(
        .delete(table: table.number, listing: length),
        SQLSchema.delete(from: table, listing: length)
      ) { statement in
        for id in isRange ? [first] : ids { try statement.bind(.integer(id)) }
        for _ in 0..<(length.map { $0 - ids.count } ?? 1) { try statement.bind(.integer(last)) }
        try statement.run()
      }
    }
  }
}
