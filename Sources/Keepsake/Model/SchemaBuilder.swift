/// A table while the model is being put together.
struct TableDraft {
  let name: String
  let role: TableSchema.Role
  var columns: [ColumnSchema]
  var indexes: [[Int]] = []
  var uniqueKeys: [[Int]] = []
  var relationships: [RelationshipSchema] = []
  var references: [Reference] = []

  func column(_ name: String) -> Int? { columns.firstIndex { $0.name == name } }

  mutating func addIndex(_ columns: [Int]) {
    if !indexes.contains(columns) { indexes.append(columns) }
  }
}

/// Lays out checked entity descriptions as tables: the entities in the order given, then the tables
/// of links, then history.
struct SchemaBuilder {
  private let entities: [EntityDescription]
  private let numbers: [String: Int]
  private(set) var drafts: [TableDraft] = []
  /// The tables of links made so far, by the relationship that will need each from its other side.
  private var awaited: [[String]: LinkAccess] = [:]

  init(_ entities: [EntityDescription]) {
    self.entities = entities
    numbers = Dictionary(zip(entities.map(\.name), 0...)) { first, _ in first }
    drafts = entities.map(draft)
    for (owner, entity) in entities.enumerated() {
      for relationship in entity.relationships { add(relationship, to: owner) }
    }
    drafts.append(
      TableDraft(
        name: "keepsake_history", role: .history,
        columns: [ColumnSchema(name: "entry", type: .codable, isOptional: true)]))
  }

  private func draft(_ entity: EntityDescription) -> TableDraft {
    let attributes = entity.attributes.map { attribute in
      var column = ColumnSchema(
        name: attribute.name, type: attribute.type, isOptional: attribute.isOptional,
        constraints: attribute.constraints)
      if attribute.name.enclosingName.flatMap(entity.attribute)?.isEmbeddedValue == true {
        column.makePartDefault = { attribute.makePartDefault() }
      }
      return column
    }
    let links = entity.relationships.filter { !$0.isToMany }.map {
      ColumnSchema(
        name: $0.name, type: .int64, isOptional: true, destination: numbers[$0.destination],
        constraints: $0.constraints)
    }
    var draft = TableDraft(name: entity.name, role: .entity, columns: attributes + links)
    draft.uniqueKeys = entity.uniqueKeys.map { $0.compactMap(draft.column) }
    for index in entity.uniqueKeys + entity.indexes {
      draft.addIndex(index.compactMap(draft.column))
    }
    for column in attributes.count..<draft.columns.count { draft.addIndex([column]) }
    return draft
  }

  private mutating func add(_ relationship: RelationshipDescription, to owner: Int) {
    guard let destination = numbers[relationship.destination] else { return }
    let inverse = entities[destination].relationships.first { $0.name == relationship.inverse }
    let inverseColumn = inverse.flatMap { drafts[destination].column($0.name) }
    let number = drafts[owner].relationships.count
    let storage: RelationshipSchema.Storage
    if let column = drafts[owner].column(relationship.name) {
      storage = .toOne(column: column)
      drafts[owner].columns[column].partnerColumn = inverseColumn
      drafts[destination].references.append(
        Reference(
          table: owner, column: column, rule: inverse?.deleteRule ?? .nullify,
          relationship: inverse?.name))
    } else if let inverseColumn {
      let order =
        relationship.isOrdered ? addLinks(for: relationship, nil, owner, destination, number) : nil
      storage = .foreignKey(column: inverseColumn, order: order)
      drafts[destination].columns[inverseColumn].inverseToMany = number
      drafts[destination].columns[inverseColumn].order = order
    } else {
      // Which side names the table must not depend on the order of declaration.
      if owner == destination, let inverse, inverse.name < relationship.name,
        awaited[[entities[owner].name, relationship.name]] == nil
      {
        let links = addLinks(for: inverse, relationship, owner, destination, number)
        awaited[[entities[owner].name, inverse.name]] = links
      }
      let links =
        awaited[[entities[owner].name, relationship.name]]
        ?? addLinks(for: relationship, inverse, owner, destination, number)
      storage = .links(links)
      drafts[links.table].columns[links.owner].inverseToMany = number
      // The rule replaces the default that `addLinks` gave to this side.
      for (index, reference) in drafts[owner].references.enumerated()
      where reference.table == links.table && (reference.column == links.owner || links.isMutual) {
        drafts[owner].references[index] = Reference(
          table: links.table, column: reference.column, rule: relationship.deleteRule,
          relationship: relationship.name)
      }
    }
    drafts[owner].relationships.append(
      RelationshipSchema(
        name: relationship.name, destination: destination, deleteRule: relationship.deleteRule,
        constraints: relationship.constraints, storage: storage))
  }

  private mutating func addLinks(
    for relationship: RelationshipDescription, _ inverse: RelationshipDescription?,
    _ owner: Int, _ destination: Int, _ number: Int
  ) -> LinkAccess {
    var links = LinkAccess(table: drafts.count, owner: 0)
    links.isMutual = owner == destination && inverse?.name == relationship.name
    var draft = TableDraft(
      name: "\(entities[owner].name)_\(relationship.name)", role: .links,
      columns: [
        ColumnSchema(
          name: "owner", type: .int64, isOptional: false, destination: owner, inverseToMany: number),
        ColumnSchema(name: "member", type: .int64, isOptional: false, destination: destination),
      ],
      indexes: [[0, 1], [1, 0]])
    func addPosition(_ name: String, for side: Int) -> Int {
      draft.indexes.append([side, draft.columns.count])
      draft.columns.append(ColumnSchema(name: name, type: .int64, isOptional: false))
      return draft.columns.count - 1
    }
    if relationship.isOrdered { links.position = addPosition("position", for: 0) }
    if let inverse, !links.isMutual {
      if inverse.isOrdered { links.inversePosition = addPosition("inversePosition", for: 1) }
      awaited[[relationship.destination, inverse.name]] = links.inverse
    }
    drafts.append(draft)
    for (column, target) in [owner, destination].enumerated() {
      drafts[target].references.append(
        Reference(table: links.table, column: column, rule: .nullify, relationship: nil))
    }
    return links
  }

  mutating func editColumns(of table: Int, _ edit: (inout ColumnSchema) throws -> Void) rethrows {
    for column in drafts[table].columns.indices { try edit(&drafts[table].columns[column]) }
  }
}
