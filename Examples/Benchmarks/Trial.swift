import Foundation
import Keepsake
import KeepsakeTesting

/// One side's turn: a folder of its own, a stopwatch, and the things to close afterwards.
final class Trial {
  private let folder: TemporaryFolder
  private var closers: [() async -> Void] = []
  var cost = Cost()

  init() throws {
    folder = try TemporaryFolder()
  }

  func url(_ name: String) -> URL { folder.url.appendingPathComponent(name) }

  /// Times work from a quiet start. Whatever it makes and does not return is freed on its account.
  @discardableResult
  func measure<Value>(_ work: () async throws -> Value) async throws -> Value {
    try await Stopwatch.waitForQuiet()
    let stopwatch = Stopwatch()
    let value = try await work()
    cost += try await stopwatch.readingWithDeferredWork()
    return value
  }

  /// Repeats a read until it has taken long enough to time, and counts the mean cost of one call.
  func measureRepeating<Value>(_ read: () async throws -> Value) async throws -> Value {
    // A read leaves no sync of the disk to wait for.
    let spell = Duration.milliseconds(5)
    try await Stopwatch.waitForQuiet(spell: spell)
    let end = ContinuousClock.now + .milliseconds(20)
    let stopwatch = Stopwatch()
    var value = try await read()
    var calls = 1
    while ContinuousClock.now < end {
      value = try await read()
      calls += 1
    }
    cost += try await stopwatch.readingWithDeferredWork(spell: spell) / calls
    return value
  }

  /// Times work while something else runs on purpose, so that only its wall time means anything.
  func measureAmidOtherWork(_ work: () async throws -> Void) async rethrows {
    let stopwatch = Stopwatch()
    try await work()
    cost += stopwatch.reading
  }

  /// A newly opened baseline database that holds `items`.
  func baseline(with items: [Item] = [], parents: [Item] = []) async throws -> Baseline {
    let seeder = try Baseline(path: url("baseline").path)
    try await seeder.createTables(["item", "parent"])
    try await seeder.insert(items)
    try await seeder.insert(parents, into: "parent")
    await seeder.close()
    return try baseline(at: url("baseline"))
  }

  /// Opens a baseline database until the end of the trial.
  func baseline(at url: URL) throws -> Baseline {
    let baseline = try Baseline(path: url.path)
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
