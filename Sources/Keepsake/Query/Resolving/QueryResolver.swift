/// Checks a query against a model, and turns it into the form that stores run.
struct QueryResolver {
  let model: ObjectModel
  let table: TableSchema
  /// For each enclosing closure over members, the way to its member.
  var scopes: [(scope: QueryScope, member: ColumnPath)] = []

  /// The number of enclosing ``Members``.
  var depth = 0

  /// Set while what is resolved is about groups. It collects their aggregates.
  var group: GroupColumns?

  init(model: ObjectModel, table: TableSchema, group: GroupColumns? = nil) {
    self.model = model
    self.table = table
    self.group = group
  }

  // A debug build gives a function stack for all of its cases at once, so those that recurse
  // leave their work to others.
  func condition(_ node: QueryNode) throws -> Condition {
    switch node.kind {
    case .not(let node): try condition(node).negated
    case .all(let nodes): .allOf(try conditions(nodes))
    case .any(let nodes): .anyOf(try conditions(nodes))
    case .exists: try hasMember(node)
    case .compare: try comparison(node)
    default: try otherCondition(node)
    }
  }

  func operand(_ node: QueryNode) throws -> Operand {
    switch node.kind {
    case .constant, .loose, .path: try plainOperand(node)
    case .aggregate: try aggregate(node)
    case .calculation: try calculation(node)
    default: .truth(try condition(node))
    }
  }

  /// Resolves a value that will be sorted, grouped or compared by size.
  func orderedOperand(_ node: QueryNode) throws -> Operand {
    let operand = try operand(node)
    try checkIsSingle(operand)
    guard operand.type != .codable else {
      throw error(operand, .unsupported("is stored as JSON, so it cannot be ordered or grouped"))
    }
    return operand
  }

  func error(_ operand: Operand, _ reason: QueryError.Reason) -> QueryError {
    operand.origin.map { QueryError(reason, at: $0) } ?? QueryError(table.name, nil, reason)
  }

  /// - Parameter value: The name of the embedded value that the key is a part of, if any.
  func property(_ key: PropertyKey, of table: TableSchema, within value: String? = nil) throws
    -> Property
  {
    let prefix = value.map { $0 + "." } ?? ""
    let named = key.givenName.flatMap { model.property(named: prefix + $0, of: table) }
    let binding = model.binding(of: table)
    guard
      let property = named
        ?? (value.map { binding?.part(for: key, of: $0) } ?? binding?.property(for: key))
    else { throw QueryError(table.name, prefix + key.name, .notStored) }
    return property
  }

  /// Resolves a key path to one of the table's own columns.
  func column(_ key: PropertyKey) throws -> Int {
    let path = try operand(QueryNode(.path(PropertyPath(steps: [key])))).ownPath
    guard let column = path?.column else { throw QueryError(table.name, key.name, .notStored) }
    return column
  }

  /// Resolves a chain of relationships to their numbers.
  func relationships(_ path: PropertyPath) throws -> [Int] {
    var owner = table
    var value: String?
    return try path.steps.compactMap { step in
      let property = try property(step, of: owner, within: value.take())
      guard owner.embeddedValue(at: property.column) == nil else {
        value = property.name
        return nil
      }
      guard let number = property.relationship else {
        throw QueryError(owner.name, property.name, .unsupported("is not a relationship"))
      }
      owner = model.tables[owner.relationships[number].destination]
      return number
    }
  }

  private func conditions(_ nodes: [QueryNode]) throws -> [Condition] {
    var parts: [Condition] = []
    parts.reserveCapacity(nodes.count)
    for node in nodes { parts.append(try condition(node)) }
    return parts
  }

  private func calculation(_ node: QueryNode) throws -> Operand {
    guard case .calculation(let function, let nodes, let type) = node.kind else {
      return try operand(node)
    }
    var arguments: [Operand] = []
    for node in nodes { arguments.append(try operand(node)) }
    return try calculation(function, arguments, type)
  }

  private func otherCondition(_ node: QueryNode) throws -> Condition {
    switch node.kind {
    case .constant(let value): value == .integer(1) ? .always : .any([])
    case .loose(let value): value.typed.value == .integer(1) ? .always : .any([])
    case .unsupported(let why): throw QueryError(table.name, nil, .unsupported(why))
    case .path, .aggregate, .calculation:
      .compare(try operand(node), .equal, .constant(.integer(1)))
    case .ownerExists(let path): group == nil ? try resolve(path).owner.isPresent : .always
    case .hasParts(let path, let constant): try hasParts(path, of: constant)
    case .isIn(let node, let values): try isIn(operand(node), values)
    case .isAmong(let node, let values): try isAmong(operand(node), values)
    case .match(let text, let match, let options, let sought):
      try self.match(operand(text), match, options, operand(sought))
    case .test(let node, let test): .test(test, try operand(node), .constant(.null))
    case .testPair(let a, let test, let b): .test(test, try operand(a), try operand(b))
    case .deferred(let make): try condition(make(QueryEntity(model: model, table: table)))
    case .tooDeep: throw QueryError(table.name, nil, .tooDeep)
    case .not, .all, .any, .exists, .compare: try condition(node)
    }
  }

  private func plainOperand(_ node: QueryNode) throws -> Operand {
    switch node.kind {
    case .constant(let value): return .constant(value.normalized)
    case .loose(let value): return .constant(value.typed.value.normalized)
    case .path(let path):
      var (result, property) = try resolve(path)
      guard let property else { return .column(result) }
      guard let column = property.column else {
        throw QueryError(
          result.table.name, property.name,
          .unsupported("is a to-many relationship, which has no single value"))
      }
      result.column = column
      return .column(result)
    default: return try operand(node)
    }
  }

  /// Returns the object that has the path's last property, and that property.
  func resolve(_ path: PropertyPath) throws -> (owner: ColumnPath, property: Property?) {
    guard path.steps.count <= QueryError.nestingLimit else {
      throw QueryError(table.name, nil, .tooDeep)
    }
    guard group == nil else {
      throw QueryError(table.name, nil, .unsupported("is used for a group outside an aggregate"))
    }
    var owner = ColumnPath(scope: 0, start: table)
    if let scope = path.scope {
      guard let member = scopes.last(where: { $0.scope.covers(scope) })?.member else {
        throw QueryError(
          table.name, nil, .unsupported("is tested with a member from outside its closure"))
      }
      owner = member
    }
    var value: String?
    for step in path.steps.dropLast() {
      let property = try property(step, of: owner.table, within: value.take())
      let schema = property.column.map { owner.table.columns[$0] }
      if owner.table.embeddedValue(at: property.column) != nil {
        value = property.name
      } else if let column = property.column, let destination = schema?.destination {
        owner = owner.following(column, to: model.tables[destination])
      } else {
        let why =
          schema?.type == .codable
          ? "is stored as JSON. To query its parts, make its type an EmbeddedValue"
          : "is not a to-one relationship"
        throw QueryError(owner.table.name, property.name, .unsupported(why))
      }
    }
    return (owner, try path.steps.last.map { try property($0, of: owner.table, within: value) })
  }
}
