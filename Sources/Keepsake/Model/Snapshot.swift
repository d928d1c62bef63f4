/// An immutable copy of an object, safe to pass anywhere.
///
/// Read the entity's properties directly on the snapshot. A to-one relationship reads as its ID.
///
/// ```swift
/// let note = try await context.existingObject(with: id)
/// print(note.title)
/// try await context.update(note) { $0.isDone = true }  // Conflicts if it has changed since.
/// ```
@dynamicMemberLookup
public struct Snapshot<T: Entity>: Sendable {
  /// The ID of the object.
  public let objectID: ObjectID<T>
  /// The object's value when the snapshot was taken.
  public let wrappedValue: T

  /// Creates a snapshot, as for a preview or a test.
  @inlinable
  public init(objectID: ObjectID<T>, wrappedValue: T) {
    self.objectID = objectID
    self.wrappedValue = wrappedValue
  }

  /// Reads a property of the entity.
  @inlinable
  public subscript<Value>(dynamicMember keyPath: KeyPath<T, Value>) -> Value {
    wrappedValue[keyPath: keyPath]
  }
}

extension Snapshot: Equatable where T: Equatable {}
extension Snapshot: Hashable where T: Hashable {}

extension Snapshot: Identifiable where T: Identifiable {
  /// The entity's own identifier.
  public var id: T.ID { wrappedValue.id }
}

extension Snapshot: Encodable where T: Encodable {
  /// Encodes the entity's value.
  public func encode(to encoder: any Encoder) throws {
    try wrappedValue.encode(to: encoder)
  }
}
