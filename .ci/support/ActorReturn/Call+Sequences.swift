import Keepsake
import KeepsakeTesting

extension Call {
  static let sequenceCalls: [Call] = [
    Call("LiveQuery.Iterator.next(isolation:)") { _, scene in
      defer { scene.notePlace() }
      for try await count in scene.jarCounts {
        scene.notePlace()
        if count > 0 || !scene.waits { break }
      }
    },
    Call("LiveQuery.Iterator.nextValue(within:)") { _, scene in
      defer { scene.notePlace() }
      var counts = scene.jarCounts.makeAsyncIterator()
      if try await counts.nextValue() == 0, scene.waits { _ = try await counts.nextValue() }
    },
    Call("LiveQuery.Iterator.nextValue(within:where:)") { _, scene in
      defer { scene.notePlace() }
      var counts = scene.jarCounts.makeAsyncIterator()
      _ = try await counts.nextValue { count in
        scene.notePlace()
        return count > 0 || !scene.waits
      }
    },
    Call("LiveQuery.Iterator.availableValue()") { _, scene in
      defer { scene.notePlace() }
      var counts = scene.jarCounts.makeAsyncIterator()
      _ = try await counts.availableValue()
    },
    Call("ChangeStream.Iterator.next()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      for await _ in scene.saves { break }
    },
    Call("ChangeStream.Iterator.nextValue(within:)") { _, scene in
      defer { scene.notePlace() }
      var saves = (scene.fails ? scene.container.saves() : scene.saves).makeAsyncIterator()
      _ = try await saves.nextValue(within: scene.timeout)
    },
    Call("ChangeStream.Iterator.availableValue()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      var saves = scene.saves.makeAsyncIterator()
      _ = await saves.availableValue()
    },
    Call("SnapshotBatches.Iterator.next()") { _, scene in
      defer { scene.notePlace() }
      for try await _ in scene.context.batches(of: Shelf.all) { scene.notePlace() }
    },
  ]
}

extension Scene {
  /// Starts at zero, and rises when the wait is over.
  fileprivate var jarCounts: LiveQuery<Int> {
    container.newBackgroundContext().observe(Jar.all.count)
  }
}
