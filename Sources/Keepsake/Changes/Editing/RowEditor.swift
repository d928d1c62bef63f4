/// Makes pending changes to rows, and keeps both sides of each relationship in step.
///
/// It knows no Swift types, so it serves objects, batch operations, undo and merging alike. It reads
/// one state of the store, which it opens when it first needs it.
// unchecked: the properties so marked are used for each row, and none of the program's code runs while
// one is being changed.
final class RowEditor {
  let model: ObjectModel
  @exclusivity(unchecked) var changes: PendingChanges

  /// Every change to what the editor shows, in order.
  @exclusivity(unchecked) private(set) var journal: [RowChange] = []

  /// Is told of each change as it enters the journal, and whether its object shows it already.
  @exclusivity(unchecked) var onChange: ((RowChange, _ isShown: Bool) throws -> Void)?

  /// Is told of each read.
  var readLog: (any ReadLog)?

  var linkOrders = LinkOrders()

  /// Nil for an editor that only reads.
  private let ids: (any IDAuthority)?

  private var opened: BaseState?
  private let open: () throws -> BaseState

  init(
    model: ObjectModel, changes: PendingChanges = PendingChanges(),
    ids: (any IDAuthority)?, open: @escaping () throws -> BaseState
  ) {
    self.model = model
    self.changes = changes
    self.ids = ids
    self.open = open
  }

  /// The state beneath the changes, which are brought up to date with it.
  @discardableResult
  func base() throws -> BaseState {
    if let opened { return opened }
    let base = try open()
    try changes.rebase(on: base)
    opened = base
    return base
  }

  /// The state of the store that has been read, if one has.
  var openedState: StateID.Stored? {
    // A store that cannot say leaves it unknown, which callers allow for.
    try? opened?.id().stored
  }

  func makeID() throws -> Int64 {
    guard let ids else { throw StoreError(.readOnly) }
    return try ids.makeID()
  }

  /// Reads the store through something that gives the same rows.
  func readStore(through store: any RowSource) {
    opened = opened?.reading(through: store)
  }

  /// The data with the changes so far. Let go of it before the next change, or that must copy.
  func source() throws -> any RowSource {
    let lower = try base().source
    let source = changes.isEmpty ? lower : Overlay(changes: changes, lower: lower)
    return readLog.map { LoggedRows(source: source, log: $0) } ?? source
  }

  func row(_ id: Int64?, in table: Int) throws -> Row? {
    try id.flatMap { try source().row($0, in: model.tables[table]) }
  }

  func rows(in table: TableSchema, where column: Int?, isIn ids: [Int64]) throws -> [Row] {
    var rows: [Row] = []
    try source().forEach(in: table, where: column, isIn: ids) { rows.append($0) }
    return rows
  }

  /// Inserts a row whose ID has never been used.
  func insert(_ row: Row, in table: TableSchema, isShown: Bool = false) throws {
    var row = row
    if !isShown && !table.embeddedValues.isEmpty {
      let set = ColumnSet(row.values.indices.filter { !row.values[$0].isNull })
      row = table.completing(row, afterSetting: set)
    }
    guard let change = RowChange(table: table, old: nil, new: row) else { return }
    try noteFooting()
    changes.edit(table) { $0.insert(change) }
    try log(change, isShown: isShown)
    if table.hasCoupledColumns { try couple(table.linkColumns, of: row, was: nil, in: table) }
  }

  /// Changes the row that is shown as `old` to `new`, where they differ.
  func update(_ old: Row, to new: Row, in table: TableSchema) throws {
    if let change = RowChange(table: table, old: old, new: new) { try update(change) }
  }

  /// Changes a row as it is shown.
  ///
  /// - Parameter base: The state from which the columns were set, if that may be older.
  func update(_ change: RowChange, base: Row? = nil, isShown: Bool = false) throws {
    func apply(_ change: RowChange) throws {
      try record(change, base: base, isShown: isShown)
      guard change.table.hasCoupledColumns, let new = change.new else { return }
      try couple(change.columns, of: new, was: change.old, in: change.table)
    }
    try isShown ? apply(change) : apply(change.table.completing(change))
  }

