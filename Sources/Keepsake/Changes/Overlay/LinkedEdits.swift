/// A few changes to rows that a request reaches through to-one links, written into the request itself.
///
/// Thousands of rows may lead to one that has changed. Told of its new values, the store can answer for
/// them all.
struct LinkedEdits {
  /// Each makes a path two levels deeper.
  private static let mostChanges = 6

  /// A store may not take a deeper request whole.
  private static let mostDepth = 18

  /// The places whose own changes a rewritten request allows for.
  private(set) var places: Set<Int> = []

  private let overlay: Overlay

  /// By table number, the IDs of the stored rows that have changed in what is read.
  private var changed: [Int: Set<Int64>] = [:]

  /// Returns nil if there are no such changes, or they cannot all be written in.
  init?(along footprint: Footprint, of overlay: Overlay) {
    self.overlay = overlay
    guard footprint.depth <= Self.mostDepth else { return nil }
    for (index, place) in footprint.places.enumerated() {
      let followsLinks = place.before.map(places.contains)
      guard case .link = place.step else {
        // The way to an owner must stay a plain path.
        if followsLinks == true { return nil }
        continue
      }
      guard followsLinks != false else { continue }
      places.insert(index)
      guard let pending = overlay.changes[place.table.number]?.trees,
        pending.mayAlter(place.columns)
      else { continue }
      guard pending.edits.count <= 256 else { return nil }
      var canBeWritten = true
      // Only a row that has itself changed can lead to a new one, so insertions do not matter.
      pending.edits.visit { id, edit in
        guard edit.updatedColumns?.intersects(place.columns) != false else { return }
        changed[place.table.number, default: []].insert(id)
        canBeWritten = canBeWritten && edit.underlying != nil
      }
      guard canBeWritten else { return nil }
    }
    guard !places.isEmpty, changed.values.reduce(0, { $0 + $1.count }) <= Self.mostChanges else {
      return nil
    }
  }

  /// Returns a request and values that give the same beneath the changes as the originals do over them.
  func rewrite(_ request: FetchRequest, _ values: [Operand]) throws -> (FetchRequest, [Operand])? {
    guard !changed.isEmpty else { return (request, values) }
    let rewriter = PathRewriter(path: rewrite, entersMembers: true)
    var result = request
    var parts: [Condition] = []
    for part in request.filter.conjuncts {
      guard let part = try rewrite(onOneLink: part) ?? rewriter.rewrite(part) else { return nil }
      parts.append(part)
    }
    result.filter = .allOf(parts)
    guard let keys = try rewriter.rewrite(request.order.map(\.operand)),
      let values = try rewriter.rewrite(values)
    else { return nil }
    for (place, key) in keys.enumerated() { result.order[place].operand = key }
    return Footprint(result, values).depth <= Self.mostDepth ? (result, values) : nil
  }

  /// A condition on one linked row alone keeps its form, so that its indexes still serve. Only the rows
  /// for which it has turned are named.
  private func rewrite(onOneLink condition: Condition) throws -> Condition? {
    let footprint = Footprint(condition)
    guard footprint.places.count == 1, case .link(let table, let column) = footprint.places[0].step,
      footprint.ownColumns == ColumnSet([column]), !footprint.canFail,
      try PathRewriter(path: { $0.links.isEmpty ? nil : .column($0) }, entersMembers: false)
        .rewrite(condition) != nil
    else { return nil }
    let target = ColumnPath(scope: 0, start: table).following(column, to: footprint.places[0].table)
    let before = Evaluator(overlay.lower)
    let now = Evaluator(overlay)
    var gained = Set<StoredValue>()
    var lost = Set<StoredValue>()
    for id in changed[target.table.number] ?? [] {
      let row = Self.row(in: table, linking: column, to: id)
      switch try (before.holds(condition, for: row), now.holds(condition, for: row)) {
      case (false, true): gained.insert(.integer(id))
      case (true, false): lost.insert(.integer(id))
      default: break
      }
    }
    let kept = Condition.allOf([condition, Condition.among(.column(target), lost).negated])
    guard !gained.isEmpty else { return kept }
    let needsTarget = try !before.holds(
      condition, for: Self.row(in: table, linking: column, to: nil))
    let either = Condition.any([kept, .among(.column(target), gained)])
    return needsTarget ? .all([target.isPresent, either]) : either
  }

  /// The first changed row on the way settles the value, so it is tested for last, outermost.
  private func rewrite(_ path: ColumnPath) throws -> Operand? {
    var result = Operand.column(path)
    guard path.scope == 0 else { return result }
    let now = Evaluator(overlay)
    for step in path.links.indices.reversed() {
      let table = path.links[step].destination
      let from = step == 0 ? path.start : path.links[step - 1].destination
      let target = ColumnPath(scope: 0, links: Array(path.links[...step]), start: path.start)
      let rest = ColumnPath(
        scope: 0, links: Array(path.links[step...]), start: from, column: path.column)
      for id in changed[table.number]?.sorted() ?? [] {
        let value = try now.value(
          rest, for: Self.row(in: from, linking: path.links[step].column, to: id))
        // No store is given a value that cannot be saved.
        if case .unstorable = value { return nil }
        let isTarget = Condition.compare(.column(target), .equal, .constant(.integer(id)))
        result = .calculation(
          Calculation(
            .choose, [.truth(isTarget), .constant(value.normalized), result],
            as: Operand.column(path).type ?? .int64))
      }
    }
    return result
  }

  /// A stand-in for any row that has this link.
  private static func row(in table: TableSchema, linking column: Int, to id: Int64?) -> Row {
    var row = Row(id: 0, values: table.columns.map { _ in .null })
    row.values[column] = StoredValue(id: id)
    return row
  }
}
