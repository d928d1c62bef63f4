/// The one instance of each object that a graph has given out.
struct ObjectRegistry {
  private struct Weak {
    weak var object: AnyManaged?
  }

  /// Objects mostly arrive in order of ID, and those need no hashing.
  // @unchecked: a table goes to another thread only to be freed, once its objects are out of reach.
  private final class Table: @unchecked Sendable {
    // unchecked: changing these calls nothing but the collections themselves.
    @exclusivity(unchecked) var ids: [Int64] = []
    @exclusivity(unchecked) var objects: [AnyManaged] = []
    @exclusivity(unchecked) var others: [Int64: AnyManaged] = [:]
  }

  /// Whether the program, not the registry, keeps objects alive.
  var holdsWeakly: Bool
  /// By table number, with the highest ID in each.
  private var strong: [(lastID: Int64, table: Table)] = []
  private var weak: [RowKey: Weak] = [:]
  private var sweepAt = 1_024

  init(holdsWeakly: Bool) {
    self.holdsWeakly = holdsWeakly
  }

  var isEmpty: Bool { strong.isEmpty && weak.isEmpty }

  /// Whether every object stays alive until the registry is emptied.
  var keepsAll: Bool { !holdsWeakly && weak.isEmpty }

  subscript(id: Int64, table: TableSchema) -> AnyManaged? {
    if strong.indices.contains(table.number), id != .min, id <= strong[table.number].lastID {
      let known = strong[table.number].table
      let place = known.ids.partitioningIndex { $0 >= id }
      if let object = known.ids[place] == id ? known.objects[place] : known.others[id] {
        return object
      }
    }
    return weak.isEmpty ? nil : weak[RowKey(table: table.number, id: id)]?.object
  }

  var objects: [AnyManaged] {
    weak.values.compactMap(\.object) + strong.flatMap { $0.table.objects + $0.table.others.values }
  }

  mutating func add(_ object: AnyManaged, id: Int64, in table: Int) {
    guard !holdsWeakly else { return addWeakly(object, key: RowKey(table: table, id: id)) }
    while strong.count <= table { strong.append((.min, Table())) }
    let known = strong[table].table
    guard id > strong[table].lastID else {
      known.others[id] = object
      return
    }
    strong[table].lastID = id
    known.ids.append(id)
    known.objects.append(object)
  }

  mutating func removeAll() {
    guard !isEmpty else { return }
    dispose(of: strong, size: strong.reduce(0) { $0 + $1.table.ids.count + $1.table.others.count })
    self = ObjectRegistry(holdsWeakly: holdsWeakly)
  }

  private mutating func addWeakly(_ object: AnyManaged, key: RowKey) {
    if weak.count >= sweepAt {
      weak = weak.filter { $0.value.object != nil }
      sweepAt = max(1_024, weak.count * 2)
    }
    weak[key] = Weak(object: object)
  }
}
