/// The one instance of each object that a graph has given out.
///
/// It keeps objects alive until the operation ends. Weak references are slow, so only those that
/// outlive it get one.
struct ObjectRegistry {
  private struct Weak { weak var object: AnyManaged? }

  // @unchecked: the lists go to another thread only to be freed, once their objects are out of reach.
  private struct Remains: @unchecked Sendable { let lists: [IDList<AnyManaged?>] }

  /// Whether the objects that are added now are kept alive by the program alone.
  var holdsWeakly = false
  /// Both are by table number. An object may be in both.
  private var strong: [IDList<AnyManaged?>] = []
  private var weak: [IDList<Weak>] = []
  /// How many more weak references there may be before those to freed objects are dropped.
  private var weakRoom = 1_024

  var isEmpty: Bool { strong.isEmpty && weak.isEmpty }

  subscript(id: Int64, table: TableSchema) -> AnyManaged? {
    let number = table.number
    if number < strong.count, let place = strong[number].place(of: id) {
      return strong[number].elements[place]
    }
    guard number < weak.count, let place = weak[number].place(of: id) else { return nil }
    return weak[number].elements[place].object
  }

  /// Every object, some perhaps twice.
  var objects: [AnyManaged] {
    weak.flatMap { $0.elements.compactMap(\.object) }
      + strong.flatMap { $0.elements.compactMap(\.self) }
  }

  /// An ID above which no object of a table is known.
  func highestID(in table: TableSchema) -> Int64 {
    max(
      table.number < strong.count ? strong[table.number].highestID : .min,
      table.number < weak.count ? weak[table.number].highestID : .min)
  }

  /// The IDs of an object that is kept alive, and of those of its table that came after it.
  func ids(from id: Int64, in table: TableSchema) -> ArraySlice<Int64> {
    guard table.number < strong.count, let place = strong[table.number].place(of: id) else {
      return []
    }
    return strong[table.number].ids[place...]
  }

  /// Adds an object that is not yet kept alive here.
  mutating func add(_ object: AnyManaged, in table: Int) {
    guard !holdsWeakly else { return adding(upTo: 1) { $0.addWeakly(object, in: table) } }
    while strong.count <= table { strong.append(IDList()) }
    strong[table].append(object, id: object.rowID)
  }

  /// Stops keeping objects alive, and so current, and passes to `body` each that may live on.
  mutating func letGo(survivor body: (AnyManaged) -> Void) {
    guard !strong.isEmpty else { return }
    adding(upTo: strongCount) { registry in
      for (table, list) in registry.strong.enumerated() {
        for place in list.ids.indices {
          list.elements[place]?.tracking.isCurrent = false
          // One that has outlived an operation before can still be reached through its weak reference.
          guard
            !isKnownUniquelyReferenced(&list.elements[place])
              || list.elements[place]?.tracking.extras?.watch != nil,
            // Taking it out lets it be freed as soon as the program drops it.
            let object = list.elements[place].take()
          else { continue }
          registry.addWeakly(object, in: table)
          body(object)
        }
      }
    }
    freeStrong()
  }

  mutating func removeAll() {
    freeStrong()
    (weak, weakRoom) = ([], 1_024)
  }

  private var strongCount: Int { strong.reduce(0) { $0 + $1.ids.count } }

  private mutating func freeStrong() {
    guard !strong.isEmpty else { return }
    dispose(of: Remains(lists: strong), size: strongCount)
    strong = []
  }

  private mutating func addWeakly(_ object: AnyManaged, in table: Int) {
    while weak.count <= table { weak.append(IDList()) }
    if let place = weak[table].place(of: object.rowID) {
      weak[table].elements[place].object = object
    } else {
      weak[table].append(Weak(object: object), id: object.rowID)
      weakRoom -= 1
    }
  }

  /// Lets `body` add weak references, having dropped those to freed objects if it is time to.
  private mutating func adding(upTo count: Int, _ body: (inout Self) -> Void) {
    guard count > weakRoom else { return body(&self) }
    weak = weak.map { old in
      guard old.elements.contains(where: { $0.object == nil }) else { return old }
      let list = IDList<Weak>()
      for (id, entry) in zip(old.ids, old.elements) where entry.object != nil {
        list.append(entry, id: id)
      }
      return list
    }
    body(&self)
    weakRoom = max(1_024, weak.reduce(0) { $0 + $1.ids.count })
  }
}
