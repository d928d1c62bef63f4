extension [JSON] {
  /// The most pairs of changed elements that are compared one by one.
  private static let mostComparisons = 100_000

  /// For each element, the place of the earlier one that it continues, if any.
  ///
  /// That is an equal one, or else the one with the same `id`, or else the most similar. What is left
  /// goes by order, unless elements have come or gone.
  func counterparts(in earlier: [JSON]) -> [Int?] {
    var result = [Int?](repeating: nil, count: count)
    var free = Set(earlier.indices)
    func pair(by key: (JSON) -> JSON?) {
      var places = Dictionary(grouping: free.sorted().reversed()) { key(earlier[$0]) }
      places[nil] = nil
      for place in indices where result[place] == nil {
        result[place] = places[key(self[place])]?.popLast().flatMap { free.remove($0) }
      }
    }
    pair { $0 }
    pair { $0.members["id"] }

    let lost = free.filter { earlier[$0].members["id"] == nil }.sorted()
    let new = indices.filter { result[$0] == nil && self[$0].members["id"] == nil }
    if lost.count * new.count <= Self.mostComparisons {
      let likenesses = new.flatMap { place in
        lost.map { origin in
          let other = earlier[origin].members
          return (place, origin, shared: self[place].members.count { other[$0.key] == $0.value })
        }
      }
      func rank(_ pair: (Int, Int, shared: Int)) -> (Int, Int) {
        (-pair.shared, abs(pair.0 - pair.1))
      }
      for (place, origin, shared) in likenesses.sorted(by: { rank($0) < rank($1) })
      where shared > 0 && result[place] == nil {
        result[place] = free.remove(origin)
      }
    }
    let rest = (new: new.filter { result[$0] == nil }, lost: lost.filter(free.contains))
    if rest.new.count == rest.lost.count {
      for (place, origin) in zip(rest.new, rest.lost) { result[place] = origin }
    }
    return result
  }
}
