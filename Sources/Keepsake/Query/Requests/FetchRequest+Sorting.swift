extension [SortKey] {
  /// Whether one row comes before another, given their IDs and how they compare on each key.
  @inline(always)
  func precedes(_ a: Int64, _ b: Int64, compare: (_ key: Int) -> Int) -> Bool {
    for key in indices {
      let result = compare(key)
      if result != 0 { return self[key].isDescending ? result > 0 : result < 0 }
    }
    return !isEmpty && self[count - 1].isDescending ? a > b : a < b
  }
}

extension FetchRequest {
  /// Returns the places of some rows, in the request's order.
  ///
  /// - Parameter keys: The values of the first row's sort keys, then those of the second, and so on.
  func sortedPlaces(of ids: [Int64], keys: [StoredValue]) -> [Int] {
    let width = order.count
    func first(_ place: Int) -> StoredValue {
      width == 0 ? .integer(ids[place]) : keys[place * width]
    }
    let skipped = Self.commonPrefixLength(ids.indices.lazy.map(first))
    let flip: UInt128 = order.first?.isDescending == true ? .max : 0
    // Most comparisons are settled by two words that lie in the array that is being sorted.
    var entries = ids.indices.map { place in
      let summary = first(place).orderSummary(skipping: skipped) ^ flip
      return (high: UInt64(summary >> 64), low: UInt64(truncatingIfNeeded: summary), place: place)
    }
    entries.sort { a, b in
      if a.high != b.high { return a.high < b.high }
      if a.low != b.low { return a.low < b.low }
      return order.precedes(ids[a.place], ids[b.place]) {
        keys[a.place * width + $0].compare(keys[b.place * width + $0])
      }
    }
    return entries.map { $0.place }
  }

  /// The number of bytes that all the texts among some values start with.
  private static func commonPrefixLength(_ values: some Sequence<StoredValue>) -> Int {
    var common: [UInt8]?
    for case .text(var text) in values where common?.isEmpty != true {
      text.withUTF8 { bytes in
        guard let known = common else {
          common = Array(bytes.prefix(256))
          return
        }
        let length = known.indices.first { $0 == bytes.count || known[$0] != bytes[$0] }
        if let length { common = Array(known[..<length]) }
      }
    }
    return common?.count ?? 0
  }
}

extension SortKey {
  private static let greatest = StoredValue.unstorable(UnstorableValue((), because: "it is nil"))

  /// What is compared for a row whose ``comparedOperand`` has this value.
  func comparedValue(_ value: StoredValue) -> StoredValue {
    if isNullGreatest && value.isNull { return Self.greatest }
    // The result of a calculation is normalized already.
    return isNatural ? value : value.normalized
  }
}
