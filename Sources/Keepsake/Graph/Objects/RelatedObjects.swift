/// The members of a to-many relationship, in its order if it has one and otherwise by ID.
///
/// Adding and removing do not load the members. Reading loads them once, and the collection then
/// stays as it is, unless it is changed through its own methods; so a loop may edit or delete what
/// it goes through. If loading fails, the enclosing `perform` throws.
public final class RelatedObjects<T: Entity>: RandomAccessCollection {
  private let owner: AnyManaged
  private let table: TableSchema
  private let number: Int
  private let loadObjects: ObjectMaker<T>.Load
  private var loaded: [Managed<T>]?

  init(
    owner: AnyManaged, table: TableSchema, relationship: Int,
    load: @escaping ObjectMaker<T>.Load
  ) throws {
    (self.owner, self.table, number, loadObjects) = (owner, table, relationship, load)
    // On the main graph, outside `perform`, nothing later could throw a failure to load.
    if !graph.isOperating && owner.tracking.extras?.related[number] == nil {
      loaded = try self.load()
    }
  }

  private var graph: ObjectGraph { owner.owningGraph }
  private var relationship: RelationshipSchema { table.relationships[number] }

  private func load() throws -> [Managed<T>] {
    try graph.operate {
      try graph.members(of: owner, in: table, relationship: number, load: loadObjects)
    }
  }

  private var members: [Managed<T>] {
    if let loaded { return loaded }
    loaded = graph.deferringFailure(load)
    return loaded ?? []
  }

  /// Zero.
  public var startIndex: Int { 0 }
  /// The number of members.
  public var endIndex: Int { members.count }
  /// The member at a position.
  public subscript(position: Int) -> Managed<T> { members[position] }
  /// Returns an iterator over the members as they are now.
  public func makeIterator() -> IndexingIterator<[Managed<T>]> { members.makeIterator() }

  /// Adds an object, at the end if there is an order. Adding a member changes nothing.
  public func add(_ object: Managed<T>) throws { try add(graph.id(of: object)) }

  /// Adds an object by its ID. It is an error if there is no such object.
  public func add(_ id: ObjectID<T>) throws {
    try edit { editor in
      let known = graph.registry[id.number, editor.model.tables[relationship.destination]]?.tracking
      let isKnown = known?.isCurrent == true && known?.defect == nil
      guard try isKnown || editor.row(id.number, in: relationship.destination) != nil else {
        throw ObjectError(editor.model.tables[relationship.destination], id.number, .notFound)
      }
      try editor.add(id.number, to: owner.rowID, relationship)
    }
  }

  /// Adds objects in turn.
  public func add(contentsOf objects: some Sequence<Managed<T>>) throws {
    let objects = Array(objects)
    try edit { _ in for object in objects { try add(object) } }
  }

  /// Removes an object, without deleting it. Removing one that is not a member changes nothing.
  public func remove(_ object: Managed<T>) throws {
    try remove(graph.id(of: object, mayBeDeleted: true))
  }

  /// Removes an object by its ID.
  public func remove(_ id: ObjectID<T>) throws {
    try edit { try $0.remove(id.number, from: owner.rowID, relationship) }
  }

  /// Removes every member, without deleting any.
  public func removeAll() throws { try replace(with: []) }

  /// Makes these objects the members, in this order if there is one.
  public func replace(with objects: [Managed<T>]) throws {
    try edit { _ in
      var seen: Set<Managed<T>> = []
      let wanted = objects.filter { seen.insert($0).inserted }
      for object in wanted { _ = try graph.id(of: object) }
      let current = try load()
      // With an order, those that are not already in their place are added again at the end.
      var place = wanted.startIndex
      for member in current {
        if relationship.order == nil
          ? seen.contains(member) : place < wanted.endIndex && wanted[place] === member
        {
          place += 1
        } else {
          try remove(member)
        }
      }
      try add(contentsOf: relationship.order == nil ? wanted[...] : wanted[place...])
    }
  }

  /// Puts an object at a position in an ordered relationship, moving it if it is a member.
  public func insert(_ object: Managed<T>, at position: Int) throws {
    try place(object, at: position, mustBeMember: false)
  }

  /// Moves a member of an ordered relationship, so that it ends up at a position.
  public func move(_ object: Managed<T>, to position: Int) throws {
    try place(object, at: position, mustBeMember: true)
  }

  private func place(_ object: Managed<T>, at position: Int, mustBeMember: Bool) throws {
    try edit { editor in
      try editor.place(
        graph.id(of: object).number, at: position, under: owner.rowID, in: table,
        relationship, mustBeMember: mustBeMember)
    }
  }

  private func edit(_ body: (RowEditor) throws -> Void) throws {
    defer { loaded = nil }
    try graph.edit { editor in
      try graph.check(owner)
      try body(editor)
    }
  }
}

@available(*, unavailable, message: "Objects cannot leave their context. Map them to .snapshot.")
extension RelatedObjects: Sendable {}
