/// The one instance of each object that a graph has given out.
struct ObjectRegistry {
  private struct Weak {
    weak var object: AnyManaged?
  }

  /// One entity's objects, in the order in which they came. That is mostly by ID, which needs no hashing.
  // @unchecked: a table goes to another thread only to be freed, once its objects are out of reach.
  private final class Table: @unchecked Sendable {
    // unchecked: changing these calls nothing but the collections themselves.
    @exclusivity(unchecked) private(set) var ids: [Int64] = []
    @exclusivity(unchecked) private(set) var objects: [AnyManaged] = []
    @exclusivity(unchecked) private(set) var highestID = Int64.min
    /// How many of the first IDs are in rising order.
    @exclusivity(unchecked) private var sortedCount = 0
    /// The places of the rest, as far as a lookup has needed them.
    @exclusivity(unchecked) private var others = IDIndex()

    func append(_ object: consuming AnyManaged, id: Int64) {
      if id > highestID {
        highestID = id
        if sortedCount == ids.count { sortedCount += 1 }
      }
      ids.append(id)
      objects.append(object)
    }

    func place(of id: Int64) -> Int? {
      guard id <= highestID else { return nil }
      let place = ids.partitioningIndex(upTo: sortedCount) { $0 >= id }
      if place < sortedCount && ids[place] == id { return place }
      return others.place(of: id, among: ids[sortedCount...])
    }
  }

  /// Whether the program, not the registry, keeps objects alive.
  var holdsWeakly: Bool
  /// By table number.
  private var strong: [Table] = []
  private var weak: [RowKey: Weak] = [:]
  private var sweepAt = 1_024

  init(holdsWeakly: Bool) {
    self.holdsWeakly = holdsWeakly
  }

  var isEmpty: Bool { strong.isEmpty && weak.isEmpty }

  /// Whether every object stays alive until the registry is emptied.
  var keepsAll: Bool { !holdsWeakly && weak.isEmpty }

  subscript(id: Int64, table: TableSchema) -> AnyManaged? {
    if table.number < strong.count, let place = strong[table.number].place(of: id) {
      return strong[table.number].objects[place]
    }

    return weak.isEmpty ? nil : weak[RowKey(table: table.number, id: id)]?.object
  }

  var objects: [AnyManaged] {
    weak.values.compactMap(\.object) + strong.flatMap(\.objects)
  }

  /// An ID above which no object of a table is known.
  func highestID(in table: TableSchema) -> Int64 {
    !weak.isEmpty ? .max : table.number < strong.count ? strong[table.number].highestID : .min
  }

  /// The IDs of an object that is kept alive, and of those of its table that came after it.
  func ids(from id: Int64, in table: TableSchema) -> ArraySlice<Int64> {
    guard table.number < strong.count, let place = strong[table.number].place(of: id) else {
      return []
    }
    return strong[table.number].ids[place...]
  }

  mutating func add(_ object: AnyManaged, id: Int64, in table: Int) {
    guard !holdsWeakly else { return addWeakly(object, key: RowKey(table: table, id: id)) }
    while strong.count <= table { strong.append(Table()) }
    strong[table].append(object, id: id)
  }

  mutating func removeAll() {
    guard !isEmpty else { return }
    dispose(of: strong, size: strong.reduce(0) { $0 + $1.ids.count })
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
