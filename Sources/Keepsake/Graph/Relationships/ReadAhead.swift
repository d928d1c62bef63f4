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
  /// The place after the last owner that has been read ahead in this streak.
  private var readEnd = 0
  private var memberCount = 0

  /// False once some owners have had far more members than all before them.
  var isWorthwhile = true

  /// The most rows to read at once.
  var rowLimit: Int { 8 * memberCount + 1_024 }

  /// Notes a visit, and returns the owners to read for unless the first has been read already.
  ///
  /// No owner is offered twice in a streak, or each edit in a loop would have the rest read again.
  ///
  /// - Parameter toCome: The owner and those fetched after it, indexed by their places.
  mutating func owners(visiting toCome: ArraySlice<Int64>) -> ArraySlice<Int64> {
    let place = toCome.startIndex
    if place == streak.upperBound {
      streak = streak.lowerBound..<place + 1
    } else if !streak.contains(place) {
      streak = place..<place + 1
      readEnd = 0
    }
    guard isWorthwhile, streak.count > Self.warmUp, place >= readEnd else { return [] }
    return toCome.prefix(streak.count * 3)
  }

  mutating func noteMembers(_ count: Int) {
    memberCount += count
  }

  /// - Parameter owners: What `owners(visiting:)` returned.
  mutating func noteRead(_ owners: ArraySlice<Int64>) {
    readEnd = owners.endIndex
  }
}
