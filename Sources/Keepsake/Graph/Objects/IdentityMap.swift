/// The one instance of each object that a graph has given out.
///
/// It keeps objects alive until `release`, which is called when an operation ends. Weak references are
/// slow, so only the objects that the program still holds then get one.
final class IdentityMap {
  private struct Weak { weak var object: AnyManaged? }

  // unchecked: changing these runs none of the program's code.
  /// Both are by table number. An object may be in both.
  @exclusivity(unchecked) private var strong: [IDList<AnyManaged?>] = []
  @exclusivity(unchecked) private var weak: [IDList<Weak>] = []

  /// How many more weak references there may be before those to freed objects are dropped.
  private var weakRoom = 1_024

  subscript(id: Int64, table: TableSchema) -> AnyManaged? {
    let number = table.number
    if number < strong.count, let place = strong[number].place(of: id) {
      return strong[number].elements[place]
    }
    guard number < weak.count, let place = weak[number].place(of: id) else { return nil }
    return weak[number].elements[place].object
  }

  var keptAlive: [AnyManaged] { strong.flatMap { $0.elements.compactMap(\.self) } }

  /// Every object, some perhaps twice.
  var all: [AnyManaged] { weak.flatMap { $0.elements.compactMap(\.object) } + keptAlive }

  /// The IDs of an object that is kept alive, and of those of its table that were added after it.
  func ids(from id: Int64, in table: TableSchema) -> ArraySlice<Int64> {
    guard table.number < strong.count, let place = strong[table.number].place(of: id) else {
      return []
    }
    return strong[table.number].ids[place...]
  }

  /// Adds an object that is not yet kept alive here.
  func add(_ object: AnyManaged, in table: TableSchema) {
    while strong.count <= table.number { strong.append(IDList()) }
    strong[table.number].append(object, id: object.rowID)
  }

  /// Stops keeping objects alive, and passes to `body` each that lives on.
  func release(survivor body: (AnyManaged) -> Void) {
    guard !strong.isEmpty else { return }
    for (table, list) in exchange(&strong, with: []).enumerated() {
      for place in list.ids.indices {
        var object = list.elements[place].take()
        guard !isKnownUniquelyReferenced(&object), let object else { continue }
        addWeakly(object, in: table)
        body(object)
      }
    }
    if weakRoom < 0 { dropFreedObjects() }
  }

  func removeAll() {
    strong = []
    weak = []
  }

  private func addWeakly(_ object: AnyManaged, in table: Int) {
    while weak.count <= table { weak.append(IDList()) }
    if let place = weak[table].place(of: object.rowID) {
      weak[table].elements[place].object = object
    } else {
      weak[table].append(Weak(object: object), id: object.rowID)
      weakRoom -= 1
    }
  }

  private func dropFreedObjects() {
    weak = weak.map { old in
      guard old.elements.contains(where: { $0.object == nil }) else { return old }
      let list = IDList<Weak>()
      for (id, entry) in zip(old.ids, old.elements) where entry.object != nil {
        list.append(entry, id: id)
      }
      return list
    }
    weakRoom = max(1_024, weak.reduce(0) { $0 + $1.ids.count })
  }
}
