/// A context's unsaved changes, as a value whose copies share structure.
///
/// One value serves as the point to go back to when a closure throws, as what a save carries, and
/// as what a child context reads without waiting for its parent.
struct PendingChanges: Sendable {
  /// By table number; as long as the highest table touched.
  private var slots: [TableChanges?] = []
  /// The state beneath the changes when they were last brought up to date with it.
  var stamp: Stamp?
  /// Whether that state has ever moved, so that others may have changed what they build on.
  var hasMoved = false
  /// Tells this value from every other that its stack has published.
  var revision = 0
  /// Whether catching up has dropped links, so that the value is no longer the one published.
  var hasDroppedLinks = false
  /// Set while the changes are being saved.
  var landing: Landing?

  var tables: some Sequence<TableChanges> { slots.lazy.compactMap { $0 } }
  var isEmpty: Bool { slots.allSatisfy { $0?.isEmpty ?? true } }
  /// About how many rows are changed.
  var size: Int { tables.reduce(0) { $0 + $1.size } }
  /// Whether any stored row may be changed.
  var hasEdits: Bool { slots.contains { $0?.hasEdits == true } }
  var hasTransients: Bool { tables.contains { !$0.transients.isEmpty } }

  subscript(number: Int) -> TableChanges? { number < slots.count ? slots[number] : nil }

  /// Edits one table's changes in place.
  mutating func edit(_ table: TableSchema, _ body: (inout TableChanges) -> Void) {
    while slots.count <= table.number { slots.append(nil) }
    if case .none = slots[table.number] { slots[table.number] = TableChanges(table) }
    slots[table.number]?.apply(body)
  }

  /// Whether there are so few rows, and so little text and data, that writing them takes no time.
  var isSmall: Bool {
    guard size <= 32 else { return false }
    var bytes = 0
    for table in tables {
      table.rows.rows.visit { bytes += $1.byteCount }
      table.edits.visit { bytes += $1.underlying?.values.byteCount ?? 0 }
    }
    return bytes <= 64 << 10
  }

  /// The changes as they stand against the state beneath, table by table.
  var rowChanges: [RowChange] {
    var result: [RowChange] = []
    for table in tables where !table.isEmpty {
      if let listed = table.listed {
        if result.isEmpty { result = listed } else { result += listed }
        continue
      }
      result.reserveCapacity(size)
      let schema = table.schema
      var editedCount = 0
      table.edits.visit { _, edit in
        let new = edit.visible
        if new != nil { editedCount += 1 }
        let change =
          edit.base == nil
          ? RowChange(table: schema, old: edit.underlying, new: new)
          : RowChange(table: schema, old: edit.underlying, new: new, columns: edit.changed)
        if let change { result.append(change) }
      }
      guard table.rows.rows.count > editedCount else { continue }
      table.forEachInsertion {
        if let change = RowChange(table: schema, old: nil, new: $0) { result.append(change) }
      }
    }
    return result
  }

  /// Brings the changes up to date with the state beneath them. Their bases stay as they are.
  mutating func rebase(on underlay: Underlay) throws {
    if isEmpty {
      (stamp, hasMoved) = (nil, false)
      return
    }
    let current = try underlay.stamp()
    guard stamp != current else { return }
    let saves = stamp.flatMap { underlay.saves(from: $0, to: current) }
    for table in tables {
      let schema = table.schema
      func move(_ id: Int64, _ edit: Edit) throws {
        let row = try underlay.source.row(id, in: schema)
        guard row != edit.underlying else { return }
        var edit = edit
        edit.move(onto: row)
        self.edit(schema) { $0.set(edit, for: id) }
      }
      if let touched = saves?.flatMap({ $0.changes.entries[schema.number].rowIDs }) {
        if touched.isEmpty { continue }
        for id in touched { if let edit = table.edits[id] { try move(id, edit) } }
      } else {
        try table.edits.visit(move)
      }
      if schema.role == .links && stamp != nil {
        try dropRepeatedLinks(in: schema, underlay.source)
      }
    }
    hasMoved = hasMoved || stamp != nil
    stamp = current
  }

  /// Has each insertion looked for beneath from now on, after a save that may have stored it.
  mutating func doubtInsertions() {
    for table in tables {
      table.forEachInsertion { row in
        let doubted = Edit(latest: row, changed: ColumnSet())
        edit(table.schema) { $0.set(doubted, for: row.id) }
      }
    }
    stamp = .unknown
  }

  /// When both sides have added the same link, theirs stands.
  private mutating func dropRepeatedLinks(in schema: TableSchema, _ lower: any RowSource) throws {
    guard let table = self[schema.number] else { return }
    try table.rows.rows.visit { id, values in
      guard table.edits[id]?.underlying == nil else { return }
      let pair = schema.condition([0, 1], match: Row(id: id, values: values))
      if try lower.rows(FetchRequest(schema, where: pair)).contains(where: { !table.hides($0.id) })
      {
        edit(schema) { $0.set(nil, for: id) }
        hasDroppedLinks = true
      }
    }
  }
}

/// Identifies a state of the data: a version of the store, and the pending changes laid over it.
struct Stamp: Equatable, Sendable {
  let version: Int
  let revisions: [Int]

  /// Equals no stamp of a real state.
  static let unknown = Stamp(version: -1, revisions: [])
}

extension TableChanges {
  fileprivate mutating func apply(_ body: (inout TableChanges) -> Void) { body(&self) }
}
