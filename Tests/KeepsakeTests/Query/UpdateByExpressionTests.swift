import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct UpdateByExpressionTests {
  struct Song: Entity {
    var plays = 0
    var skips = 0
    var rating: Int?

    static var rules: [Rule<Self>] { [.index(\.plays)] }
  }

  private func open(_ store: TestStore) async throws -> PersistentContainer {
    let container = try await PersistentContainer.forTesting(Song.self, store: store)
    try await container.transaction { graph in
      graph.insert(Song(plays: 1, skips: 5, rating: 3))
      graph.insert(Song(plays: 2, skips: 0))
      graph.insert(Song(plays: .max, skips: 7, rating: 4))
    }
    return container
  }

  @Test(arguments: TestStore.all)
  func eachChosenObjectIsUpdatedOnce(store: TestStore) async throws {
    let container = try await open(store)
    let query = Song.filter { $0.plays < 10 }.sorted(by: \.plays)
    #expect(try await container.update(query, .set(\.plays) { $0.plays + 1 }) == 2)
    #expect(try await container.mainContext.fetch(Song.all.select(\.plays)) == [2, 3, .max])
  }

  @Test(arguments: TestStore.all)
  func valuesComeFromTheObjectAsItWas(store: TestStore) async throws {
    let context = try await open(store).newBackgroundContext()
    try await context.update(
      Song.all, .set(\.plays) { $0.skips }, .set(\.skips) { $0.plays },
      .set(\.rating) { $0.rating * 2 })
    #expect(try await context.fetch(Song.all.select(\.plays)) == [5, 0, 7])
    #expect(try await context.fetch(Song.all.select(\.skips)) == [1, 2, .max])
    #expect(try await context.fetch(Song.all.select(\.rating)) == [6, nil, 8])
  }

  @Test(arguments: TestStore.all)
  func aFailureChangesNothing(store: TestStore) async throws {
    let container = try await open(store)
    let context = container.newBackgroundContext()
    let failing: [(String, Assignment<Song>)] = [
      ("plays", .set(\.plays) { $0.plays + 1 }), ("skips", .set(\.plays) { 10 / $0.skips }),
      ("plays", .set(\.plays) { $0.rating }),
    ]
    for (property, assignment) in failing {
      let error = await #expect(throws: QueryError.self) {
        try await container.update(Song.all, .set(\.skips, to: 9), assignment)
      }
      #expect(error?.property == property)
      // The operation goes on, so its end cannot be what undoes the update.
      try await context.perform { graph throws in
        _ = #expect(throws: QueryError.self) {
          try graph.update(Song.all, .set(\.skips, to: 9), assignment)
        }
      }
      #expect(try await context.fetch(Song.all.select(\.plays)) == [1, 2, .max])
      #expect(try await context.fetch(Song.all.select(\.skips)) == [5, 0, 7])
    }
  }

  @Test(arguments: TestStore.all)
  func genericCodeCanSetAnOptional(store: TestStore) async throws {
    func setting<Value>(_ key: WritableKeyPath<Song, Value>, to value: Value) -> Assignment<Song> {
      .set(key, to: value)
    }
    let container = try await open(store)
    try await container.update(Song.all, setting(\.rating, to: 5))
    try await container.update(Song.all.limit(1), setting(\.rating, to: nil))
    #expect(try await container.mainContext.fetch(Song.all.select(\.rating)) == [nil, 5, 5])
  }
}
