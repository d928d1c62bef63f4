/// One result of a live query, and how it differs from the last one delivered.
public struct QueryResults<T: Entity>: Sendable {
  /// The objects, in the query's order.
  public let snapshots: [Snapshot<T>]
  /// The difference from the last result delivered. In the first, every object is an insertion.
  public let difference: ListDifference<ObjectID<T>>
  /// What was stored, since an entity need not be Equatable.
  private let rows: [Row]
  private var run: FollowedQuery<T>.Run?

  fileprivate init(
    _ snapshots: [Snapshot<T>], rows: [Row], in table: TableSchema, after last: Self?
  ) {
    self.snapshots = snapshots
    self.rows = rows
    difference = ListDifference(
      table.difference(from: last?.rows ?? [], to: rows), id: ObjectID.init(number:))
  }

  /// Returns the query's current results, or nil if they are the same as `last`.
  static func read(_ query: FollowedQuery<T>, in graph: ObjectGraph, after last: Self?) throws
    -> Self?
  {
    let binding = try graph.model.binding(for: T.self)
    let (run, maker) = try graph.operate {
      (try query.run(in: $0.editor, after: last?.run), try ObjectMaker<T>($0))
    }
    let rows = run.rows
    if rows == last?.rows { return nil }
    // Both lists are mostly in the same order, and an unchanged object need not be decoded again.
    let oldRows = binding.hasTransients ? [] : last?.rows ?? []
    let oldSnapshots = last?.snapshots ?? []
    var snapshots: [Snapshot<T>] = []
    snapshots.reserveCapacity(rows.count)
    for stretch in (oldRows.isEmpty ? nil : run.stretches) ?? rows.runs(from: oldRows) {
      if let old = stretch {
        snapshots += oldSnapshots[old]
      } else {
        snapshots.append(try maker.snapshot(of: rows[snapshots.count]))
      }
    }
    var results = Self(snapshots, rows: rows, in: binding.table, after: last)
    results.run = run
    return last != nil && results.difference.isEmpty ? nil : results
  }

  fileprivate func part(_ places: [Int], in table: TableSchema, after last: Self?) -> Self {
    Self(places.map { snapshots[$0] }, rows: places.map { rows[$0] }, in: table, after: last)
  }
}

extension [Row] {
  /// The rows as stretches of equal ones in `old`, with a nil for each row that has none.
  fileprivate func runs(from old: [Row]) -> [Range<Int>?] {
    guard !old.isEmpty else { return [Range<Int>?](repeating: nil, count: count) }
    var runs: [Range<Int>?] = []
    var start = 0
    var next = 0
    var byID: [Int64: Int]?
    func endRun(resumingAt place: Int) {
      if start < next { runs.append(start..<next) }
      start = place
      next = place
    }
    for row in self {
      if next == old.count || old[next].id != row.id {
        if byID == nil { byID = Dictionary(uniqueKeysWithValues: zip(old.map { $0.id }, 0...)) }
        endRun(resumingAt: byID?[row.id] ?? next)
      }
      if next < old.count && old[next] == row {
        next += 1
      } else {
        endRun(resumingAt: next)
        runs.append(nil)
      }
    }
    endRun(resumingAt: next)
    return runs
  }
}

extension TableSchema {
  fileprivate func difference(from old: [Row], to new: [Row]) -> ListDifference<Int64> {
    ListDifference(from: old.indices.map { old[$0].id }, to: new.indices.map { new[$0].id }) {
      old[$0] != new[$1] && !differences(old[$0], new[$1]).isEmpty
    }
  }
}

/// One result of a live query, divided by a key.
///
/// ```swift
/// for try await results in context.observe(Note.all, sectionedBy: \.isDone) {
///   for section in results.sections { print(section.key, section.snapshots.count) }
/// }
/// ```
public struct SectionedResults<Key: Hashable & Sendable, T: Entity>: Sendable {
  /// The objects that have one key.
  public struct Section: Sendable, Identifiable {
    /// The key.
    public let key: Key
    fileprivate let results: QueryResults<T>

    /// The key.
    public var id: Key { key }
    /// The objects, in the query's order.
    public var snapshots: [Snapshot<T>] { results.snapshots }
    /// The difference from this key's section in the last result delivered.
    public var difference: ListDifference<ObjectID<T>> { results.difference }
  }

  /// The sections, in the order of their first objects.
  public let sections: [Section]
  /// The difference in the list of sections. One counts as updated if its objects differ.
  public let sectionDifference: ListDifference<Key>
  private let results: QueryResults<T>

  /// All the objects, in the query's order.
  public var snapshots: [Snapshot<T>] { results.snapshots }
  /// The difference in the list of all objects.
  public var difference: ListDifference<ObjectID<T>> { results.difference }

  static func read(
    _ query: FollowedQuery<T>, key: (T) -> Key, in graph: ObjectGraph, after last: Self?
  ) throws -> Self? {
    guard let results = try QueryResults.read(query, in: graph, after: last?.results) else {
      return nil
    }
    let table = try graph.model.binding(for: T.self).table
    let old = last?.sections ?? []
    let oldByKey = Dictionary(old.map { ($0.key, $0.results) }) { first, _ in first }
    let keys = results.snapshots.map { key($0.wrappedValue) }
    let sections = Dictionary(grouping: keys.indices) { keys[$0] }
      .sorted { $0.value[0] < $1.value[0] }
      .map { Section(key: $0, results: results.part($1, in: table, after: oldByKey[$0])) }
    let difference = ListDifference(from: old.map(\.key), to: sections.map(\.key)) {
      !sections[$1].difference.isEmpty
    }
    return Self(sections: sections, sectionDifference: difference, results: results)
  }
}
