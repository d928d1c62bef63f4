/// Decides when to read a relationship for owners that it has not been followed from yet.
///
/// Code that has followed it from many objects in turn is likely to go on with those that were fetched
/// after them. Their members are then read with one query for ever more owners.
struct ReadAhead {
  struct TooManyMembers: Error {}

  /// The length of the streak from which to read ahead.
  private static let warmUp = 32

  /// The places, in the order of fetching, of the last owners that were visited with none left out.
  private var streak = 0..<0
  private var memberCount = 0

  /// False once some owners have had far more members than all before them.
  var isWorthwhile = true

  /// The most rows to read at once.
  var rowLimit: Int { 8 * memberCount + 1_024 }

  /// Notes a visit, and returns the owners to read for unless the first has been read already.
  ///
  /// - Parameter toCome: The owner and those fetched after it, indexed by their places.
  mutating func owners(visiting toCome: ArraySlice<Int64>) -> ArraySlice<Int64> {
    let place = toCome.startIndex
    if !streak.contains(place) {
      streak = (place == streak.upperBound ? streak.lowerBound : place)..<place + 1
    }
    return isWorthwhile && streak.count > Self.warmUp ? toCome.prefix(streak.count * 3) : []
  }

  mutating func noteMembers(_ count: Int) {
    memberCount += count
  }
}
