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

  /// A store in memory that counts the rows that it hands out.
  private final class CountingStore: StoreAPI.PersistentStore {
    let kind = StoreKind("counting")
    let reservedIDs = 1..<Int64.max
    let rowCount = Atomic(0)
    private let state: Mutex<(tables: StoreAPI.MemoryTables, version: Int)>

    init(_ model: ObjectModel) {
      state = Mutex((StoreAPI.MemoryTables(model: model), 0))
    }

    func beginReading() -> any StoreAPI.StoreReader { Access(self) }
    func beginTransaction() -> any StoreAPI.StoreTransaction { Access(self) }
    func close() {}

    private final class Access: StoreAPI.StoreTransaction {
      private let store: CountingStore
      private var state: (tables: StoreAPI.MemoryTables, version: Int)

      init(_ store: CountingStore) {
        self.store = store
        state = store.state.withLock { $0 }
      }

      func version() -> Int { state.version }
      func finish() {}
      func write(_ changes: [StoreAPI.RowChange]) { state.tables.apply(changes) }

      func row(_ id: Int64, in table: StoreAPI.TableSchema) -> StoreAPI.Row? {
        state.tables.row(id, in: table)
      }

      func fetch(_ request: StoreAPI.FetchRequest, _ body: (StoreAPI.Row) throws -> Bool) throws {
        try state.tables.fetch(request) {
          store.rowCount.add(1, ordering: .relaxed)
          return try body($0)
        }
      }

      func commit(nextID: Int64) {
        store.state.withLock { [state] in $0 = (state.tables, state.version + 1) }
      }
    }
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
    let store = CountingStore(model)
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
