/// What a piece of code has read, from which to tell whether a change can alter its result.
struct ReadSet: Sendable {
  private struct Read: Sendable {
    /// The conditions that depend on the row alone. A row that fails them is not in the result.
    let filter: Condition
    /// The columns that matter, or nil for all.
    let columns: ColumnSet?
  }

  private struct Table: Sendable {
    var ids: Set<Int64> = []
    var reads: [Read] = []
    /// For reads that ask only for one value in a link column, the values asked for.
    var owners: [Int: Set<Int64>] = [:]
    /// The columns read through links, from rows that are not known.
    var reached: ColumnSet?
  }

  private var tables: [Int: Table] = [:]
  private(set) var sketch = RowSketch()

  mutating func add(_ id: Int64, in table: TableSchema) {
    tables[table.number, default: Table()].ids.insert(id)
    sketch.add(id, at: nil, table: table.number)
  }

  mutating func add(_ request: FetchRequest, _ values: [Operand]) {
    let footprint = Footprint(request, values)
    for place in footprint.places {
      let number = place.table.number
      let known = tables[number]?.reached ?? ColumnSet()
      tables[number, default: Table()].reached = known.union(place.columns)
      sketch.add(table: number)
    }
    let own = request.filter.conjuncts.filter { Footprint($0).places.isEmpty }
    let key = own.lazy.compactMap(\.integerKey).first
    if let key {
      sketch.add(key.value, at: key.column, table: request.table.number)
    } else {
      sketch.add(table: request.table.number)
    }
    // Walking a relationship of each of many objects must not make each change slow to judge.
    if own.count == 1, let column = key?.column, let owner = key?.value, request.columns == nil {
      tables[request.table.number, default: Table()].owners[column, default: []].insert(owner)
      return
    }
    let read = Read(filter: .all(own), columns: request.columns?.union(footprint.ownColumns))
    tables[request.table.number, default: Table()].reads.append(read)
  }

  func isAffected(byAnyOf changes: [RowChange]) -> Bool {
    let evaluator = Evaluator(nil)
    return changes.contains { isAffected(by: $0, evaluator) }
  }

  /// Whether changes could alter the result, whatever values their rows hold.
  func mayBeAffected(byAnyOf changes: [RowChange]) -> Bool {
    changes.contains {
      tables[$0.table.number] != nil && (!$0.isInsertion || isAffected(byAnyOf: [$0]))
    }
  }

  private func isAffected(by change: RowChange, _ evaluator: Evaluator) -> Bool {
    guard let table = tables[change.table.number] else { return false }
    if table.ids.contains(change.id) || table.reached.map(change.touches) == true { return true }
    func isInResult(_ row: Row?) -> Bool {
      guard let row else { return false }
      if table.owners.contains(where: { row.values[$0].integer.map($1.contains) == true }) {
        return true
      }
      return table.reads.contains { read in
        // If a calculation fails, the query is run again, and throws if that matters.
        read.columns.map(change.touches) != false
          && (try? evaluator.holds(read.filter, for: row)) != false
      }
    }
    return isInResult(change.old) || isInResult(change.new)
  }
}

extension Condition {
  /// If this asks for one integer in one of the row's own columns, or for nil as its ID, those two.
  fileprivate var integerKey: (column: Int?, value: Int64)? {
    guard case .compare(let operand, .equal, .constant(.integer(let value))) = self else {
      return nil
    }
    return operand.ownPath.map { ($0.column, value) }
  }
}

/// Gathers a ``ReadSet`` from an editor's reads.
final class ReadSetBuilder: ReadLog {
  private(set) var reads = ReadSet()

  func note(_ id: Int64, in table: TableSchema) { reads.add(id, in: table) }
  func note(_ request: FetchRequest, computing values: [Operand]) { reads.add(request, values) }
}
