import Keepsake

extension StoreCheck {
  static let suspension: [StoreCheck] = [
    .bare("resuming brings back the rows and the reserved IDs") { bare in
      let ids = bare.store.reservedIDs
      try bare.commit(bare.insertions(1))
      for number: Int64 in 1...2 {
        let before = try bare.read { try $0.version() }
        bare.store.suspend()
        try bare.store.resume()
        try verify("the reserved IDs", bare.store.reservedIDs, is: ids)
        try bare.expectCommitted([number], "the rows after resuming")
        try bare.commit(bare.change(0, from: number, to: number + 1))
        let after = try bare.read { try $0.version() }
        try verify("whether the version has risen", after > before, is: true)
      }
    },
    .blocking("closing while suspended loses nothing", needsPersistence: true) { description in
      let id = try BareStore.open(description) { bare in
        try bare.commit(bare.insertions(1))
        bare.store.suspend()
        return bare.id(0)
      }
      let row = try BareStore.open(description) { bare in
        try bare.read { try $0.row(id, in: bare.table) }
      }
      try verify("the row", row, is: StoreAPI.Row(id: id, values: [.integer(1)]))
    },
    .blocking("a commit made during a suspension is never lost", needsPersistence: true) {
      description in
      let expected = try BareStore.open(description) { try $0.interruptSuspension(description) }
      let found = try BareStore.open(description) { try $0.read($0.numbers) }
      try verify("the rows after reopening", found, is: expected)
    },
  ]
}

extension BareStore {
  fileprivate func numbers(in source: any StoreAPI.RowSource) throws -> [Int64] {
    var numbers: [Int64] = []
    try source.fetch(StoreAPI.FetchRequest(table)) { row in
      if case .integer(let number) = row.values[0] { numbers.append(number) }
      return true
    }
    return numbers.sorted()
  }

  /// Has a second stack commit while this one is suspended, and returns the numbers then committed.
  fileprivate func interruptSuspension(_ description: StoreDescription) throws -> [Int64] {
    try commit(insertions(1))
    let before = try read { try $0.version() }
    store.suspend()
    let otherIDs: Range<Int64>
    do {
      otherIDs = try BareStore.open(description) { other in
        try other.commit(other.insertions(2))
        return other.store.reservedIDs
      }
    } catch let error as StoreError where error.reason == .inUse {
      // A store may keep others out by some means other than a lock.
      return [1]
    }
    do {
      try store.resume()
    } catch is StoreError {
      return [1, 2]
    }
    try verify("the rows after resuming", read(numbers), is: [1, 2])
    try verify("whether the version has risen", read { try $0.version() } > before, is: true)
    try verify("whether the IDs overlap", store.reservedIDs.overlaps(otherIDs), is: false)
    try commit(change(1, to: 3))
    return [1, 2, 3]
  }
}
