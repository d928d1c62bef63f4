extension Array {
  /// Grows once, if this many appends would otherwise make it grow again and again.
  mutating func makeRoom(for added: Int) {
    if added > count { reserveCapacity(count + added) }
  }

  /// Appends, growing in big steps at first and once large. Memory that is never touched costs nothing,
  /// whereas each move of the elements does.
  @inlinable
  mutating func appendInBulk(_ element: consuming Element) {
    if count == capacity, (1..<32).contains(count) || (4_096...1_000_000).contains(count) {
      reserveCapacity(count * 6)
    }
    append(element)
  }
}
