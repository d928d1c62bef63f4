/// The members of a to-many relationship, in its order if it has one and otherwise by ID.
///
/// Adding and removing do not load the members, and nor do `count`, `isEmpty` and `contains`. Once it
/// has been read or counted, the collection stays as it is, unless it is changed through its own
/// methods; so a loop may edit or delete what it goes through.
///
/// If the members cannot be loaded, the enclosing `perform` throws and keeps nothing. Until then the
/// collection is not empty, and has a blank object in place of each that it lacks. On the main graph
/// outside `perform`, getting the collection from its owner loads it, and throws.
///
/// ```swift
/// try album.songs.add(graph.insert(Song(title: "Finale")))
/// let titles = try album.songs.map(\.title)
/// ```
public final class RelatedObjects<T: Entity>: RandomAccessCollection {
  private enum Contents {
    case unread

    /// The program knows that there are members, and perhaps how many. They are loaded before any row
    /// changes, if the collection is still held then.
    case counted(Int?)

    case loaded(ArraySlice<AnyManaged>)
    /// Not even the number of members is known, so every position has this.
    case unknown(blank: Managed<T>)
  }

  /// From this many members, changing a relationship again and again on the main graph does not load it.
  private static var largeCount: Int { 256 }

  let owner: AnyManaged
  let table: TableSchema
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

  var graph: ObjectGraph { owner.owningGraph }
  var relationship: RelationshipSchema { table.relationships[number] }

  /// - Parameter isUpToDate: Whether to show properties that have been set since the last flush.
  func load(isUpToDate: Bool = true) throws -> ArraySlice<AnyManaged> {
    try graph.operate { operation in
      try owner.check(belongsTo: graph, mayBeDeleted: true)
      if isUpToDate { try operation.flush() }
      return try operation.relationships.members(of: owner, in: table, relationship: number) {
        try make(operation)
      }
    }
  }

  /// Returns as much as can be had after a failure that is already sure to be thrown.
  private func salvage(count: Int?) -> Contents {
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
    guard let count = count ?? found?.count else { return .unknown(blank: blank()) }
    let known = found?.prefix(count) ?? []
    return .loaded(known + (known.count..<count).map { _ in blank() })
  }

  @usableFromInline var members: ArraySlice<AnyManaged> {
    owner.held?.onlyEdited.remove(number)
    switch contents {
    case .loaded(let members): return members
    case .unknown(let blank): return [blank]
    case .unread, .counted:
      let isUpToDate = if case .unread = contents { true } else { false }
      let count = takeCount()
      contents =
        graph.deferringFailure { .loaded(try load(isUpToDate: isUpToDate)) }
        ?? salvage(count: count)
      return self.members
    }
  }

  /// Returns the count that the program has been given, and forgets it, so that a flush loads nothing.
  private func takeCount() -> Int? {
    defer { contents = .unread }
    if case .counted(let count) = contents { return count }
    return nil
  }

  /// Asks the store for the number of members, and returns nil if the loaded ones are to be used.
  private func storedCount(only member: Int64? = nil, limit: Int? = nil) -> Int? {
    guard let operation = graph.operation else { return nil }
    func count() throws -> Int? {
      try owner.check(belongsTo: graph, mayBeDeleted: true)
      try operation.flush()
      guard isUnloaded else { return nil }
      return try operation.relationships.count(
        of: owner, in: table, relationship: number, only: member, limit: limit)
    }
    guard isUnloaded else { return nil }
    if let count = graph.deferringFailure(count) { return count }
    if isUnloaded { contents = salvage(count: takeCount()) }
    return nil
  }

  private var isUnloaded: Bool {
    switch contents {
    case .unread, .counted: true
    case .loaded, .unknown: false
    }
  }

  /// Keeps the collection as it is from now on, given its count or, for nil, that it is not empty.
  private func fix(count: Int?) {
    contents = count == 0 ? .loaded([]) : .counted(count)
    graph.operation?.loadsOfCounted.append { [weak self] in
      if case .counted = self?.contents { _ = self?.members }
    }
  }

  /// The number of members.
  public var count: Int {
    if case .counted(let count?) = contents, graph.operation != nil { return count }
    guard let count = storedCount() else { return members.count }
    fix(count: count)
    return count
  }

  /// Whether there are no members.
  public var isEmpty: Bool {
    if case .counted = contents, graph.operation != nil { return false }
    guard let count = storedCount(limit: 1) else { return members.isEmpty }
    fix(count: count == 0 ? 0 : nil)
    return count == 0
  }

  /// Whether an object is a member.
  public func contains(_ object: Managed<T>) -> Bool {
    object.owningGraph === graph && contains(object.objectID)
  }

  /// Whether the object with this ID is a member.
  public func contains(_ id: ObjectID<T>) -> Bool {
    storedCount(only: id.number, limit: 1).map { $0 > 0 }
      ?? members.contains { $0.rowID == id.number }
  }

  /// Returns what `transform` makes of each member.
  // The standard library's would have them counted first.
  @inlinable
  public func map<Result, Failure>(_ transform: (Managed<T>) throws(Failure) -> Result)
    throws(Failure)
    -> [Result]
  {
    try members.map { member throws(Failure) in try transform(Self.typed(member)) }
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

  func edit(_ body: (RowEditor) throws -> Void) throws {
    if case .loaded(let members) = contents, members.count >= Self.largeCount {
      owner.held?.onlyEdited.insert(number)
    }
    if case .counted = contents { contents = .unread }
    defer { contents = .unread }
    try graph.edit { editor in
      try owner.check(belongsTo: graph)
      try body(editor)
    }
  }
}

@available(*, unavailable, message: "Objects cannot leave their context. Map them to .snapshot.")
extension RelatedObjects: Sendable {}
