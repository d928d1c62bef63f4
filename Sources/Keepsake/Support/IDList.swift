/// Things with different IDs, in the order in which they were added.
///
/// That is mostly the order of their IDs, which needs no hashing. The rest are hashed once a lookup needs
/// it, several times as quickly as a dictionary would.
struct IDList<Element> {
  private(set) var ids: [Int64] = []
  /// One for each ID.
  var elements: [Element] = []
  private var highestID = Int64.min
  /// How many of the first IDs are in rising order.
  private var sortedCount = 0
  /// A hash table of the places of the others, or -1, which is never more than half full.
  private var slots: [Int] = []
  private var hashedCount = 0
  private var lastFound = 0

  /// Adds an element whose ID is not in the list.
  mutating func append(_ element: consuming Element, id: Int64) {
    if id > highestID {
      highestID = id
      if sortedCount == ids.count { sortedCount += 1 }
    }
    ids.append(id)
    elements.append(element)
  }

  mutating func place(of id: Int64) -> Int? {
    guard id <= highestID else { return nil }
    // Lookups mostly come in the order of adding.
    if lastFound + 1 < ids.count && ids[lastFound + 1] == id {
      lastFound += 1
    } else {
      guard let place = search(for: id) else { return nil }
      lastFound = place
    }
    return lastFound
  }

  private mutating func search(for id: Int64) -> Int? {
    let place = ids.partitioningIndex(upTo: sortedCount) { $0 >= id }
    if place < sortedCount && ids[place] == id { return place }
    guard sortedCount < ids.count else { return nil }
    hashTheRest()
    let hashed = slots[slot(for: id)]
    return hashed < 0 ? nil : hashed
  }

  private mutating func hashTheRest() {
    let count = ids.count - sortedCount
    if count * 2 > slots.count {
      let size = 4 << (Int.bitWidth - count.leadingZeroBitCount)
      slots = Array(repeating: -1, count: size)
      hashedCount = 0
    }
    for place in sortedCount + hashedCount..<ids.count {
      let slot = slot(for: ids[place])
      slots[slot] = place
    }
    hashedCount = count
  }

  private func slot(for id: Int64) -> Int {
    var slot = Int(id.scrambled >> (64 - slots.count.trailingZeroBitCount))
    while slots[slot] >= 0 && ids[slots[slot]] != id { slot = (slot + 1) & (slots.count - 1) }
    return slot
  }
}

extension Int64 {
  /// A hash whose highest bits are evenly spread, even among numbers that follow one another.
  var scrambled: UInt64 { UInt64(bitPattern: self) &* 0x9E37_79B9_7F4A_7C15 }
}
