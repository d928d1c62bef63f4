/// Groups in memory, to which rows are added one at a time.
struct GroupTable {
  private let request: GroupRequest
  private(set) var groups: [Group]
  private var places: [ArraySlice<StoredValue>: Int] = [:]

  /// The searches made among groups that were given at the start. A few are quicker than hashing all.
  private var searchCount = 0

  /// Rows of one group often come together, and comparing is quicker than hashing.
  private var latest = 0

  init(_ request: GroupRequest, _ groups: [Group] = []) {
    self.request = request
    self.groups = groups
  }

  /// Adds a row, given its ``GroupRequest/values``.
  mutating func add(_ values: [StoredValue]) {
    let place = place(for: values)
    for number in request.aggregates.indices {
      groups[place].totals[number].add(values[request.keys.count + number])
    }
  }

  /// Takes out a row that was counted, and returns false if some total cannot do that.
  mutating func remove(_ values: [StoredValue]) -> Bool {
    let place = place(for: values)
    return request.aggregates.indices.allSatisfy {
      groups[place].totals[$0].remove(values[request.keys.count + $0])
    }
  }

  private mutating func place(for values: [StoredValue]) -> Int {
    let spelled = values[..<request.keys.count]
    if latest < groups.count, groups[latest].key[...] == spelled { return latest }
    if let known = places[spelled] {
      latest = known
      return known
    }
    let key = spelled.map(\.normalized)
    latest = find(key) ?? groups.count
    places[key[...]] = latest
    if latest == groups.count {
      groups.append(Group(key: key, totals: request.aggregates.map(Total.init)))
    }
    return latest
  }

  private mutating func find(_ key: [StoredValue]) -> Int? {
    guard places.count < groups.count else { return places[key[...]] }
    searchCount += 1
    guard searchCount > 8 else { return groups.indices.first { groups[$0].key == key } }
    for (place, group) in groups.enumerated() { places[group.key[...]] = place }
    return places[key[...]]
  }
}
