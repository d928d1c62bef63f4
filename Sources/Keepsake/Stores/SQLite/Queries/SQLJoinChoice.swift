/// Chooses how SQL finds the rows that have a matching member, which SQLite does not do for itself.
///
/// `EXISTS` probes each row in turn, and can stop at a limit. `IN` first lists the owner of every
/// matching member, and then goes straight to those rows.
enum SQLJoinChoice {
  /// Listing this many members takes about as long as probing for one screenful.
  private static let fewMembers = 2_000

  /// Returns the members, among the conditions that must all hold, whose owners are better listed.
  ///
  /// - Parameter count: Counts the rows of a request.
  static func listed(for request: FetchRequest, count: (FetchRequest) throws -> Int) rethrows
    -> [Members]
  {
    var listed: [Members] = []
    for case .exists(let members) in request.filter.conjuncts {
      guard let filter = members.detachedFilter, !Footprint(filter).canFail else { continue }
      var matching = FetchRequest(members.table, where: filter, limit: fewMembers)
      let isSelective =
        members.table.role == .links ? filter.conjuncts.count > 1 : IndexPlan(matching).isNarrowed
      let plan = IndexPlan(request)
      guard isSelective, !plan.isUnique else { continue }
      if plan.isNarrowed {
        // Listing pays only if there are fewer members than rows to probe.
        let own = request.filter.conjuncts.filter { Footprint($0).places.isEmpty }
        let rows = try count(FetchRequest(request.table, where: .all(own), limit: fewMembers))
        matching.limit = rows
      }
      if let most = matching.limit, request.limit != nil || plan.isNarrowed {
        guard try count(matching) < most else { continue }
      }
      listed.append(members)
    }
    return listed
  }
}