  /// Sets the columns that a change does, though the row may have moved on since its old state.
  func update(madeToEarlierRow change: RowChange) throws {
    guard let base = change.old, let edited = change.new else { return }
    let table = change.table
    let old = try shownRow(lastSeenAs: base, in: table)
    let earlier = old == nil ? changes[table.number]?.edits[base.id] : nil
    if earlier?.deletedWith != nil { throw ObjectError(table, base.id, .deleted) }
    let current = old ?? earlier?.latest ?? edited
    let new = table.applying(change.columns, from: edited, to: current)
    let columns = change.columns.union(table.differences(current, new))
    guard let rebased = RowChange(table: table, old: old, new: new, columns: columns) else {
      return
    }
    // If someone else has deleted it, that is for the merge policy to settle.
    try old == nil ? record(rebased, base: base) : update(rebased, base: base)
  }

  /// A setter has nobody to throw to, so while the store is suspended it goes by what is known, and
  /// the row is read when the changes next catch up.
  private func shownRow(lastSeenAs seen: Row, in table: TableSchema) throws -> Row? {
    do {
      return try row(seen.id, in: table.number)
    } catch let error as StoreError where error.reason == .suspended {
      changes.footing = .lost
      return changes.row(table.key(seen.id), else: seen)
    }
  }

  /// Sets one column, and leaves the other side of any relationship as it is.
  func set(_ column: Int, of row: Row, in table: TableSchema, to value: StoredValue) throws {
    guard row.values[column] != value else { return }
    var new = row
    new.values[column] = value
    let change = RowChange(table: table, old: row, new: new, columns: ColumnSet([column]))
    if let change { try record(table.completing(change)) }
  }

  /// Records one change, and nothing that would follow from it.
  func record(
    _ table: TableSchema, old: Row?, new: Row?, columns: ColumnSet = ColumnSet(),
    cause: RowKey? = nil
  ) throws {
    guard let change = RowChange(table: table, old: old, new: new, columns: columns) else { return }
    try record(change, cause: cause)
  }

  func record(_ change: RowChange, base: Row? = nil, cause: RowKey? = nil, isShown: Bool = false)
    throws
  {
    try noteFooting()
    changes.edit(change.table) { $0.record(change, base: base, cause: cause) }
    // An edit of a row that someone else has deleted shows nothing.
    if !change.isInsertion || base == nil { try log(change, isShown: isShown) }
  }

  /// Makes room for many changes like the last, which spares moving the lists again and again.
  func expectMoreChanges(_ count: Int) {
    guard count > journal.count, let table = journal.last?.table else { return }
    journal.reserveCapacity(journal.count + count)
    changes.edit(table) { $0.reserve(count) }
  }

  /// Drops the pending edit or the deletion of a stored row.
  func discardChange(of id: Int64, in table: TableSchema) throws {
    try base()
    guard let edit = changes[table.number]?.edits[id] else { return }
    if let visible = edit.visible, let underlying = edit.underlying {
      try update(visible, to: underlying, in: table)
    } else {
      try record(table, old: edit.visible, new: edit.underlying)
    }
    changes.edit(table) { $0.set(nil, for: id) }
    changes.withdrawn[table.key(id)] = .discarded
  }

  /// Puts other changes in place of the pending ones.
  ///
  /// - Parameter effects: How that alters what is shown.
  func replaceChanges(with new: PendingChanges, effects: [RowChange]) throws {
    changes = new
    for change in effects { try log(change) }
  }

  private func log(_ change: RowChange, isShown: Bool = false) throws {
    journal.append(change)
    try onChange?(change, isShown)
  }

  private func noteFooting() throws {
    if case .unread = changes.footing, let opened { changes.footing = .known(try opened.record()) }
  }
}
