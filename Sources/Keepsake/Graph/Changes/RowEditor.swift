/// Makes pending changes to rows, and keeps both sides of each relationship in step.
///
/// It knows no Swift types, so it serves objects, batch operations, undo and merging alike.
// unchecked: as in `ObjectGraph`.
final class RowEditor {
  let model: ObjectModel
  var changes: PendingChanges
  /// Every change made since the journal was last cleared, in order.
  @exclusivity(unchecked) var journal: [RowChange] = []
  /// The state beneath the changes, once something has needed it.
  @exclusivity(unchecked) private(set) var underlay: Underlay?
  /// Where to note what is read, if anywhere.
  var notes: RecordingSource.Notes?
  let makeID: () throws -> Int64
  private let open: () throws -> Underlay

  init(
    model: ObjectModel, changes: PendingChanges = PendingChanges(),
    makeID: @escaping () throws -> Int64, open: @escaping () throws -> Underlay
  ) {
    (self.model, self.changes, self.makeID, self.open) = (model, changes, makeID, open)
  }

  /// Fixes the state beneath the changes, until `unpin()`.
  @discardableResult
  func pin() throws -> Underlay {
    if let underlay { return underlay }
    let opened = try open()
    try changes.rebase(on: opened)
    underlay = opened
    return opened
  }

  func unpin() {
    underlay = nil
  }

  /// The data with the changes so far. Let go of it before the next change, or that must copy.
  func source() throws -> any RowSource {
    let lower = try pin().source
    let source = changes.isEmpty ? lower : Overlay(changes: changes, lower: lower)
    return notes.map { RecordingSource(source: source, notes: $0) } ?? source
  }

  func row(_ id: Int64?, in table: Int) throws -> Row? {
    try id.flatMap { try source().row($0, in: model.tables[table]) }
  }

  /// Inserts a row whose ID has never been used.
  func insert(_ row: Row, in table: TableSchema) throws {
    try noteStamp()
    changes.edit(table) { $0.insert(row) }
    if let change = RowChange(table: table, old: nil, new: row) { journal.appendInBulk(change) }
    if table.hasCoupledColumns { try couple(table.linkColumns, of: row, was: nil, in: table) }
  }

  /// Changes the row that is shown as `old` to `new`, where they differ.
  func update(_ old: Row, to new: Row, in table: TableSchema) throws {
    let columns = table.differences(old, new)
    try record(table, old: old, new: new, columns: columns)
    if table.hasCoupledColumns { try couple(columns, of: new, was: old, in: table) }
  }

  /// Makes the change from `base` to `edited`, though the row may have moved on since `base`.
  func update(from base: Row, to edited: Row, in table: TableSchema) throws {
    let columns = table.differences(base, edited)
    guard !columns.isEmpty else { return }
    guard let old = try row(base.id, in: table.number) else {
      let earlier = changes[table.number]?.edits[base.id]
      if earlier?.deletedWith != nil { throw ObjectError(table, base.id, .deleted) }
      let new = earlier?.latest.patched(columns, from: edited) ?? edited
      // Someone else has deleted it, which is for the merge policy to settle.
      return try record(table, old: nil, new: new, columns: columns, base: base)
    }
    let new = old.patched(columns, from: edited)
    try record(table, old: old, new: new, columns: columns, base: base)
    if table.hasCoupledColumns { try couple(columns, of: new, was: old, in: table) }
  }

  /// Sets one column, and leaves the other side of any relationship as it is.
  func set(_ column: Int, of row: Row, in table: TableSchema, to value: StoredValue) throws {
    guard row.values[column] != value else { return }
    var new = row
    new.values[column] = value
    try record(table, old: row, new: new, columns: ColumnSet([column]))
  }

  /// Records one change, and nothing that would follow from it.
  func record(
    _ table: TableSchema, old: Row?, new: Row?, columns: ColumnSet = ColumnSet(), base: Row? = nil,
    cause: RowKey? = nil
  ) throws {
    guard let change = RowChange(table: table, old: old, new: new, columns: columns) else { return }
    try noteStamp()
    changes.edit(table) {
      $0.record(change.id, old: old, new: new, columns: columns, base: base, cause: cause)
    }
    // An edit of a row that someone else has deleted shows nothing.
    if old != nil || base == nil { journal.appendInBulk(change) }
  }

  /// Whether changes to a table can go to `record(all:in:)` with nothing else to be done.
  func canRecordInBulk(in table: TableSchema) -> Bool {
    !table.hasCoupledColumns && changes[table.number]?.isEmpty ?? true
  }

  /// Records changes to different rows, as they are shown, and nothing that would follow from them.
  func record(all list: consuming [RowChange], in table: TableSchema) throws {
    guard list.count >= Self.bulkSize, canRecordInBulk(in: table) else {
      for change in list {
        if change.isInsertion, let row = change.new {
          try insert(row, in: table)
        } else {
          try record(table, old: change.old, new: change.new, columns: change.columns)
        }
      }
      return
    }
    try noteStamp()
    if list.indices.dropFirst().contains(where: { list[$0 - 1].id > list[$0].id }) {
      list.sort { $0.id < $1.id }
    }
    changes.edit(table) { [list] in $0.start(with: list) }
    if journal.isEmpty { journal = list } else { journal += list }
  }

  /// The fewest changes that are worth keeping as a list.
  static let bulkSize = 64

  private func noteStamp() throws {
    if changes.stamp == nil { changes.stamp = try underlay?.stamp() }
  }

  private func couple(_ columns: ColumnSet, of row: Row, was old: Row?, in table: TableSchema)
    throws
  {
    for column in columns where old != nil || !row.values[column].isNull {
      let schema = table.columns[column]
      if let order = schema.order { try placeInOrder(row, under: row.values[column], order) }
      guard let back = schema.partnerColumn, let number = schema.destination else { continue }
      let (me, destination) = (StoredValue.integer(row.id), model.tables[number])
      let wanted = row.values[column]
      if old?.values[column] != wanted,
        let former = try self.row(old?.values[column].integer, in: number),
        former.values[back] == me
      {
        try set(back, of: former, in: destination, to: .null)
      }
      guard let partner = try self.row(wanted.integer, in: number), partner.values[back] != me
      else { continue }
      try set(back, of: partner, in: destination, to: me)
      if let rival = try self.row(partner.values[back].integer, in: table.number),
        rival.values[column] == wanted
      {
        try set(column, of: rival, in: table, to: .null)
      }
    }
  }
}
