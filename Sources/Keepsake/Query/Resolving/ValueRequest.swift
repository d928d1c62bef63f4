/// What a ``ValueQuery`` asks, without its Swift types.
@usableFromInline
struct ValueRequest: Sendable {
  enum Shape: Sendable {
    /// One row for each object, with none of its columns.
    case values

    /// One whole row for each object.
    case objects

    /// One row for each group. Its values follow those of its keys.
    case groups(keys: [QueryNode], SortDirection, QueryParts)
  }

  /// The value at this place does not fit its Swift type.
  struct Misfit: Error {
    let place: Int
    let value: StoredValue
  }

  private let shape: Shape
  private let values: [QueryNode]
  private let resolve: @Sendable (ObjectModel) throws -> (QueryResolver, ResolvedQuery)

  init<T>(_ values: [QueryNode], as shape: Shape, of query: Query<T>) {
    self.shape = shape
    self.values = values
    resolve = { model in
      let resolver = try query.resolver(in: model)
      return (resolver, try query.resolved(resolver))
    }
  }

  @usableFromInline
  init<T>(_ values: [QueryNode], of query: Query<T>, withObjects: Bool) {
    self.init(values, as: withObjects ? .objects : .values, of: query)
  }

  /// Passes each row of the answer to `body`, in order, with its values.
  @usableFromInline
  func forEach(in context: any QueryContext, _ body: (Row, [StoredValue]) throws -> Void) throws {
    var (resolver, query) = try resolve(context.model)
    var operands: [Operand] = []
    do {
      if case .groups(let keys, let direction, let parts) = shape {
        let plan = try GroupPlan(keys: keys, direction, parts, values: values, resolver)
        operands = plan.keys + plan.values
        return try plan.run(query, context.runner(), body)
      }
      operands = try values.map(resolver.operand)
      try operands.forEach(resolver.checkIsSingle)
      if case .values = shape { query.request.columns = ColumnSet() }
      try context.runner().forEach(query, computing: operands, body)
    } catch let misfit as Misfit {
      var error = resolver.error(operands[misfit.place], .unreadable)
      error.misfit = operands[misfit.place].origin?.schema?.misfit(misfit.value)
      throw error
    }
  }
}

/// What a ``ValueQuery`` is run against.
@usableFromInline
protocol QueryContext {
  var model: ObjectModel { get }
  func runner() throws -> QueryRunner
  func snapshotMaker<T>(for type: T.Type) throws -> (Row) throws -> Snapshot<T>
}
