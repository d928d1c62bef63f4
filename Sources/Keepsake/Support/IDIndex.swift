/// Finds an ID in a list that only ever grows, several times as quickly as a dictionary would.
struct IDIndex {
  /// A hash table of places in the list, or -1, which is never more than half full.
  private var slots: [Int] = []
  private var count = 0

  /// - Parameter ids: The list, whose IDs are all different.
  mutating func place(of id: Int64, among ids: ArraySlice<Int64>) -> Int? {
    guard !ids.isEmpty else { return nil }
    if ids.count * 2 > slots.count {
      let size = 4 << (Int.bitWidth - ids.count.leadingZeroBitCount)
      (slots, count) = (Array(repeating: -1, count: size), 0)
    }
    for place in ids.indices.dropFirst(count) { slots[slot(for: ids[place], ids)] = place }
    count = ids.count
    let place = slots[slot(for: id, ids)]
    return place < 0 ? nil : place
  }

  private func slot(for id: Int64, _ ids: ArraySlice<Int64>) -> Int {
    var slot = Int(id.scrambled >> (64 - slots.count.trailingZeroBitCount))
    while slots[slot] >= 0 && ids[slots[slot]] != id { slot = (slot + 1) & (slots.count - 1) }
    return slot
  }
}

extension Int64 {
  /// A hash whose highest bits are evenly spread, even among numbers that follow one another.
  var scrambled: UInt64 { UInt64(bitPattern: self) &* 0x9E37_79B9_7F4A_7C15 }
}
