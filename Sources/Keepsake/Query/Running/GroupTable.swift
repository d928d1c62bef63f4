/// Groups in memory, to which rows are added one at a time.
struct GroupTable {
  private let request: GroupRequest
  private(set) var groups: [Group]
  private var places: [ArraySlice<StoredValue>: Int] = [:]

  /// Rows of one group often come together, and comparing is quicker than hashing.
  private var latest = 0

  init(_ request: GroupRequest, _ groups: [Group] = []) {
    self.request = request
    self.groups = groups
    for (place, group) in groups.enumerated() { places[group.key[...]] = place }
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
    latest = places[key[...]] ?? groups.count
    if latest == groups.count {
      places[key[...]] = latest
      groups.append(Group(key: key, totals: request.aggregates.map(Total.init)))
    }
    return latest
  }
}
