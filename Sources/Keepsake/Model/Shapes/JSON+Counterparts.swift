/// Tells which elements of an edited list are which of the earlier one.
extension [JSON] {
  /// For each element, the place of the earlier one that it continues, if any.
  ///
  /// That is an equal one; or else the one with the same `id`; or else one that alone had some value of its
  /// fields; or else, if order means anything, the one that stood between the same neighbours.
  func counterparts(in earlier: [JSON], isOrdered: Bool) -> [Int?] {
    var pairing = Pairing(new: self, old: earlier)
    if isOrdered { pairing.pairUnmoved() }
    pairing.pair { $0 }
    pairing.pair { $0.members["id"] }
    pairing.pairByTellingFields()
    if isOrdered { pairing.pairBetweenNeighbours() }
    return pairing.origins
  }
}

private struct Pairing {
  private struct Field: Hashable {
    let key: String
    let value: JSON
  }

  let new: [JSON]
  let old: [JSON]
  private(set) var origins: [Int?]
  private var free: Set<Int>

  init(new: [JSON], old: [JSON]) {
    self.new = new
    self.old = old
    origins = Array(repeating: nil, count: new.count)
    free = Set(old.indices)
  }

  private mutating func pair(_ place: Int, with origin: Int?) {
    guard origins[place] == nil, let origin, new[place].members["id"] == old[origin].members["id"]
    else { return }
    origins[place] = free.remove(origin)
  }

  /// Of several equal elements, each is taken to have stayed where it was.
  mutating func pairUnmoved() {
    let shared = 0..<min(new.count, old.count)
    let places =
      new.count == old.count
      ? shared.filter { new[$0] == old[$0] } : Array(shared.prefix { new[$0] == old[$0] })
    for place in places { pair(place, with: place) }
    for (place, origin) in zip(new.indices.reversed(), old.indices.reversed()) {
      guard new[place] == old[origin] else { break }
      pair(place, with: origin)
    }
  }

  mutating func pair(by key: (JSON) -> JSON?) {
    var places = Dictionary(grouping: free.sorted().reversed()) { key(old[$0]) }
    places[nil] = nil
    for place in new.indices where origins[place] == nil {
      pair(place, with: places[key(new[place])]?.popLast())
    }
  }

  mutating func pairByTellingFields() {
    guard !free.isEmpty, origins.contains(nil) else { return }
    var holders: [Field: [Int]] = [:]
    for (origin, element) in old.enumerated() {
      for (key, value) in element.members {
        holders[Field(key: key, value: value), default: []].append(origin)
      }
    }
    var votes: [[Int]: Int] = [:]
    for place in new.indices where origins[place] == nil {
      for (key, value) in new[place].members {
        guard let found = holders[Field(key: key, value: value)], found.count == 1 else { continue }
        votes[[place, found[0]], default: 0] += 1
      }
    }
    func rank(_ vote: (key: [Int], value: Int)) -> (Int, Int, Int, Int) {
      (-vote.value, abs(vote.key[0] - vote.key[1]), vote.key[0], vote.key[1])
    }
    for (places, _) in votes.sorted(by: { rank($0) < rank($1) }) {
      pair(places[0], with: places[1])
    }
  }

  /// Pairs the runs of elements that follow the same one, if they are equally long.
  mutating func pairBetweenNeighbours() {
    var place = 0
    while place < new.count {
      let run = (place..<new.count).prefix { origins[$0] == nil }
      let start = place == 0 ? 0 : (origins[place - 1] ?? old.count) + 1
      let lost =
        run.isEmpty ? [] : Array((start...).prefix(run.count + 1).prefix(while: free.contains))
      if lost.count == run.count {
        for (place, origin) in zip(run, lost) { pair(place, with: origin) }
      }
      place += run.count + 1
    }
  }
}
