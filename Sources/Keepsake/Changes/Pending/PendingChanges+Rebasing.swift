extension PendingChanges {
  /// Brings the changes up to date with the state beneath them. Their bases stay as they are.
  ///
  /// - Complexity: That of what has changed beneath, if that is known, and otherwise of the changes.
  mutating func rebase(on base: BaseState) throws {
    guard !isEmpty else {
      footing = .unread
      hasMoved = false
      withdrawn = [:]
      return
    }
    let old = footing.state
    guard try old?.id != base.id() else { return }
    let hasRead = if case .unread = footing { false } else { true }
    let saves = try old.flatMap { try base.saves(since: $0.id.stored) }
    for table in tables where !table.isEmpty {
      let schema = table.schema
      let comparesLinks = schema.role == .links && hasRead
      guard comparesLinks || table.hasEdits else { continue }
      var changed: [Int64]?
      if let old, let saves {
        changed = saves.flatMap { $0.changes.entries[schema.number].rowIDs }
        changed? += base.idsEdited(since: old, in: schema)
      }
      try moveEdits(of: table, among: changed, onto: base.source)
      if comparesLinks { try dropRepeatedLinks(in: schema, near: changed, base.source) }
    }
    hasMoved = hasMoved || hasRead
    footing = .known(try base.record())
  }

  /// Has each insertion looked for beneath from now on, after a save that may have stored it.
  mutating func doubtInsertions() {
    for table in tables {
      table.trees.forEachInsertion { row in
        edit(table.schema) { $0.set(Edit(restoring: row, over: nil), for: row.id) }
      }
    }
    footing = .lost
  }

  /// Turns each insertion whose ID is taken into an edit that conflicts with the row that has it.
  ///
  /// Another stack cannot tell an unsaved object from a deleted one, so it may have "restored" one.
  mutating func noteTakenIDs(in lower: any RowSource) throws {
    for table in tables where table.schema.role == .entity {
      let schema = table.schema
      guard let span = table.insertedSpan else { continue }
      func note(_ found: Row) throws {
        guard table.edits[found.id] == nil, let mine = table.rows[found.id] else { return }
        let taken = Edit(restoring: mine, over: try lower.row(found.id, in: schema))
        edit(schema) { $0.set(taken, for: found.id) }
      }
      if span.lowerBound == span.upperBound {
        try lower.row(span.lowerBound, in: schema).map(note)
      } else {
        var request = FetchRequest(schema, where: schema.condition(nil, isWithin: span))
        request.columns = ColumnSet()
        try lower.forEach(request, note)
      }
    }
  }

  /// - Parameter ids: The rows that may have changed beneath, or nil for all.
  private mutating func moveEdits(
    of table: TableChanges, among ids: [Int64]?, onto lower: any RowSource
  ) throws {
    func move(_ id: Int64, _ old: Edit) throws {
      let row = try lower.row(id, in: table.schema)
      if row != old.underlying {
        edit(table.schema) { $0.set(old.moved(onto: row, in: table.schema), for: id) }
      }
    }
    guard let ids else { return try table.edits.visit(move) }
    for id in ids where table.hides(id) { if let old = table.edits[id] { try move(id, old) } }
  }

  /// When both sides have added the same link, theirs stands.
  ///
  /// - Parameter ids: The links that may have changed beneath, or nil for all.
  private mutating func dropRepeatedLinks(
    in schema: TableSchema, near ids: [Int64]?, _ lower: any RowSource
  ) throws {
    guard let table = self[schema.number] else { return }
    func twins(of link: Row) -> FetchRequest {
      FetchRequest(schema, where: schema.condition([0, 1], match: link))
    }
    func dropIfRepeated(_ link: Row) throws {
      guard table.edits[link.id]?.underlying == nil,
        try lower.rows(twins(of: link)).contains(where: { !table.hides($0.id) })
      else { return }
      edit(schema) { $0.set(nil, for: link.id) }
    }
    guard let ids, ids.count < table.rows.rows.count else {
      return try table.rows.rows.visit { try dropIfRepeated(Row(id: $0, values: $1)) }
    }
    for case let theirs? in try ids.map({ try lower.row($0, in: schema) }) {
      try table.rows.scan(twins(of: theirs), Evaluator(nil)) { mine in
        try dropIfRepeated(mine)
        return true
      }
    }
  }
}
