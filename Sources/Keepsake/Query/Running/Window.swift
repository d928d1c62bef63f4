/// Applies an offset and a limit to rows that arrive in order.
struct Window {
  private var toSkip: Int
  private var toGive: Int

  init(offset: Int, limit: Int?) {
    toSkip = offset
    toGive = limit ?? .max
  }

  init(_ request: FetchRequest) {
    self.init(offset: request.offset, limit: request.limit)
  }

  /// Whether more rows are wanted.
  var isOpen: Bool { toGive > 0 }

  /// The number of rows still to be skipped or given.
  var remaining: Int { toSkip.addingWithoutOverflow(toGive) }

  /// Passes over some rows if they all lie before the window, and returns whether they do.
  mutating func skip(_ count: Int) -> Bool {
    guard count <= toSkip else { return false }
    toSkip -= count
    return true
  }

  /// Calls `give` if the next row lies in the window, and returns whether more are wanted.
  mutating func pass(_ give: () throws -> Bool) rethrows -> Bool {
    if toSkip > 0 {
      toSkip -= 1
    } else if isOpen {
      toGive = try give() ? toGive - 1 : 0
    }
    return isOpen
  }
}
