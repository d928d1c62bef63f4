extension StoreAPI {
  /// The insertion, update or deletion of one row.
  public struct RowChange: Sendable {
    /// The table that holds the row.
    public let table: TableSchema

    /// The row's ID.
    public let id: Int64

    /// For an update, the columns that differ. A store must leave the others as they are.
    public let columns: ColumnSet

    let oldImage: RowImage?
    let newImage: RowImage?

    /// The row before the change, or nil for an insertion.
    public var old: Row? { oldImage.map { Row(id: id, values: $0.values) } }

    /// The row after the change, or nil for a deletion.
    public var new: Row? { newImage.map { Row(id: id, values: $0.values) } }

    /// Creates the change from `old` to `new`, or nil if they are the same.
    public init?(table: TableSchema, old: Row?, new: Row?) {
      var columns = ColumnSet()
      if let old, let new { columns = table.differences(old, new) }
      self.init(table: table, old: old, new: new, columns: columns)
    }

    init?(table: TableSchema, old: Row?, new: Row?, columns: ColumnSet) {
      guard let id = new?.id ?? old?.id else { return nil }
      self.init(
        table: table, id: id, old: old.map { .values($0.values) },
        new: new.map { .values($0.values) },
        columns: columns)
    }

    init?(
      table: TableSchema, id: Int64, old: RowImage?, new: RowImage?,
      columns: ColumnSet = ColumnSet()
    ) {
      guard old == nil || new == nil || !columns.isEmpty else { return nil }
      self.table = table
      self.id = id
      self.columns = columns
      oldImage = old
      newImage = new
    }

    /// - Parameter columns: At least one.
    init(
      updating id: Int64, in table: TableSchema, _ columns: ColumnSet, from old: StructCopy,
      to new: StructCopy
    ) {
      self.table = table
      self.id = id
      self.columns = columns
      oldImage = .copy(old)
      newImage = .copy(new)
    }

    var isInsertion: Bool { oldImage == nil }
    var isDeletion: Bool { newImage == nil }
    var key: RowKey { RowKey(table: table.number, id: id) }
    var inverted: RowChange? {
      RowChange(table: table, id: id, old: newImage, new: oldImage, columns: columns)
    }

    /// Whether the change can alter what is read from any of `columns`.
    func touches(_ columns: ColumnSet) -> Bool {
      isInsertion || isDeletion || self.columns.intersects(columns)
    }
  }
}

extension [RowChange] {
  /// Each run of changes to one table.
  var byTable: [(table: TableSchema, changes: ArraySlice<RowChange>)] {
    var runs: [(table: TableSchema, changes: ArraySlice<RowChange>)] = []
    var start = 0
    while start < count {
      let table = self[start].table
      let end = (start..<count).first { self[$0].table !== table } ?? count
      runs.append((table, self[start..<end]))
      start = end
    }
    return runs
  }

  /// The net effect of a sequence of changes: at most one for each row.
  func coalesced() -> [RowChange] {
    guard count > 1 else { return self }
    var places: [RowKey: Int] = [:]
    var net: [(table: TableSchema, old: Row?, new: Row?, columns: ColumnSet, isWhole: Bool)] = []
    for change in self {
      let isWhole = change.isInsertion || change.isDeletion
      if let place = places[change.key] {
        net[place].new = change.new
        net[place].columns = net[place].columns.union(change.columns)
        net[place].isWhole = net[place].isWhole || isWhole
      } else {
        places[change.key] = net.count
        net.append((change.table, change.old, change.new, change.columns, isWhole))
      }
    }
    return net.compactMap { table, old, new, columns, isWhole in
      guard let old, let new, !isWhole else { return RowChange(table: table, old: old, new: new) }
      // Other columns may differ too, through changes that someone else made in between.
      return RowChange(table: table, old: old, new: old.patched(columns, from: new))
    }
  }
}
