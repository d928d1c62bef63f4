/// The rows of a table for which pending changes may alter what a request works out. For all the
/// others, the answer of the state beneath stands.
struct AlteredRows {
  /// Up to this many changes are looked at one by one. More are searched through their indexes.
  private static let mostListed = 16

  let overlay: Overlay
  let pending: ChangeTrees?
  private let table: TableSchema

  /// In order. They are mostly so few that searching them is quicker than hashing.
  private var listed: [Int64] = []

  /// Whether every row with a pending change is among them, without being listed.
  private(set) var includesAllPending = false

  init(in table: TableSchema, of overlay: Overlay, reading columns: ColumnSet) {
    self.table = table
    self.overlay = overlay
    pending = overlay.changes[table.number].flatMap { $0.isEmpty ? nil : $0.trees }
    guard let pending, pending.mayAlter(columns) else { return }
    if pending.size > Self.mostListed {
      includesAllPending = true
    } else {
      pending.forEachChange(altering: columns) { old, new in
        if let row = old ?? new { listed.append(row.id) }
      }
      listed.sort()
    }
  }

  /// The most that there can be.
  var count: Int { listed.count + (includesAllPending ? pending?.size ?? 0 : 0) }

  func contains(_ id: Int64) -> Bool {
    let place = listed.partitioningIndex { $0 >= id }
    if place < listed.count && listed[place] == id { return true }
    return includesAllPending && pending?.hides(id) == true
  }

  mutating func add(_ ids: Set<Int64>) {
    listed = (listed + ids.filter { !contains($0) }).sorted()
  }

  /// Passes those that now match a request to `body`. Some beyond its window may be left out.
  func forEachShown(matching request: FetchRequest, _ body: (Row) throws -> Void) throws {
    let evaluator = Evaluator(overlay)
    if includesAllPending {
      var count = 0
      try pending?.rows.scan(request, evaluator, isPending: true) { row in
        try body(row)
        count += 1
        return count < request.end ?? .max
      }
    }
    try forEachListed(request, evaluator, pendingRow: { pending?.rows[$0] }, body)
  }

  /// Passes those that match a request in the state beneath to `body`.
  func forEachStored(matching request: FetchRequest, _ body: (Row) throws -> Void) throws {
    let evaluator = Evaluator(overlay.lower)
    if includesAllPending {
      try pending?.edits.visit { _, edit in
        if let row = edit.underlying, try evaluator.holds(request.filter, for: row) {
          try body(row)
        }
      }
    }
    try forEachListed(request, evaluator, pendingRow: { pending?.edits[$0]?.underlying }, body)
  }

  private func forEachListed(
    _ request: FetchRequest, _ evaluator: Evaluator, pendingRow: (Int64) -> Row?,
    _ body: (Row) throws -> Void
  ) throws {
    func offer(_ row: Row) throws {
      if try evaluator.holds(request.filter, for: row) { try body(row) }
    }
    var unedited: [Int64] = []
    for id in listed {
      if pending?.hides(id) == true { try pendingRow(id).map(offer) } else { unedited.append(id) }
    }
    guard !unedited.isEmpty else { return }
    let columns = request.columns?.union(Footprint(request).ownColumns)
    // A few are found most quickly one by one.
    for ids in unedited.chunks(of: unedited.count <= 8 ? 1 : unedited.count) {
      try overlay.lower.forEach(in: table, where: nil, isIn: Array(ids), reading: columns, offer)
    }
  }
}
