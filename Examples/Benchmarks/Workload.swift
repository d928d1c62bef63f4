import Foundation
import Keepsake
import KeepsakeTesting

/// A job done twice, by a reference and by Keepsake, whose times are compared within one run.
struct Workload: Sendable {
  /// Sets up, times its work with the trial's `measure`, and returns a checksum of the outcome.
  typealias Side = @Sendable (Trial) async throws -> Int

  let name: String
  var required: Double?
  var goal: Double?
  let reference: Side
  let keepsake: Side

  struct Result: Encodable {
    let name: String
    let referenceMilliseconds: Double
    let keepsakeMilliseconds: Double
    /// The median of each round's ratio, so that a slow spell of the machine cancels out.
    let ratio: Double
    let required: Double?
    let goal: Double?
  }

  struct Mismatch: Error, CustomStringConvertible {
    let description: String
  }

  /// Runs the sides in turn, swapping who goes first. An extra first round may warm up.
  func run(rounds: Int, warmsUp: Bool) async throws -> Result {
    var times: [[Double]] = []
    for round in (warmsUp ? 0 : 1)...rounds {
      var outcomes = Array(repeating: (milliseconds: 0.0, checksum: 0), count: 2)
      for side in round.isMultiple(of: 2) ? [0, 1] : [1, 0] {
        let trial = try Trial()
        let checksum = try await [reference, keepsake][side](trial)
        await trial.finish()
        outcomes[side] = (trial.elapsed / .milliseconds(1), checksum)
      }
      guard outcomes[0].checksum == outcomes[1].checksum else {
        throw Mismatch(
          description: "\(name): the two sides did different work, \(outcomes.map(\.checksum))")
      }
      if round > 0 { times.append(outcomes.map(\.milliseconds)) }
    }
    func median(_ value: ([Double]) -> Double) -> Double {
      times.map(value).sorted()[times.count / 2]
    }
    return Result(
      name: name, referenceMilliseconds: median { $0[0] }, keepsakeMilliseconds: median { $0[1] },
      ratio: median { $0[1] / $0[0] }, required: required, goal: goal)
  }
}

/// One side's turn: a folder of its own, a stopwatch, and the things to close afterwards.
final class Trial {
  private let folder: TemporaryFolder
  private var closers: [() async -> Void] = []
  var elapsed = Duration.zero

  init() throws {
    folder = try TemporaryFolder()
  }

  func url(_ name: String) -> URL { folder.url.appendingPathComponent(name) }

  @discardableResult
  func measure<Value>(_ work: () async throws -> Value) async rethrows -> Value {
    let start = ContinuousClock.now
    defer { elapsed += start.duration(to: .now) }
    return try await work()
  }

  /// A newly opened baseline database that holds `items`.
  func baseline(with items: [Item] = [], parents: [Item] = []) async throws -> Baseline {
    let seeder = try Baseline(path: url("baseline").path)
    try await seeder.createTables(["item", "parent"])
    try await seeder.insert(items)
    try await seeder.insert(parents, into: "parent")
    await seeder.close()
    let baseline = try Baseline(path: url("baseline").path)
    closers.append { await baseline.close() }
    return baseline
  }

  /// A newly opened stack that holds `items`.
  func container(with items: [Item] = [], store: StoreDescription? = nil) async throws
    -> PersistentContainer
  {
    try await container(ObjectModel(Item.self), store: store) { graph in
      for item in items { graph.insert(item) }
    }
  }

  func container(
    _ model: ObjectModel, store: StoreDescription? = nil,
    seed: (@Sendable (ObjectGraph) throws -> Void)? = nil
  ) async throws -> PersistentContainer {
    var container = try await PersistentContainer.open(
      model: model, store: store ?? .sqlite(url("keepsake")))
    if let seed {
      try await container.transaction(seed)
      if container.coordinator.storeDescription.url != nil {
        container = try await container.reopened()
      }
    }
    closers.append(container.close)
    return container
  }

  func finish() async {
    for close in closers { await close() }
  }
}
