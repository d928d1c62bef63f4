/// A context's unsaved changes, as a value whose copies share structure.
///
/// One value serves as the point to go back to when a closure throws, as what a save carries, and
/// as what a child context reads without waiting for its parent.
struct PendingChanges: Sendable {
  /// What is known of the state beneath the changes.
  enum Footing: Sendable {
    /// Nothing has been read, so the changes build on nothing.
    case unread
    /// The changes were last brought up to date with this state.
    case known(StateRecord)
    /// Any row that the changes build on may have changed.
    case lost

    var state: StateRecord? { if case .known(let state) = self { state } else { nil } }
  }

  /// By table number; as long as the highest table touched.
  private(set) var slots: [TableChanges?] = []

  var footing = Footing.unread

  /// Whether the state beneath has ever moved, so that others may have changed what these build on.
  var hasMoved = false

  /// The rows whose changes were taken back one by one, which may have left their links out of step.
  var withdrawn: [RowKey: Withdrawal] = [:]

  /// The bulk upserts that went into these changes, numbered in order.
  var upserts = SortedMap<Int, BulkUpsert>()

  /// Tells this value from every other that its stack has published.
  var revision = 0

  /// Set while the changes are being saved.
  var receipt: SaveReceipt?

  var tables: some Sequence<TableChanges> { slots.lazy.compactMap { $0 } }
  var isEmpty: Bool { slots.allSatisfy { $0?.isEmpty ?? true } }

  /// Whether any stored row is changed.
  var hasEdits: Bool { slots.contains { $0?.hasEdits == true } }
  var hasTransients: Bool { tables.contains { !$0.transients.isEmpty } }

  subscript(number: Int) -> TableChanges? { number < slots.count ? slots[number] : nil }

  /// The row as these changes show it, or the one beneath if they have not touched it.
  func row(_ key: RowKey, else beneath: @autoclosure () throws -> Row?) rethrows -> Row? {
    guard let table = self[key.table], table.hides(key.id) else { return try beneath() }
    return table.row(key.id)
  }

  /// Whether no table has been edited since one value was copied from the other.
  func sharesTables(with other: PendingChanges) -> Bool { slots.storage == other.slots.storage }

  /// Edits one table's changes in place.
  mutating func edit(_ table: TableSchema, _ body: (inout TableChanges) -> Void) {
    while slots.count <= table.number { slots.append(nil) }
    if case .none = slots[table.number] { slots[table.number] = TableChanges(table) }
    slots[table.number]?.apply(body)
  }

  /// The changes as they stand against the state beneath, table by table.
  var rowChanges: [RowChange] {
    tables.reduce(into: []) { all, table in
      if all.isEmpty { all = table.rowChanges } else { all += table.rowChanges }
    }
  }
}

extension TableChanges {
  fileprivate mutating func apply(_ body: (inout TableChanges) -> Void) { body(&self) }
}

/// Why a pending change was dropped.
enum Withdrawal: Sendable {
  case discarded
  case failedSave
}
