import Foundation

/// What some work took.
struct Cost: Sendable {
  /// The time until the work returned.
  var wall = Duration.zero
  /// The processor time of all threads, including what the work left to be done after it returned.
  var cpu = Duration.zero

  static func += (total: inout Cost, part: Cost) {
    total.wall += part.wall
    total.cpu += part.cpu
  }

  static func *= (cost: inout Cost, factor: Int) {
    cost.wall *= factor
    cost.cpu *= factor
  }

  static func / (cost: Cost, divisor: Int) -> Cost {
    Cost(wall: cost.wall / divisor, cpu: cost.cpu / divisor)
  }
}

/// Reads the wall clock and the process's processor clock together.
struct Stopwatch {
  /// Longer than any delay before deferred work starts, and than a usual sync of the disk.
  static let quietSpell = Duration.milliseconds(50)
  /// Waking from the spell itself takes a small part of this.
  private static let idleCost = Duration.microseconds(500)

  private let cpuAtStart = Self.processorTime
  private let start = ContinuousClock.now

  /// The cost so far.
  var reading: Cost {
    Cost(wall: start.duration(to: .now), cpu: Self.processorTime - cpuAtStart)
  }

  /// The wall time so far, and the processor time up to when every thread has gone quiet.
  func readingWithDeferredWork(spell: Duration = quietSpell) async throws -> Cost {
    let wall = start.duration(to: .now)
    return Cost(wall: wall, cpu: try await Self.waitForQuiet(spell: spell) - cpuAtStart)
  }

  /// Waits for a spell in which no thread works, and returns the processor time at its start.
  @discardableResult
  static func waitForQuiet(spell: Duration = quietSpell) async throws -> Duration {
    while true {
      let before = processorTime
      try await Task.sleep(for: spell)
      if processorTime - before < idleCost { return before }
    }
  }

  private static var processorTime: Duration {
    var time = timespec()
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
    return .seconds(time.tv_sec) + .nanoseconds(time.tv_nsec)
  }
}
