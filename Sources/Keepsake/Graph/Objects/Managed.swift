/// A live object in a context.
///
/// Read and set the entity's properties directly on it. A graph has one instance for each object,
/// and the instance cannot leave its context: pass on its ``snapshot`` or its ``objectID``.
///
/// ```swift
/// let note = try graph.existingObject(with: id)
/// note.title += "!"
/// let folder = try note.folder  // Follows a to-one relationship.
/// ```
@dynamicMemberLookup
public final class Managed<T: Entity>: AnyManaged {
  @usableFromInline var entityValue: T

  @inlinable
  init(_ value: consuming T, graph: ObjectGraph, id: Int64, fields: RowFields?, state: State) {
    entityValue = value
    super.init(graph: graph, id: id, fields: fields, state: state)
  }

  /// The object's permanent ID.
  @inlinable
  public var objectID: ObjectID<T> { ObjectID(number: rowID) }

  /// An immutable copy that may leave the context.
  @inlinable
  public var snapshot: Snapshot<T> { Snapshot(objectID: objectID, wrappedValue: wrappedValue) }

  /// All of the object's properties at once. To-one relationships are IDs here.
  @inlinable
  public var wrappedValue: T {
    get {
      if reportsAccess { reportAccess(to: nil) }
      return entityValue
    }
    set { editValue { entityValue = newValue } }
  }

  /// Reads a constant or computed property.
  @inlinable
  public subscript<Value>(dynamicMember keyPath: KeyPath<T, Value>) -> Value {
    if reportsAccess { reportAccess(to: keyPath) }
    return entityValue[keyPath: keyPath]
  }

  /// Reads or sets a property. Set a to-one relationship to an ID.
  @inlinable
  public subscript<Value>(dynamicMember keyPath: WritableKeyPath<T, Value>) -> Value {
    get {
      if reportsAccess { reportAccess(to: keyPath) }
      return entityValue[keyPath: keyPath]
    }
    set { editValue { entityValue[keyPath: keyPath] = newValue } }
  }

  /// The object that a to-one relationship leads to, loaded if need be.
  public subscript<Destination>(
    dynamicMember keyPath: WritableKeyPath<T, ObjectID<Destination>?>
  ) -> Managed<Destination>? {
    get throws {
      if reportsAccess { reportAccess(to: keyPath) }
      guard let id = entityValue[keyPath: keyPath] else { return nil }
      return try owningGraph.operate { operation in
        if held?.prefetched != nil { try operation.relationships.adoptRows(prefetchedWith: self) }
        return try owningGraph.object(with: id)
      }
    }
  }

  /// The members of a to-many relationship.
  @inlinable
  public subscript<Destination>(
    dynamicMember keyPath: WritableKeyPath<T, ToMany<Destination>>
  ) -> RelatedObjects<Destination> {
    get throws { try relatedObjects(keyPath) { try ObjectMaker<Destination>.objects(in: $0) } }
  }

  /// The members of a to-many relationship that is declared with `let`.
  @inlinable
  public subscript<Destination>(
    dynamicMember keyPath: KeyPath<T, ToMany<Destination>>
  ) -> RelatedObjects<Destination> {
    get throws { try relatedObjects(keyPath) { try ObjectMaker<Destination>.objects(in: $0) } }
  }

  @usableFromInline
  func relatedObjects<Destination>(
    _ keyPath: KeyPath<T, ToMany<Destination>>,
    make: @escaping GraphOperation.MakeObjects
  ) throws -> RelatedObjects<Destination> {
    let key = PropertyKey(keyPath)
    let table = try (rowFields ?? owningGraph.model.rowFields(for: T.self)).table
    guard let relationship = property(for: key)?.relationship else {
      throw QueryError(table.name, key.name, .notStored)
    }
    if reportsAccess { reportAccess(to: keyPath) }
    return try RelatedObjects(owner: self, table: table, relationship: relationship, make: make)
  }

  override var erasedValue: any Sendable { entityValue }
  override func encodeValue() -> [StoredValue] { rowFields?.values(of: &entityValue) ?? [] }
  override func copyValue(into copies: StructCopies) -> StructCopy? { copies.add(&entityValue) }
  override func restoreValue(from copy: StructCopy) { entityValue = copy.value(as: T.self) }

  override func restoreTransients(from earlier: (any Sendable)?) throws {
    var value = earlier as? T ?? T()
    if let row = cleanRow { try rowFields?.write(row, to: &value) }
    entityValue = value
    signal(ColumnSet())
  }

  override func overwrite(_ columns: ColumnSet, with row: Row) throws {
    var value = entityValue
    try rowFields?.write(row, only: columns, to: &value)
    entityValue = value
  }

  @usableFromInline
  func reportAccess(to keyPath: PartialKeyPath<T>?) {
    guard let signals = signalsForReading() else { return }
    let property = keyPath.flatMap { self.property(for: PropertyKey($0)) }
    signals.access(property)
    for part in rowFields?.table.embeddedValue(at: property?.column)?.parts ?? ColumnSet() {
      signals.access(.column(part))
    }
  }
}

@available(
  *, unavailable, message: "An object cannot leave its context. Use its .snapshot or .objectID."
)
extension Managed: Sendable {}

extension Managed: Hashable {
  /// Whether the two are the same instance, and so the same object in the same context.
  public static func == (lhs: Managed, rhs: Managed) -> Bool { lhs === rhs }

  /// Hashes the instance's identity.
  public func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
