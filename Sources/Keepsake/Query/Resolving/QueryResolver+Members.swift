/// Resolves tests and aggregates of the members of a relationship, or of the objects of a group.
extension QueryResolver {
  func hasMember(_ node: QueryNode) throws -> Condition {
    guard case .exists(let path, let scope, let filter) = node.kind else {
      return try condition(node)
    }
    guard group == nil else { return try groupHasMember(path, scope, filter) }
    var inner = self
    var members = try inner.enter(path, scope)
    members.filter = .allOf([members.filter, try inner.condition(filter)])
    return .exists(members)
  }

  private func groupHasMember(_ path: PropertyPath, _ scope: QueryScope, _ filter: QueryNode) throws
    -> Condition
  {
    .compare(try operand(.count(path, scope, where: filter)), .greater, .constant(.integer(0)))
  }

  func aggregate(_ node: QueryNode) throws -> Operand {
    guard case .aggregate(let function, let value, let path, let scope, let filter) = node.kind
    else { return try operand(node) }
    var inner = self
    var members =
      try group != nil && path.steps.isEmpty ? inner.enterGroup(scope) : inner.enter(path, scope)
    let condition = try inner.condition(filter)
    let aggregate = try inner.aggregate(function, of: value)
    if let group { return group.column(for: aggregate, where: condition) }
    members.filter = .allOf([members.filter, condition])
    return .aggregate(aggregate, members)
  }

  func aggregate(_ function: Aggregate.Function, of node: QueryNode) throws -> Aggregate {
    let aggregate = Aggregate(function, of: try orderedOperand(node))
    guard !aggregate.isSum || aggregate.operand.type?.isNumber != false else {
      throw error(aggregate.operand, .unsupported("is not a number, so it cannot be added up"))
    }
    return aggregate
  }

  /// Makes `scope` stand for an object of a group, which is the row under test.
  private mutating func enterGroup(_ scope: QueryScope) -> Members {
    let row = ColumnPath(scope: 0, start: table)
    group = nil
    scopes.append((scope, row))
    return Members(owner: row, table: table, column: 0, scope: 0, filter: .always)
  }

  /// Makes `scope` stand for a member of a relationship, and returns all of the members.
  private mutating func enter(_ path: PropertyPath, _ scope: QueryScope) throws -> Members {
    let (owner, property) = try resolve(path)
    depth += 1
    guard let number = property?.relationship,
      let (members, member) = model.members(of: owner, relationship: number, scope: depth)
    else {
      throw QueryError(
        owner.table.name, property?.name, .unsupported("is not a to-many relationship"))
    }
    scopes.append((scope, member))
    return members
  }
}

extension ObjectModel {
  /// Returns all the members of a relationship and the way to each, or nil if it is a to-one.
  func members(of owner: ColumnPath, relationship number: Int, scope: Int)
    -> (all: Members, each: ColumnPath)?
  {
    let relationship = owner.table.relationships[number]
    guard let (table, column) = relationship.ownerColumn else { return nil }
    var each = ColumnPath(scope: scope, start: tables[table])
    if case .links(let links) = relationship.storage {
      each = each.following(links.member, to: tables[relationship.destination])
    }
    let all = Members(
      owner: owner, table: each.start, column: column, scope: scope, filter: each.isPresent)
    return (all, each)
  }
}
