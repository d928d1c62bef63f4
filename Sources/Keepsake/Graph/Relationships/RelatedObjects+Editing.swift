extension RelatedObjects {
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

  private func id(of object: Managed<T>, mayBeDeleted: Bool = false) throws -> ObjectID<T> {
    try object.check(belongsTo: graph, mayBeDeleted: mayBeDeleted)
    return object.objectID
  }
}
