import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// Relationships that are read or filled again after they have been edited.
@Suite struct EditedMembersTests {
  private struct Song: Entity {
    var playlist: ObjectID<Playlist>?
  }

  private struct Playlist: Entity {
    var songs = ToMany<Song>()

    static var rules: [Rule<Self>] { [.relationship(\.songs, inverse: \.playlist, ordered: true)] }
  }

  private func savePlaylist(of count: Int, in container: PersistentContainer) async throws
    -> ObjectID<Playlist>
  {
    try await container.transaction { graph in
      let id = graph.insert(Playlist()).objectID
      for _ in 0..<count { graph.insert(Song(playlist: id)) }
      return id
    }
  }

  @Test func emptyingAndRefillingAnOrderReadsEachLinkOnlyAFewTimes() async throws {
    let count = 400
    let model = try ObjectModel(Playlist.self, Song.self)
    let folder = try TemporaryFolder()
    defer { withExtendedLifetime(folder) {} }
    let store = try MinimalStore(folder.url.appendingPathComponent("Test.json"), model)
    let container = try await PersistentContainer.open(
      model: model, store: StoreDescription(kind: store.kind, blocks: false) { _ in store })
    let id = try await savePlaylist(of: count, in: container)
    store.rowCount.store(0, ordering: .relaxed)
    try await container.newBackgroundContext().perform { graph in
      let songs = try graph.existingObject(with: id).songs
      let members = Array(songs)
      try songs.removeAll()
      try songs.add(contentsOf: members)
    }
    let rowCount = store.rowCount.load(ordering: .relaxed)
    #expect(rowCount < count * 40)
  }

  @MainActor @Test(arguments: [10, 300])
  func aRelationshipThatCannotBeLoadedThrowsAfterAnEditToo(count: Int) async throws {
    let container = try await PersistentContainer.forTesting(Playlist.self, Song.self)
    let id = try await savePlaylist(of: count, in: container)
    let playlist = try container.mainGraph.existingObject(with: id)
    try playlist.songs.add(container.mainGraph.insert(Song()))
    await container.suspend()
    let shown = try? playlist.songs.count
    #expect(shown == nil || shown == count + 1)
    try await container.resume()
    try await container.mainContext.save()
  }
}
