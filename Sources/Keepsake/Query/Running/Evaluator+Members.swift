/// Members are left to the source if their filter can stand alone, and are otherwise tested here.
extension Evaluator {
  func hasMember(among members: Members, for row: Row) throws -> Bool {
    guard let owner = try value(members.owner, for: row).integer else { return false }
    if let known = try sourceHasMember(among: members, of: owner) { return known }
    var failure: (any Error)?
    var isFound = false
    try forEach(members, of: owner) {
      do {
        isFound = try holds(members.filter, for: row)
      } catch  where error.isArithmeticFailure {
        failure = failure ?? error
      }
      return !isFound
    }
    if let failure, !isFound { throw failure }
    return isFound
  }

  func value(_ aggregate: Aggregate, of members: Members, for row: Row) throws -> StoredValue {
    guard let owner = try value(members.owner, for: row).integer else { return .null }
    if let known = try sourceValue(aggregate, of: members, of: owner) { return known }
    var total = Total(aggregate)
    try forEach(members, of: owner) {
      if try holds(members.filter, for: row) { total.add(try value(aggregate.operand, for: row)) }
      return true
    }
    return try total.result(of: aggregate)
  }

  private func sourceHasMember(among members: Members, of owner: Int64) throws -> Bool? {
    guard var request = request(for: members, of: owner) else { return nil }
    request.limit = 1
    return try source?.count(request) == 1
  }

  private func sourceValue(_ aggregate: Aggregate, of members: Members, of owner: Int64) throws
    -> StoredValue?
  {
    guard let source, let operand = members.detached(aggregate.operand),
      let request = request(for: members, of: owner)
    else { return nil }
    if aggregate == .rowCount { return Int.encode(try source.count(request)) }
    let detached = Aggregate(aggregate.function, of: operand)
    let groups = try QueryRunner(source).groups(
      GroupRequest(members.table, where: request.filter, aggregates: [detached]))
    return try (groups.first?.totals[0] ?? Total(aggregate)).result(of: aggregate)
  }

  private func request(for members: Members, of owner: Int64) -> FetchRequest? {
    guard let filter = members.detachedFilter, filter.isAlways || !Footprint(filter).canFail else {
      return nil
    }
    var request = members.request(owner: owner)
    request.filter = .allOf([request.filter, filter])
    return request
  }

  /// Runs `body` within each row that links to the owner, until it returns false.
  ///
  /// A fetch takes much stack, so each is over before the members' own members are fetched.
  private func forEach(_ members: Members, of owner: Int64, _ body: () throws -> Bool) throws {
    var size = 16
    var batch: [Row] = []
    repeat {
      size = min(size * 4, 1 << 16)
      batch = try self.batch(of: members, of: owner, after: batch.last?.id, size: size)
      for member in batch where try !within(member, body) { return }
    } while batch.count == size
  }

  private func batch(of members: Members, of owner: Int64, after last: Int64?, size: Int) throws
    -> [Row]
  {
    var request = members.request(owner: owner)
    request.limit = size
    return try source?.rows(last.map { request.resumed(after: $0, at: [])[0] } ?? request) ?? []
  }
}
