/// What a typed query and a dynamic one have in common.
struct QueryParts: Sendable {
  var filter = QueryNode.all([])
  var order: [SortNode] = []
  var limit: Int?
  var offset = 0

  func request(_ resolver: QueryResolver) throws -> FetchRequest {
    guard offset >= 0, limit ?? 0 >= 0 else {
      throw QueryError(resolver.table.name, nil, .invalidWindow)
    }
    guard order.count <= QueryError.nestingLimit else {
      throw QueryError(resolver.table.name, nil, .tooDeep)
    }
    let keys = try order.map { try $0.key(resolver) }
    var request = FetchRequest(
      resolver.table, where: try resolver.condition(filter), order: keys, limit: limit)
    request.offset = offset
    return request
  }
}

/// A sort key as it was written.
struct SortNode: Sendable {
  private let node: QueryNode
  private let direction: SortDirection
  private let isNatural: Bool
  private let nils: NilPlacement?

  init(_ node: QueryNode, _ direction: SortDirection, _ isNatural: Bool, _ nils: NilPlacement?) {
    self.node = node
    self.direction = direction
    self.isNatural = isNatural
    self.nils = nils
  }

  func key(_ resolver: QueryResolver) throws -> SortKey {
    let operand = try resolver.orderedOperand(node)
    return SortKey(
      operand: operand, isDescending: direction == .descending,
      isNatural: isNatural && operand.type == .string,
      isNullGreatest: nils == (direction == .ascending ? .last : .first) && operand.mayBeNull)
  }
}
