/// Which objects were inserted, updated and deleted, by a save or in a context.
///
/// An object counts as updated if an attribute or a relationship of it changed, including a to-many
/// relationship that changed from the other side.
///
/// ```swift
/// let changes = try await context.save().changes
/// for id in changes.updated(Note.self) where changes.didChange(\.title, of: id) {
///   print(id, "has a new title")
/// }
/// ```
public struct ChangeSet: Sendable {
  /// The changes to one table. Each list is in order of ID.
  struct Entry: Sendable {
    var inserted: [Int64] = []
    var updated: [(id: Int64, columns: ColumnSet)] = []
    var deleted: [Int64] = []
    /// The to-many relationships that changed, by the ID of their owner.
    var relinked: [Int64: ColumnSet] = [:]

    var rowIDs: [Int64] { inserted + updated.map(\.id) + deleted }

    var updatedIDs: [Int64] {
      let ids = updated.map(\.id)
      if relinked.isEmpty { return ids }
      return Set(relinked.keys).subtracting(inserted).subtracting(deleted).union(ids).sorted()
    }

    func changedProperties(of id: Int64, in table: TableSchema) -> Set<String> {
      let place = updated.partitioningIndex { $0.id >= id }
      let columns =
        place < updated.count && updated[place].id == id ? updated[place].columns : ColumnSet()
      return Set(columns.map { table.columns[$0].name })
        .union((relinked[id] ?? ColumnSet()).map { table.relationships[$0].name })
    }
  }

  let model: ObjectModel
  /// By table number.
  private(set) var entries: [Entry] = []
  /// The number of rows changed.
  let size: Int

  /// For an element of a ``ChangeStream``, how many elements just before it were dropped because the
  /// consumer fell too far behind. If it is not zero, read afresh whatever you follow.
  public internal(set) var droppedCount: Int = 0

  init(entries: [Entry], model: ObjectModel) {
    self.entries = entries
    self.model = model
    size = entries.reduce(0) { $0 + $1.rowIDs.count + $1.relinked.count }
  }

  /// - Parameter changes: Changes in which no row appears twice.
  init(_ changes: [RowChange], model: ObjectModel) {
    self.model = model
    size = changes.count
    if !changes.isEmpty { entries = Array(repeating: Entry(), count: model.tables.count) }
    // Indexing, unlike iterating, does not copy each change.
    for place in changes.indices {
      let number = changes[place].table.number
      let id = changes[place].id
      if changes[place].isInsertion {
        entries[number].inserted.append(id)
      } else if changes[place].isDeletion {
        entries[number].deleted.append(id)
      } else {
        entries[number].updated.append((id, changes[place].columns))
      }
      if changes[place].table.linkColumns.isEmpty { continue }
      changes[place].forEachRelinkedOwner { table, owner, relationship in
        entries[table].relinked[owner, default: ColumnSet()].insert(relationship)
      }
    }
    for number in entries.indices {
      // Sorting even an empty array allocates.
      if entries[number].inserted.count > 1 { entries[number].inserted.sort() }
      if entries[number].deleted.count > 1 { entries[number].deleted.sort() }
      if entries[number].updated.count > 1 { entries[number].updated.sort { $0.id < $1.id } }
    }
  }

  /// The net effect of a context's layers of changes, outermost first.
  init(layers: [PendingChanges], model: ObjectModel) {
    let changes = layers.flatMap(\.rowChanges)
    self.init(layers.count > 1 ? changes.coalesced() : changes, model: model)
  }

  /// Whether nothing changed.
  public var isEmpty: Bool { size == 0 }

  /// The IDs of the inserted objects of an entity, in order.
  public func inserted<T: Entity>(_ type: T.Type) -> [ObjectID<T>] { ids(\.inserted) }

  /// The IDs of the updated objects of an entity, in order.
  public func updated<T: Entity>(_ type: T.Type) -> [ObjectID<T>] { ids(\.updatedIDs) }

  /// The IDs of the deleted objects of an entity, in order.
  public func deleted<T: Entity>(_ type: T.Type) -> [ObjectID<T>] { ids(\.deleted) }

  /// The IDs of all inserted objects.
  public var inserted: [AnyObjectID] { allIDs(\.inserted) }

  /// The IDs of all updated objects.
  public var updated: [AnyObjectID] { allIDs(\.updatedIDs) }

  /// The IDs of all deleted objects.
  public var deleted: [AnyObjectID] { allIDs(\.deleted) }

  /// The names of the properties that changed in an updated object.
  public func changedProperties(of id: AnyObjectID) -> Set<String> {
    guard let (table, entry) = entities.first(where: { $0.0.name == id.entity }) else { return [] }
    return entry.changedProperties(of: id.number, in: table)
  }

  /// The names of the properties that changed in an updated object.
  public func changedProperties<T>(of id: ObjectID<T>) -> Set<String> {
    changedProperties(of: AnyObjectID(id))
  }

  /// Whether a property changed in an updated object.
  public func didChange<T>(_ property: PartialKeyPath<T>, of id: ObjectID<T>) -> Bool {
    guard let name = propertyName(property) else { return false }
    return changedProperties(of: id).contains { $0 == name || $0.isPart(of: name) }
  }

  func didDelete<T>(_ id: ObjectID<T>) -> Bool {
    let deleted = entities.first { $0.0.name == T.entityName }?.1.deleted ?? []
    return deleted.dropFirst(deleted.partitioningIndex { $0 >= id.number }).first == id.number
  }

  func propertyName<T>(_ property: PartialKeyPath<T>) -> String? {
    let key = PropertyKey(property)
    return model.bindings.lazy.compactMap { $0.property(for: key) }.first?.name
  }

  var entities: some Sequence<(TableSchema, Entry)> {
    zip(model.tables, entries.prefix(model.entities.count))
  }

  private func ids<T>(_ list: (Entry) -> [Int64]) -> [ObjectID<T>] {
    let name = T.entityName
    return entities.first { $0.0.name == name }.map { list($1).map(ObjectID.init(number:)) } ?? []
  }

  private func allIDs(_ list: (Entry) -> [Int64]) -> [AnyObjectID] {
    entities.flatMap { table, entry in list(entry).map(table.objectID) }
  }
}

extension ChangeSet: CustomStringConvertible {
  /// The number of objects of each entity that were inserted, updated and deleted.
  public var description: String {
    let parts = entities.flatMap { table, entry in
      [("inserted", entry.inserted), ("updated", entry.updatedIDs), ("deleted", entry.deleted)]
        .filter { !$1.isEmpty }.map { "\($1.count) \(table.name) \($0)" }
    }
    return parts.isEmpty ? "no changes" : parts.joined(separator: ", ")
  }
}

extension RowChange {
  /// Passes the table, the ID and the relationship of each owner whose members this alters.
  func forEachRelinkedOwner(_ body: (Int, Int64, Int) -> Void) {
    for column in table.linkColumns {
      let schema = table.columns[column]
      guard let destination = schema.destination, let relationship = schema.inverseToMany else {
        continue
      }
      // An update to a link changes a position, which is indexed together with its owner.
      let isAffected =
        table.role == .links
        ? table.indexes.contains { $0[0] == column && touches(ColumnSet($0)) }
        : isInsertion || isDeletion || columns.contains(column)
      guard isAffected else { continue }
      if let owner = oldImage?[column].integer { body(destination, owner, relationship) }
      if let owner = newImage?[column].integer { body(destination, owner, relationship) }
    }
  }
}
