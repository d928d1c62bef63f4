import Foundation
import Keepsake
import KeepsakeTesting

extension Workload {
  private typealias Step =
    @Sendable (ObjectContext, _ turn: Int, _ ids: [ObjectID<Book>]) async throws -> Int

  /// Small jobs, whose cost must not depend on how much else there is. Each ratio should be near 1.
  static func growth(_ count: Int, store: String) -> [Workload] {
    let reads: [(String, Step)] = [
      (
        "Lookups by ID",
        { context, turn, ids in try await context.object(with: ids[turn])?.serial ?? -1 }
      ),
      (
        "Lookups by key",
        { context, turn, _ in
          try await context.first(Book.filter { $0.key == Book.key(turn) })?.serial ?? -1
        }
      ),
      (
        "Indexed queries",
        { context, turn, _ in
          try await context.fetch(Book.filter { $0.serial >= turn }.sorted(by: \.serial).limit(20))
            .sum(\.serial)
        }
      ),
      (
        "Counts by index",
        { context, turn, _ in
          try await context.count(Book.filter { $0.serial.isWithin(turn..<turn + 20) })
        }
      ),
    ]
    let edit: Step = { context, turn, ids in
      try await context.update(ids[turn]) { $0.price += 1 }.serial
    }
    let save: Step = { context, turn, ids in
      let serial = try await edit(context, turn, ids)
      try await context.save()
      return serial
    }
    func side(stored: Int = 1_000, unsaved: Int = 0, inChild: Bool = false, _ step: @escaping Step)
      -> Side
    {
      { trial in
        let parent = try await trial.library(of: stored, in: store).newBackgroundContext()
        let ids = try await parent.fetch(Book.all.limit(1_000).objectIDs)
        try await parent.perform { $0.insertBooks(stored..<stored + unsaved) }
        let context = inChild ? parent.newChildContext() : parent
        // The first query builds an index of the unsaved objects, once.
        var sum = try await step(context, 0, ids)
        try await trial.measure {
          for turn in 1...500 { sum += try await step(context, turn, ids) }
        }
        return sum
      }
    }
    let unsaved = min(count, 100_000)
    return (reads + [("One-row saves", save)]).map {
      Workload(
        name: "\($0): \(count) stored against 1000", reference: side($1),
        keepsake: side(stored: count, $1))
    }
      + (reads + [("Edits", edit)]).map {
        Workload(
          name: "\($0): \(unsaved) unsaved against none", reference: side($1),
          keepsake: side(unsaved: unsaved, $1))
      }
      + (reads.suffix(3) + [("One-row saves", save)]).map {
        Workload(
          name: "\($0) in a child: \(unsaved) unsaved in its parent against none",
          reference: side(inChild: true, $1),
          keepsake: side(unsaved: unsaved, inChild: true, $1))
      }
      + [duringWrite(count, store: store, reads[2].1), mainActor(store: store, isLockedOut: false)]
      + (store == "sqlite" ? [mainActor(store: store, isLockedOut: true)] : [])
  }

  /// Jobs on the main actor while its own context writes and syncs 50 MB, or waits for another stack to
  /// let go of the lock. If the save held the main actor, they would take as long as it does.
  private static func mainActor(store: String, isLockedOut: Bool) -> Workload {
    func side(saves: Bool) -> Side {
      { trial in
        let container = try await trial.library(of: 1_000, in: store)
        let ids = try await container.mainContext.fetch(Book.all.objectIDs)
        let (steps, step) = AsyncStream<Void>.makeStream()
        var progress = steps.makeAsyncIterator()
        let release = DispatchSemaphore(value: 0)
        let rival = Task {
          guard isLockedOut else { return }
          try await container.openAnother().closing { other in
            try await other.transaction { _ in
              step.yield()
              release.wait()
            }
          }
        }
        if isLockedOut { await progress.next() }
        let cover = Data(count: isLockedOut ? 1 : 50 << 20)
        let save = Task { @MainActor in
          container.mainGraph.insert(Book(cover: cover))
          step.yield()
          if saves { try await container.mainContext.save() }
        }
        await progress.next()
        var sum = 0
        try await trial.measureAmidOtherWork {
          for id in ids.prefix(500) {
            sum += try await MainActor.run {
              try container.mainGraph.existingObject(with: id).serial
            }
          }
        }
        release.signal()
        _ = try await (rival.value, save.value)
        return sum
      }
    }
    return Workload(
      name:
        "Main actor: while its save \(isLockedOut ? "waits for a lock" : "writes and syncs") against none",
      judge: .wall, reference: side(saves: false), keepsake: side(saves: true))
  }

  private static func duringWrite(_ count: Int, store: String, _ step: @escaping Step) -> Workload {
    func side(writes: Bool) -> Side {
      { trial in
        let container = try await trial.library(of: 1_000, in: store)
        let context = container.newBackgroundContext()
        let (started, start) = AsyncStream<Void>.makeStream()
        let writer = Task {
          try await container.transaction { graph in
            start.finish()
            if writes { graph.insertBooks(1_000..<1_000 + min(count, 100_000)) }
          }
        }
        for await _ in started {}
        var sum = 0
        try await trial.measureAmidOtherWork {
          for turn in 1...500 { sum += try await step(context, turn, []) }
        }
        try await writer.value
        return sum
      }
    }
    return Workload(
      name: "Indexed queries: during a long write against none", judge: .wall,
      reference: side(writes: false),
      keepsake: side(writes: true))
  }
}
