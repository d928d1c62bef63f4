import Foundation

/// The entities of a store, checked as a whole.
///
/// ```swift
/// let model = try ObjectModel(Note.self, Folder.self)
/// ```
public struct ObjectModel: Sendable {
  /// The entities, in order of name.
  public let entities: [EntityDescription]
  /// The tables that a store keeps for this model. The entities' own come first.
  public let tables: [StoreAPI.TableSchema]

  private static let entityLimit = 1_000

  /// The Swift types behind the entities' tables. A model that was made from descriptions has none.
  private(set) var bindings: [any AnyEntityBinding]
  private let types: [ObjectIdentifier]
  /// For each table, its place in `bindings`.
  private let bindingPlaces: [Int?]

  /// Creates a model from entity types.
  ///
  /// - Throws: A ``ModelError`` that names the property at fault and the fix.
  public init(_ types: any Entity.Type...) throws {
    try self.init(types)
  }

  /// Creates a model from an array of entity types.
  ///
  /// - Throws: A ``ModelError`` that names the property at fault and the fix.
  public init(_ types: [any Entity.Type]) throws {
    self = try ModelMemo.model(of: types) { try Self(reflecting: types) }
    bindings = bindings.map { $0.hasHooks || $0.hasChecks ? $0.bound(to: $0.table) : $0 }
  }

  private init(reflecting types: [any Entity.Type]) throws {
    var seen: Set<ObjectIdentifier> = []
    var reflections = try types.filter { seen.insert(ObjectIdentifier($0)).inserted }
      .map { try EntityReflection($0) }
      .sorted { $0.description.name < $1.description.name }
    try Self.pairInverses(&reflections)
    let entities = reflections.map(\.description)
    try Self.check(entities)
    let byName = Dictionary(uniqueKeysWithValues: zip(entities.map(\.name), reflections))
    try self.init(unchecked: entities) { entity, column in
      let reflection = byName[entity.name]
      column.isKeptInHistory = reflection?.keptInHistory.contains(column.name) ?? false
      column.shape = entity.attribute(column.name)?.shape
      if column.type == .codable { column.coding = reflection?.codings[column.name] }
    } binding: { table in
      byName[table.name].map { $0.bind(table, $0.codings) }
    }
  }

  /// Creates a model with no Swift types, for use with dynamic objects.
  ///
  /// - Throws: A ``ModelError`` that names the property at fault and the fix.
  public init(entities: [EntityDescription]) throws {
    try Self.check(entities)
    try self.init(unchecked: entities)
  }

  /// - Parameters:
  ///   - entities: The entities.
  ///   - describe: Adds to a column what its Swift type says of it.
  ///   - binding: Ties a Swift type to an entity's table.
  init(
    unchecked entities: [EntityDescription],
    describe: (EntityDescription, inout ColumnSchema) -> Void = { _, _ in },
    binding: (TableSchema) -> (any AnyEntityBinding)? = { _ in nil }
  ) throws {
    self.entities = entities.sorted { $0.name < $1.name }
    var builder = SchemaBuilder(self.entities)
    try Self.checkNames(builder.drafts.map(\.name))
    for (table, entity) in self.entities.enumerated() {
      try builder.editColumns(of: table) { column in
        for case .pattern(let pattern) in column.constraints {
          column.patterns[pattern] = try NSRegularExpression(wholeMatch: pattern)
        }
        describe(entity, &column)
      }
    }
    tables = builder.drafts.enumerated().map { TableSchema($1, number: $0) }
    bindings = tables.prefix(entities.count).compactMap(binding)
    types = bindings.map { ObjectIdentifier($0.rowFields.entityType) }
    var places = [Int?](repeating: nil, count: tables.count)
    for (place, binding) in bindings.enumerated() { places[binding.table.number] = place }
    bindingPlaces = places
  }

  static func check(_ entities: [EntityDescription]) throws(ModelError) {
    guard entities.count <= entityLimit else {
      throw ModelError("The model", nil, "has more than \(entityLimit) entities", fix: "Split it.")
    }
    try checkNames(entities.map(\.name))
    try EntityDescription.checkRenames(entities.map { ($0.name, $0.formerNames) }, in: nil)
    for entity in entities {
      try entity.check()
      try entity.checkRelationships(among: entities)
    }
  }

  var historyTable: TableSchema { tables[tables.count - 1] }

  /// Nil for a table that has no Swift type.
  func binding(of table: TableSchema) -> (any AnyEntityBinding)? {
    bindingPlaces[table.number].map { bindings[$0] }
  }

  func binding<T: Entity>(for type: T.Type) throws(ModelError) -> EntityBinding<T> {
    // unsafe: `types` has the type of each binding. A checked cast would take a tenth of a lookup.
    unsafeDowncast(try bindings[number(of: type)] as AnyObject, to: EntityBinding<T>.self)
  }

  /// The same as the binding's, without the cost of a generic cast.
  func rowFields(for type: any Entity.Type) throws(ModelError) -> RowFields {
    try bindings[number(of: type)].rowFields
  }

  private func number(of type: any Entity.Type) throws(ModelError) -> Int {
    guard let number = types.firstIndex(of: ObjectIdentifier(type)) else { throw missing(type) }
    return number
  }

  private func missing(_ type: any Entity.Type) -> ModelError {
    ModelError(
      type.entityName, nil, "is not in the model",
      fix: "Add \(String(reflecting: type)).self to it.")
  }

  /// Records each declared inverse on both sides, and checks that the sides agree.
  private static func pairInverses(_ all: inout [EntityReflection]) throws(ModelError) {
    func pair(_ entity: Int, _ name: String, with inverse: String) throws(ModelError) {
      let description = all[entity].description
      if let other = description.relationships.first(where: { $0.name == name })?.inverse,
        other != inverse
      {
        throw ModelError(
          description.name, name, "is the inverse of both \(other) and \(inverse)",
          fix: "Give each of them an inverse of its own.")
      }
      all[entity].description.editRelationship(name) { $0.inverse = inverse }
    }
    for (owner, entity) in all.enumerated() {
      for relationship in entity.description.relationships {
        guard let type = entity.destinations[relationship.name] else { continue }
        guard let destination = all.firstIndex(where: { $0.type == type }) else {
          throw ModelError(
            entity.description.name, relationship.name,
            "leads to \(type), which is not in the model", fix: "Add \(type).self to the model.")
        }
        guard case let key?? = entity.declared[relationship.name] else { continue }
        let inverse = try all[destination].storedName(of: key)
        try pair(owner, relationship.name, with: inverse)
        try pair(destination, inverse, with: relationship.name)
      }
    }
    for entity in all {
      for relationship in entity.description.relationships
      where relationship.isToMany && relationship.inverse == nil
        && entity.declared[relationship.name] == nil
      {
        let name = relationship.name
        throw ModelError(
          entity.description.name, name, "has no relationship rule",
          fix: "Add .relationship(\\.\(name), inverse: …), or .relationship(\\.\(name)) for none.")
      }
    }
  }

  private static func checkNames(_ tables: [String]) throws(ModelError) {
    var seen: Set<String> = []
    for name in tables where !seen.insert(name.lowercased()).inserted {
      throw ModelError(
        name, nil, "is the name of two tables, if letter case is ignored",
        fix: "Give one entity another entityName.")
    }
  }
}
