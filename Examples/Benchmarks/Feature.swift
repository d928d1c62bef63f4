import Keepsake

/// A use of one feature on a library of some size. It returns how many objects it dealt with, so
/// that the count can be checked.
struct Feature: Sendable {
  typealias Work = @Sendable (PersistentContainer, _ count: Int, Trial) async throws -> Int

  let name: String
  var startsEmpty = false
  let work: Work

  /// The feature at `count` objects, against ten times what it takes at a tenth of that. A ratio near 1
  /// is linear growth, and one near 10 quadratic.
  func workload(_ count: Int, store: String, judge: Workload.Judge = .cpu) -> Workload {
    func side(_ size: Int) -> Workload.Side {
      { trial in
        let container = try await trial.library(of: startsEmpty ? 0 : size, in: store)
        let done = try await work(container, size, trial)
        trial.cost *= count / size
        guard done == size else {
          throw Workload.Mismatch(description: "\(name): \(done) of \(size)")
        }
        return 0
      }
    }
    return Workload(name: name, judge: judge, reference: side(count / 10), keepsake: side(count))
  }

  /// A feature that is one `performAndSave` in a background context.
  static func saving(
    _ name: String, startsEmpty: Bool = false,
    _ body: @escaping @Sendable (ObjectGraph, Int) throws -> Int
  ) -> Feature {
    Feature(name: name, startsEmpty: startsEmpty) { container, count, trial in
      try await trial.measure {
        try await container.newBackgroundContext().performAndSave { try body($0, count) }
      }
    }
  }

  /// A feature all of whose work is timed.
  static func whole(
    _ name: String, _ body: @escaping @Sendable (PersistentContainer, Int) async throws -> Int
  ) -> Feature {
    Feature(name: name) { container, count, trial in
      try await trial.measure { try await body(container, count) }
    }
  }
}
