/// The first links of the owners whose members an editor has placed, in their order.
///
/// A store finds the link at an index only by counting from the first, so many placements in one long
/// list would take quadratic time. The lists follow the editor's journal.
struct LinkOrders {
  private struct Key: Hashable {
    let table: Int
    let column: Int
    let owner: Int64
  }

  private struct List {
    /// The column that orders the links.
    let position: Int
    var links: [Row] = []
    var isWhole = false

    /// The number of links here that come before this one.
    func rank(of link: Row) -> Int {
      links.partitioningIndex { ($0.number(position), $0.id) >= (link.number(position), link.id) }
    }

    mutating func remove(_ link: Row) {
      let rank = rank(of: link)
      if rank < links.count { links.remove(at: rank) }
    }

    mutating func insert(_ link: Row) {
      let rank = rank(of: link)
      if rank < links.count || isWhole { links.insert(link, at: rank) }
    }
  }

  private var lists: [Key: List] = [:]
  /// The greatest position among an owner's links, and the column that holds it.
  private var ends: [Key: (column: Int, position: Int64)] = [:]
  private var journalCount = 0

  /// Returns the greatest position among an owner's links, or zero if it has none.
  ///
  /// - Parameter request: Gives the owner's links, last first.
  mutating func lastPosition(
    of owner: Int64, _ access: LinkAccess, request: () -> FetchRequest, in editor: RowEditor
  ) throws -> Int64 {
    follow(editor.journal)
    let key = Key(table: access.table, column: access.owner, owner: owner)
    if let end = ends[key] { return end.position }
    let column = access.position ?? access.member
    let position = try editor.source().first(request())?.number(column) ?? 0
    ends[key] = (column, position)
    return position
  }

  /// Returns the links of an owner at some indices, as far as it has them.
  ///
  /// - Parameters:
  ///   - request: Gives all the owner's links, in order of a column.
  ///   - skipped: A link that is not to be counted.
  ///   - withoutStrays: Keeps the links that lead to members.
  mutating func links(
    at indices: Range<Int>, of owner: Int64, _ access: LinkAccess, skipping skipped: Row?,
    request: FetchRequest, in editor: RowEditor, withoutStrays: ([Row]) throws -> [Row]
  ) throws -> [Row] {
    follow(editor.journal)
    let key = Key(table: access.table, column: access.owner, owner: owner)
    var list = lists.removeValue(forKey: key) ?? List(position: access.position ?? access.member)
    let needed = indices.upperBound.addingWithoutOverflow(1)
    var readCount = list.links.count
    while !list.isWhole && list.links.count < needed {
      var request = request
      request.limit = max(needed, readCount * 2)
      let read = try editor.source().rows(request)
      readCount = read.count
      list.links = try withoutStrays(read)
      list.isWhole = readCount != request.limit
    }
    // A stray link can become a member's again without changing, which the journal would not tell.
    if list.links.count == readCount { lists[key] = list }
    let gap = skipped.map(list.rank) ?? .max
    let count = list.links.count - (gap < list.links.count ? 1 : 0)
    return indices.clamped(to: 0..<count).map { list.links[$0 < gap ? $0 : $0 + 1] }
  }

  private mutating func follow(_ journal: [RowChange]) {
    defer { journalCount = journal.count }
    guard !lists.isEmpty || !ends.isEmpty else { return }
    for change in journal[journalCount...] {
      // A link that denies a deletion stays, though it leads to no member.
      if change.isDeletion, change.table.references.contains(where: { $0.rule == .deny }) {
        lists = [:]
      }
      guard change.table.role == .links else { continue }
      for column in 0...1 {
        func key(_ link: Row) -> Key {
          Key(table: change.table.number, column: column, owner: link.number(column))
        }
        if let old = change.old { lists[key(old)]?.remove(old) }
        if let new = change.new { lists[key(new)]?.insert(new) }
        if let old = change.old, let end = ends[key(old)], old.number(end.column) >= end.position {
          ends[key(old)] = nil
        }
        if let new = change.new, let end = ends[key(new)] {
          ends[key(new)] = (end.column, max(end.position, new.number(end.column)))
        }
      }
    }
  }
}
