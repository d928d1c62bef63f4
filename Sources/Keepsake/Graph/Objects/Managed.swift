/// A live object in a context.
///
/// Read and set the entity's properties directly on it. A graph has one instance for each object,
/// and the instance cannot leave its context: pass on its ``snapshot`` or its ``objectID``.
@dynamicMemberLookup
public final class Managed<T: Entity>: AnyManaged {
  @usableFromInline var entityValue: T

  @inlinable
  init(_ value: consuming T, graph: ObjectGraph, id: Int64, fields: RowFields?) {
    entityValue = value
    super.init(graph: graph, id: id, fields: fields)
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
    set {
      guard beginEditing() else { return }
      entityValue = newValue
      endEditing()
    }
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
    set {
      guard beginEditing() else { return }
      entityValue[keyPath: keyPath] = newValue
      endEditing()
    }
  }

  /// The object that a to-one relationship leads to, loaded if need be.
  public subscript<Destination>(
    dynamicMember keyPath: WritableKeyPath<T, ObjectID<Destination>?>
  ) -> Managed<Destination>? {
    get throws {
      if reportsAccess { reportAccess(to: keyPath) }
      guard let id = entityValue[keyPath: keyPath] else { return nil }
      return try owningGraph.target(id, of: self, PropertyKey(keyPath))
    }
  }

  /// The members of a to-many relationship.
  @inlinable
  public subscript<Destination>(
    dynamicMember keyPath: WritableKeyPath<T, ToMany<Destination>>
  ) -> RelatedObjects<Destination> {
    get throws { try relatedObjects(keyPath) { try $0.objects($1, noting: $2) } }
  }

  /// The members of a to-many relationship that is declared with `let`.
  @inlinable
  public subscript<Destination>(
    dynamicMember keyPath: KeyPath<T, ToMany<Destination>>
  ) -> RelatedObjects<Destination> {
    get throws { try relatedObjects(keyPath) { try $0.objects($1, noting: $2) } }
  }

  @usableFromInline
  func relatedObjects<Destination>(
    _ keyPath: KeyPath<T, ToMany<Destination>>,
    load: @escaping ObjectMaker<Destination>.Load
  ) throws -> RelatedObjects<Destination> {
    let key = PropertyKey(keyPath)
    let table = try rowTable ?? owningGraph.model.binding(for: T.self).table
    guard let relationship = property(for: key)?.relationship else {
      throw QueryError(table.name, key.name, .notStored)
    }
    if reportsAccess { reportAccess(to: keyPath) }
    return try RelatedObjects(owner: self, table: table, relationship: relationship, load: load)
  }

  override var encodedRow: Row { Row(id: rowID, values: rowFields?.values(of: &entityValue) ?? []) }

  override func encodedRow(editing earlier: any Sendable, of values: [StoredValue]) -> Row {
    guard let rowFields, let earlier = earlier as? T else { return encodedRow }
    return Row(id: rowID, values: rowFields.values(of: &entityValue, editing: earlier, of: values))
  }

  override func storedValue(_ column: Int) -> StoredValue {
    rowFields?.value(column, of: &entityValue) ?? .null
  }

  override func keepValue(in batch: EditBatch) -> Int32 { batch.keep(&entityValue) }

  override func change(in batch: EditBatch) -> RowChange? {
    batch.change(rowID, from: tracking.place, to: &entityValue)
  }

  override var erasedValue: (any Sendable)? { entityValue }

  override func overwrite(with row: Row, only columns: ColumnSet?) throws {
    var value = entityValue
    try rowFields?.write(row, only: columns, to: &value)
    entityValue = value
    tracking.values = nil
  }

  override func restoreTransients(from earlier: (any Sendable)?) throws {
    var value = earlier as? T ?? T()
    try rowFields?.write(encodedRow, to: &value)
    entityValue = value
  }

  @usableFromInline
  func reportAccess(to keyPath: PartialKeyPath<T>?) {
    guard let signals = signalsForReading() else { return }
    signals.access(keyPath.flatMap { property(for: PropertyKey($0)) })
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
