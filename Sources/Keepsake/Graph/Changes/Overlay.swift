/// Pending changes laid over another state, so that queries see both as one.
struct Overlay: DirectSource {
  let changes: PendingChanges
  let lower: any RowSource

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    if let pending = changes[table.number] {
      if let row = pending.rows[id] { return row }
      if pending.edits[id] != nil { return nil }
    }
    return try lower.row(id, in: table)
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    guard affects(request) else { return try lower.fetch(request, body) }
    var fetch = SplitFetch(lower: lower, whole: self, canDelegate: isUnchanged)
    if let pending = changes[request.table.number] {
      fetch.added = pending.rows
      fetch.hides = pending.hides
      // While a save is landing, its insertions are both pending and stored.
      fetch.hiddenCount = pending.edits.count + pending.rows.rows.count
    }
    try fetch.run(request, body)
  }

  func count(_ request: FetchRequest) throws -> Int {
    guard affects(request) else { return try lower.count(request) }
    return try adjustedCount(request) ?? countByFetching(request)
  }

  /// Corrects the count that is beneath for the pending changes, if few stored rows are among them.
  private func adjustedCount(_ request: FetchRequest) throws -> Int? {
    let (table, evaluator) = (request.table, Evaluator(nil))
    guard let pending = changes[table.number], pending.edits.count <= 16,
      Footprint(request.filter).reached.isEmpty
    else { return nil }
    var beneath = FetchRequest(table, where: request.filter)
    var (count, insertion) = (0, Int64?.none)
    try pending.rows.scan(beneath, evaluator) { row in
      if insertion == nil && pending.edits[row.id] == nil { insertion = row.id }
      count += 1
      return count < request.end ?? .max
    }
    // While a save is landing, all of its insertions may be both pending and stored.
    if let insertion, try lower.row(insertion, in: table) != nil { return nil }
    try pending.edits.visit { id, _ in
      if let row = try lower.row(id, in: table), try evaluator.holds(request.filter, for: row) {
        count -= 1
      }
    }
    beneath.limit = request.end.map { min($0, .max - 64) + pending.edits.count }
    return request.clamp(try lower.count(beneath) + count)
  }

  func twinOpener(for request: FetchRequest) -> TwinOpener? {
    affects(request) ? nil : (lower as? any DirectSource)?.twinOpener(for: request)
  }

  func scan(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws {
    try affects(request) ? scanRows(request, body) : lower.scanAnyhow(request, body)
  }

  private func affects(_ request: FetchRequest) -> Bool {
    changes[request.table.number]?.isEmpty == false || !isUnchanged(Footprint(request))
  }

  /// Whether nothing is pending in the tables that are reached through links.
  private func isUnchanged(_ footprint: Footprint) -> Bool {
    footprint.reached.keys.allSatisfy { changes[$0]?.isEmpty ?? true }
  }
}

/// The state beneath a context's pending changes: a store, and any changes of its ancestors.
struct Underlay {
  let reader: any StoreReader
  private(set) var source: any RowSource
  private let log: CommitLog
  private var revisions: [Int]

  /// - Parameter isPristine: False for a transaction that has written, and so shows a state that
  ///   its version does not name.
  init(_ reader: any StoreReader, log: CommitLog, isPristine: Bool = true) {
    self.reader = reader
    self.log = log
    source = reader
    revisions = isPristine ? [] : [-1]
  }

  func stamp() throws -> Stamp { Stamp(version: try reader.version(), revisions: revisions) }

  /// The saves that lead from one state to another, if they are known and are all that differs.
  func saves(from old: Stamp, to new: Stamp) -> [CommitLog.Save]? {
    old.revisions == new.revisions ? log.saves(from: old.version, to: new.version) : nil
  }

  /// Brings `layer` up to date with this state, and returns the state that has it on top.
  func adding(_ layer: inout PendingChanges) throws -> Underlay {
    guard !layer.isEmpty, try layer.landing?.isPart(of: self) != true else { return self }
    try layer.rebase(on: self)
    var result = self
    if revisions.count >= Self.mostOverlays, let top = source as? Overlay {
      var joined = top.changes
      joined.absorb(layer)
      result.source = Overlay(changes: joined, lower: top.lower)
      var digest = Hasher()
      digest.combine(result.revisions.removeLast())
      digest.combine(layer.revision)
      result.revisions.append(digest.finalize())
    } else {
      result.source = Overlay(changes: layer, lower: source)
      result.revisions.append(layer.revision)
    }
    return result
  }

  /// A read recurses through the overlays, so further layers are joined into the last.
  private static let mostOverlays = 16
}
