extension Members {
  /// The request for all the rows that link to an owner, in order of ID.
  func request(owner: Int64) -> FetchRequest {
    FetchRequest(table, where: table.condition(column, equals: .integer(owner)))
  }

  /// The filter as a condition of a request for the members' table, or nil if it reads an enclosing
  /// row or has members of its own.
  var detachedFilter: Condition? { try? detaching.rewrite(filter) }

  /// Does the same for a value of each member.
  func detached(_ operand: Operand) -> Operand? { try? detaching.rewrite(operand) }

  /// It never throws.
  private var detaching: PathRewriter {
    PathRewriter(
      path: { [scope] path in
        path.scope != scope
          ? nil
          : .column(ColumnPath(scope: 0, links: path.links, start: path.start, column: path.column))
      }, entersMembers: false)
  }
}
