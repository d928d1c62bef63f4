extension Overlay {
  /// Walks back from the changed rows that a footprint reads, and returns the IDs of the rows under
  /// test that lead to them. It gives up, with nil, after looking at `limit` rows.
  ///
  /// Only the links beneath are followed: a link that has changed is itself a change on the way.
  ///
  /// - Parameter settled: The places whose changes have been allowed for already.
  func idsReachingChanges(
    along footprint: Footprint, apartFrom settled: Set<Int>, lookingAtMost limit: Int
  ) throws
    -> Set<Int64>?
  {
    var allowance = limit
    var result = Set<Int64>()
    // For each place, the rows there that lead to a change further on.
    var leading = footprint.places.map { _ in Set<Int64>() }
    for (index, place) in footprint.places.enumerated().reversed() where !settled.contains(index) {
      var changed: [Row] = []
      if let pending = changes[place.table.number]?.trees, pending.mayAlter(place.columns) {
        guard pending.size <= 16 * allowance else { return nil }
        pending.forEachChange(altering: place.columns) { changed += [$0, $1].compactMap { $0 } }
        allowance -= changed.count
      }
      guard allowance >= 0,
        let found = try idsBefore(place, changed, leading[index], allowance: &allowance)
      else { return nil }
      if let before = place.before {
        leading[before].formUnion(found)
      } else {
        result.formUnion(found)
      }
    }
    return result
  }

  /// The IDs of the rows, one step nearer to the row under test, that lead to some rows of a place.
  private func idsBefore(
    _ place: Footprint.Place, _ rows: [Row], _ ids: Set<Int64>, allowance: inout Int
  ) throws -> [Int64]? {
    var found: [Int64] = []
    switch place.step {
    case .member(let column):
      found = rows.compactMap { $0.values[column].integer }
      try lower.forEach(
        in: place.table, where: nil, isIn: ids.sorted(), reading: ColumnSet([column])
      ) {
        if let owner = $0.values[column].integer { found.append(owner) }
      }
    case .link(let table, let column):
      for chunk in ids.union(rows.map(\.id)).sorted().chunks(of: 512) {
        var request = FetchRequest(table, where: table.condition(column, isIn: chunk))
        request.columns = ColumnSet()
        // Counting stops at the limit, where putting the rows in order might read them all.
        request.limit = allowance + 1
        allowance -= try lower.count(request)
        guard allowance >= 0 else { return nil }
        request.limit = nil
        try lower.forEach(request) { found.append($0.id) }
      }
    }
    return found
  }
}
