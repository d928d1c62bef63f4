extension Array {
  /// The first index that passes `test`, given that all that fail come before all that pass.
  func partitioningIndex(upTo end: Int? = nil, where test: (Element) throws -> Bool) rethrows -> Int
  {
    var low = 0
    var high = end ?? count
    while low < high {
      let middle = (low + high) / 2
      if try test(self[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}
