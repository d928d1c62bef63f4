/// Corrects counts and groups: what the altered rows gave is taken out, and what they give is put in.
extension AlteredRows {
  /// Returns the number of rows that match a request with no offset, or else at least its limit.
  func count(_ request: FetchRequest) throws -> Int {
    var beneath = request
    var added = 0
    var removed = 0
    if includesAllPending, request.filter.conjuncts.isEmpty, let pending {
      added = pending.rows.rows.count
      removed = pending.replacedCount
    } else if try hasMoreEdits(than: request) {
      return try overlay.countByFetching(request)
    } else {
      try forEachShown(matching: request) { _ in added += 1 }
      try forEachStored(matching: request) { _ in removed += 1 }
    }
    beneath.limit = request.limit?.addingWithoutOverflow(removed)
    return try overlay.lower.count(beneath) + added - removed
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    guard count > 0 else { return try overlay.lower.groups(request) }
    guard try !hasMoreEdits(than: request.rows) else {
      return try overlay.groupsByFetching(request)
    }
    let operands = request.values
    var rows = request.rows
    rows.columns = Footprint(.always, operands).ownColumns
    var old: [Int64: [StoredValue]] = [:]
    var new: [[StoredValue]] = []
    let before = Evaluator(overlay.lower)
    let now = Evaluator(overlay)
    try forEachStored(matching: rows) { old[$0.id] = try before.values(operands, for: $0) }
    try forEachShown(matching: rows) { row in
      let values = try now.values(operands, for: row)
      if old[row.id] == values { old[row.id] = nil } else { new.append(values) }
    }
    if old.isEmpty && new.isEmpty { return try overlay.lower.groups(request) }
    var table = GroupTable(
      request, try groups(request, subtracting: old) ?? groups(request, excluding: old))
    for values in new { table.add(values) }
    return table.groups
  }

  /// Returns nil unless every total can have values taken out. That is about twice as quick as having
  /// the store pass over their rows.
  private func groups(_ request: GroupRequest, subtracting rows: [Int64: [StoredValue]]) throws
    -> [Group]?
  {
    guard !rows.isEmpty, !request.aggregates.contains(where: \.isExtreme),
      !request.aggregates.isEmpty
    else { return nil }
    // The number of rows shows which groups are left empty.
    var counted = request
    let place = request.aggregates.firstIndex(of: .rowCount) ?? request.aggregates.count
    if place == request.aggregates.count { counted.aggregates.append(.rowCount) }
    var table = GroupTable(counted, try overlay.lower.groups(counted))
    guard rows.values.allSatisfy({ table.remove($0 + [.integer(1)]) }) else { return nil }
    return table.groups.filter { $0.totals[place].count > 0 }.map {
      Group(key: $0.key, totals: Array($0.totals[..<request.aggregates.count]))
    }
  }

  private func groups(_ request: GroupRequest, excluding rows: [Int64: [StoredValue]]) throws
    -> [Group]
  {
    var rest = request
    if !rows.isEmpty {
      rest.filter = .allOf([request.filter, .not(request.table.condition(nil, isIn: rows.keys))])
    }
    return try overlay.lower.groups(rest)
  }

  /// Whether going through the rows of a request is less work than going through the edits.
  private func hasMoreEdits(than request: FetchRequest) throws -> Bool {
    guard includesAllPending, let edits = pending?.edits.count, edits > 16 else { return false }
    if request.limit ?? .max <= edits { return true }
    return try overlay.lower.count(FetchRequest(request.table, where: request.filter, limit: edits))
      < edits
  }
}
