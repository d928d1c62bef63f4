/// The members of a to-many relationship, in its order if it has one and otherwise by ID.
///
/// Adding and removing do not load the members. Reading loads them once, and the collection then
/// stays as it is, unless it is changed through its own methods; so a loop may edit or delete what
/// it goes through.
///
/// If the members cannot be loaded, the enclosing `perform` throws and keeps nothing. Until then the
/// collection is not empty, and has a blank object in place of each that it lacks. On the main graph
/// outside `perform`, getting the collection from its owner throws.
///
/// ```swift
/// try album.songs.add(graph.insert(Song(title: "Finale")))
/// let titles = try album.songs.map(\.title)
/// ```
public final class RelatedObjects<T: Entity>: RandomAccessCollection {
  private enum Contents {
    case unread
    case loaded(ArraySlice<AnyManaged>)
    /// Not even the number of members is known, so every position has this.
    case unknown(blank: Managed<T>)
  }

  /// From this many members, changing a relationship again and again on the main graph does not load it.
  private static var largeCount: Int { 256 }

  private let owner: AnyManaged
  private let table: TableSchema
  private let number: Int
  private let make: GraphOperation.MakeObjects
  private var contents = Contents.unread

  init(
    owner: AnyManaged, table: TableSchema, relationship: Int,
    make: @escaping GraphOperation.MakeObjects
  ) throws {
    self.owner = owner
    self.table = table
    self.make = make
    number = relationship
    // Outside an operation, nothing later could throw a failure to load.
    guard graph.operation == nil else { return }
    if owner.held?.onlyEdited.contains(number) == true {
      // Loading is put off, but a store that cannot be read is reported here.
      try graph.operate { _ = try $0.editor.base().id() }
    } else {
      contents = .loaded(try load())
    }
  }

  private var graph: ObjectGraph { owner.owningGraph }
  private var relationship: RelationshipSchema { table.relationships[number] }

  private func load() throws -> ArraySlice<AnyManaged> {
    try graph.operate { operation in
      try owner.check(belongsTo: graph, mayBeDeleted: true)
      try operation.flush()
      return try operation.relationships.members(of: owner, in: table, relationship: number) {
        try make(operation)
      }
    }
  }

  /// Returns as much as can be had after a failure that is already sure to be thrown.
  private func salvage() -> Contents {
    func blank() -> Managed<T> { Managed(T(), graph: graph, id: 0, fields: nil, state: .inserted) }
    let found = try? Cancellation.ignoring {
      try graph.operate { operation in
        try operation.flush()
        let make = try make(operation)
        let rows = try operation.editor.members(
          of: [Row(id: owner.rowID, values: [])], relationship)
        return rows.values.joined().map { (try? make($0)) ?? blank() }
      }
    }
    return found.map { .loaded($0[...]) } ?? .unknown(blank: blank())
  }

  @usableFromInline var members: ArraySlice<AnyManaged> {
    owner.held?.onlyEdited.remove(number)
    switch contents {
    case .loaded(let members): return members
    case .unknown(let blank): return [blank]
    case .unread:
      contents = graph.deferringFailure(load).map(Contents.loaded) ?? salvage()
      return self.members
    }
  }

  /// Zero.
  public var startIndex: Int { 0 }

  /// The number of members.
  public var endIndex: Int { members.count }

  /// The member at a position.
  public subscript(position: Int) -> Managed<T> {
    let members = members
    if case .unknown(let blank) = contents { return blank }
    return Self.typed(members[members.startIndex + position])
  }

  /// The members at some positions.
  public subscript(bounds: Range<Int>) -> Slice<RelatedObjects> {
    Slice(base: self, bounds: bounds)
  }

  /// The next position.
  public func index(after position: Int) -> Int { position + 1 }

  /// The position before.
  public func index(before position: Int) -> Int { position - 1 }

  /// The position that is a distance away.
  public func index(_ position: Int, offsetBy distance: Int) -> Int { position + distance }

  /// The distance between two positions.
  public func distance(from start: Int, to end: Int) -> Int { end - start }

  /// Returns an iterator over the members as they are now.
  @inlinable
  public func makeIterator() -> Iterator { Iterator(members) }

  /// Goes through the members as they were when it was made.
  public struct Iterator: IteratorProtocol {
    @usableFromInline var members: IndexingIterator<ArraySlice<AnyManaged>>

    @inlinable
    init(_ members: ArraySlice<AnyManaged>) {
      self.members = members.makeIterator()
    }

    /// Returns the next member.
    @inlinable
    public mutating func next() -> Managed<T>? { members.next().map(RelatedObjects.typed) }
  }

  @inlinable
  static func typed(_ member: AnyManaged) -> Managed<T> {
    // unsafe: the objects of a table are all of its entity.
    unsafeDowncast(member, to: Managed<T>.self)
  }

  /// Adds an object, at the end if there is an order. Adding a member changes nothing.
  public func add(_ object: Managed<T>) throws { try add(id(of: object)) }

  /// Adds an object by its ID. It is an error if there is no such object.
  public func add(_ id: ObjectID<T>) throws {
    try edit { editor in
      let destination = editor.model.tables[relationship.destination]
      let known = graph.objects[id.number, destination]
      let isKnown = known.flatMap { graph.operation?.standsForItsRow($0) }
      guard try isKnown == true || editor.row(id.number, in: destination.number) != nil else {
        throw ObjectError(destination, id.number, .notFound)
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
    try remove(id(of: object, mayBeDeleted: true))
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
      for object in wanted { _ = try id(of: object) }
      let current = try load().map(Self.typed)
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
        id(of: object).number, at: position, under: owner.rowID, in: table,
        relationship, mustBeMember: mustBeMember)
    }
  }

  private func edit(_ body: (RowEditor) throws -> Void) throws {
    if case .loaded(let members) = contents, members.count >= Self.largeCount {
      owner.held?.onlyEdited.insert(number)
    }
    defer { contents = .unread }
    try graph.edit { editor in
      try owner.check(belongsTo: graph)
      try body(editor)
    }
  }

  private func id(of object: Managed<T>, mayBeDeleted: Bool = false) throws -> ObjectID<T> {
    try object.check(belongsTo: graph, mayBeDeleted: mayBeDeleted)
    return object.objectID
  }
}

@available(*, unavailable, message: "Objects cannot leave their context. Map them to .snapshot.")
extension RelatedObjects: Sendable {}
