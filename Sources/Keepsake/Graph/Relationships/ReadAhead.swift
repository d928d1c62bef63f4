/// Decides when to read a relationship for owners that it has not been followed from yet.
///
/// Code that has followed it from many objects in turn is likely to go on with those that were fetched
/// after them. Their members are then read with one query for many owners, and let go of once the code
/// has passed those, so that a long walk keeps using the same memory.
struct ReadAhead {
  struct TooManyMembers: Error {}

  /// Owners that were read with one query.
  struct Batch {
    let owners: [Int64]

    /// The place of the first owner, in the order of fetching.
    let start: Int

    /// The place of the first member that was made for them.
    let membersStart: Int
  }

  /// The length of the streak from which to read ahead.
  private static let warmUp = 32
  private static let mostOwners = 128

  /// The places, in the order of fetching, of the last owners that were visited with none left out.
  private var streak = 0..<0

  /// The batch that was read last in this streak.
  private var latest: Batch?

  /// The place after the last owner whose members have been let go of.
  private var passedEnd = 0

  /// Whether the code has come back to such an owner. It may do so again, so all are then kept.
  private var goesBack = false

  private var memberCount = 0

  /// False once some owners have had far more members than all before them.
  var isWorthwhile = true

  /// The most rows to read at once.
  var rowLimit: Int { 8 * memberCount + 1_024 }

  /// Notes a visit, and returns for how many owners to read unless the first has been read already.
  ///
  /// No owner is offered twice in a streak, or each edit in a loop would have the rest read again.
  mutating func ownerCount(visiting place: Int) -> Int {
    let turnsBack = !goesBack && place < passedEnd
    if turnsBack { goesBack = true }
    if place == streak.upperBound && !turnsBack {
      streak = streak.lowerBound..<place + 1
    } else if turnsBack || !streak.contains(place) {
      streak = place..<place + 1
      latest = nil
    }
    guard isWorthwhile, streak.count > Self.warmUp, place >= latest?.end ?? 0 else { return 0 }
    return min(streak.count * 3, Self.mostOwners)
  }

  /// Notes that a batch is about to be read, and returns an earlier one if that is to be let go of.
  mutating func advance(to batch: Batch) -> Batch? {
    guard let passed = exchange(&latest, with: batch), !goesBack else { return nil }
    passedEnd = passed.end
    return passed
  }

  mutating func noteMembers(_ count: Int) {
    memberCount += count
  }
}

extension ReadAhead.Batch {
  fileprivate var end: Int { start + owners.count }
}
