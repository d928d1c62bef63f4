/// Rows that have been prefetched from one state of the store, by their ID or by a link in them.
///
/// It lies beneath all pending changes, so no edit can make it wrong.
final class RowCache {
  private struct Key: Hashable {
    let table: Int
    let column: Int?
  }

  let state: StateID.Stored

  /// For each value that is known, all the rows that have it, in order of ID.
  private var groups: [Key: [Int64: [Row]]] = [:]

  init(of state: StateID.Stored) {
    self.state = state
  }

  func rows(in table: Int, where column: Int?, equals value: Int64) -> [Row]? {
    groups[Key(table: table, column: column)]?[value]
  }

  /// Reads the rows that have one of `values` in a column, or for nil as their ID.
  func load(
    _ table: TableSchema, where column: Int?, isIn values: [Int64], from store: any RowSource
  ) throws {
    let key = Key(table: table.number, column: column)
    let wanted = Set(values.lazy.filter { self.groups[key]?[$0] == nil }).sorted()
    var found = Dictionary(uniqueKeysWithValues: wanted.lazy.map { ($0, [Row]()) })
    try store.forEach(in: table, where: column, isIn: wanted) { row in
      found[column.map(row.number) ?? row.id]?.append(row)
    }
    groups[key, default: [:]].merge(found) { known, _ in known }
  }
}

/// A store that is asked only for what a cache does not have.
struct CachedStore: RowSource {
  let cache: RowCache
  let store: any RowSource

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    guard let known = cache.rows(in: table.number, where: nil, equals: id) else {
      return try store.row(id, in: table)
    }
    return known.first
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    guard let rows = rows(for: request) else { return try store.fetch(request, body) }
    var window = Window(request)
    for row in rows where try !window.pass({ try body(row) }) { return }
  }

  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    guard !values.isEmpty else { return try selectByFetching([], from: request, body) }
    try store.select(values, from: request, body)
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    try store.groups(request)
  }

  func count(_ request: FetchRequest) throws -> Int {
    try rows(for: request).map { request.clamp($0.count) } ?? store.count(request)
  }

  private func rows(for request: FetchRequest) -> [Row]? {
    func rows(_ operand: Operand, _ value: StoredValue) -> [Row]? {
      guard let path = operand.ownPath, let value = value.integer else { return nil }
      return cache.rows(in: request.table.number, where: path.column, equals: value)
    }
    switch request.filter {
    case .compare(let operand, .equal, .constant(let value)) where request.order.isEmpty:
      return rows(operand, value)
    case .isIn(let operand, let values)
    where request.order.isEmpty || request.order == [SortKey(operand: operand)]:
      var found: [Row] = []
      for value in values.sorted(by: { $0.compare($1) < 0 }) {
        guard let group = rows(operand, value) else { return nil }
        found += group
      }
      return request.order.isEmpty ? found.sorted { $0.id < $1.id } : found
    default: return nil
    }
  }
}
