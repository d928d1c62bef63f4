/// A job done twice, by a reference and by Keepsake, whose times are compared within one run.
struct Workload: Sendable {
  /// Sets up, times its work with the trial's `measure`, and returns a checksum of the outcome.
  typealias Side = @Sendable (Trial) async throws -> Int

  /// The time that a workload's targets apply to.
  enum Judge: String, Encodable {
    case cpu = "CPU"
    /// For work that mostly waits, as for the disk.
    case wall
  }

  let name: String
  var required: Double?
  var goal: Double?
  var judge = Judge.cpu
  let reference: Side
  let keepsake: Side

  /// The two sides by one clock.
  struct Comparison: Encodable {
    let referenceMilliseconds: Double
    let keepsakeMilliseconds: Double
    /// The median of each round's ratio, so that a slow spell of the machine cancels out.
    let ratio: Double

    fileprivate init(_ rounds: [Round], by clock: (Cost) -> Duration) {
      func median(_ value: (Round) -> Double) -> Double {
        rounds.map(value).sorted()[rounds.count / 2]
      }
      referenceMilliseconds = median { clock($0.reference) / .milliseconds(1) }
      keepsakeMilliseconds = median { clock($0.keepsake) / .milliseconds(1) }
      ratio = median { clock($0.keepsake) / clock($0.reference) }
    }
  }

  struct Result: Encodable {
    let name: String
    let wall: Comparison
    let cpu: Comparison
    let judge: Judge
    let required: Double?
    let goal: Double?
  }

  struct Mismatch: Error, CustomStringConvertible {
    let description: String
  }

  fileprivate typealias Round = (reference: Cost, keepsake: Cost)

  /// Runs the sides in turn, swapping who goes first. An extra first round may warm up.
  func run(rounds: Int, warmsUp: Bool) async throws -> Result {
    var costs: [Round] = []
    for round in (warmsUp ? 0 : 1)...rounds {
      var outcomes = Array(repeating: (cost: Cost(), checksum: 0), count: 2)
      for side in round.isMultiple(of: 2) ? [0, 1] : [1, 0] {
        let trial = try Trial()
        let checksum = try await [reference, keepsake][side](trial)
        await trial.finish()
        outcomes[side] = (trial.cost, checksum)
      }
      guard outcomes[0].checksum == outcomes[1].checksum else {
        throw Mismatch(
          description: "\(name): the two sides did different work, \(outcomes.map(\.checksum))")
      }
      if round > 0 { costs.append((outcomes[0].cost, outcomes[1].cost)) }
    }
    return Result(
      name: name, wall: Comparison(costs, by: \.wall), cpu: Comparison(costs, by: \.cpu),
      judge: judge, required: required, goal: goal)
  }
}
