/// The one instance of each object that a graph has given out.
///
/// It keeps objects alive until `release`, which is called when an operation ends, unless a long walk
/// frees them sooner. Weak references are slow, so only the objects that the program still holds then get one.
final class IdentityMap {
  private struct Weak { weak var object: AnyManaged? }

  // unchecked: changing these runs none of the program's code.
  /// Both are by table number. An object may be in both.
  @exclusivity(unchecked) private var strong: [IDList<AnyManaged?>] = []
  @exclusivity(unchecked) private var weak: [IDList<Weak>] = []

  /// Whether `strong` may have a place for an object that has been freed.
  @exclusivity(unchecked) private var hasGaps = false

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

  /// An object's place among those of its table that have been kept alive, in the order of adding.
  func place(of id: Int64, in table: TableSchema) -> Int? {
    table.number < strong.count ? strong[table.number].place(of: id) : nil
  }

  /// The place that the next new object of a table will have.
  func endPlace(inTable number: Int) -> Int { number < strong.count ? strong[number].ids.count : 0 }

  func ids(from place: Int, in table: TableSchema, atMost count: Int) -> [Int64] {
    Array(strong[table.number].ids[place...].prefix(count))
  }

  /// Adds an object that is not yet kept alive here.
  func add(_ object: AnyManaged, in table: TableSchema) {
    let number = table.number
    while strong.count <= number { strong.append(IDList()) }
    if hasGaps, let place = strong[number].place(of: object.rowID) {
      strong[number].elements[place] = object
    } else {
      strong[number].append(object, id: object.rowID)
    }
  }

  /// Frees those objects of a table, from a place on, that nothing else holds. Their places stay.
  func freeUnheld(from start: Int, inTable number: Int) {
    hasGaps = true
    for place in start..<endPlace(inTable: number) {
      var object = strong[number].elements[place].take()
      if !isKnownUniquelyReferenced(&object) { strong[number].elements[place] = object }
    }
  }

  /// Stops keeping objects alive, and passes to `body` each that lives on.
  func release(survivor body: (AnyManaged) -> Void) {
    guard !strong.isEmpty else { return }
    var lists = exchange(&strong, with: [])
    hasGaps = false
    for table in lists.indices {
      for place in lists[table].ids.indices {
        var object = lists[table].elements[place].take()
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
      var list = IDList<Weak>()
      for (id, entry) in zip(old.ids, old.elements) where entry.object != nil {
        list.append(entry, id: id)
      }
      return list
    }
    weakRoom = max(1_024, weak.reduce(0) { $0 + $1.ids.count })
  }
}
