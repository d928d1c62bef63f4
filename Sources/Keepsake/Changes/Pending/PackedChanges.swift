/// The first changes to different rows of a table, as a plain list in order of ID.
///
/// Most large changes are like this, and are saved with no query in between. So the trees that a query
/// needs are built only if one comes, which saves a third of the time of a large update.
// @unchecked: it is added to only through the one reference to it.
final class PackedChanges: @unchecked Sendable {
  // unchecked: appending runs none of the program's code.
  @exclusivity(unchecked) private(set) var list: [RowChange]
  private(set) var hasEdits: Bool
  private let unpacked = Locked<ChangeTrees?>(nil)

  /// Whether `unpacked` may be set. Whoever has the only reference can read this with no lock.
  private var hasBeenQueried = false

  init(_ first: RowChange) {
    list = [first]
    hasEdits = !first.isInsertion
  }

  subscript(id: Int64) -> RowChange? {
    let place = list.partitioningIndex { $0.id >= id }
    return place < list.count && list[place].id == id ? list[place] : nil
  }

  var trees: ChangeTrees {
    unpacked.withLock { unpacked in
      if let unpacked { return unpacked }
      var trees = ChangeTrees(list[0].table)
      for change in list {
        if change.isInsertion { trees.insert(change) } else { trees.record(change) }
      }
      unpacked = trees
      hasBeenQueried = true
      return trees
    }
  }

  func reserve(_ count: Int) {
    if count > list.count { list.reserveCapacity(list.count + count) }
  }

  /// Adds a change, and returns false if it does not belong at the end.
  func append(_ change: RowChange) -> Bool {
    guard !hasBeenQueried, list[list.count - 1].id < change.id else { return false }
    list.append(change)
    if !change.isInsertion { hasEdits = true }
    return true
  }
}
