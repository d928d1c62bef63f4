import Keepsake
import KeepsakeTesting
import Testing

/// A relationship that has been read goes on showing what a fresh fetch would.
@Suite struct CurrentMembersTests {
  struct Album: Entity {
    var tracks = ToMany<Track>()
    var highlights = ToMany<Track>()

    static var rules: [Rule<Self>] {
      [
        .relationship(\.tracks, inverse: \.album, ordered: true),
        .relationship(\.highlights, ordered: true),
      ]
    }
  }

  struct Track: Entity {
    var number = 0
    var album: ObjectID<Album>?
  }

  enum Kind: String, CaseIterable {
    case oneToMany = "tracks"
    case manyToMany = "highlights"

    func members(of album: Managed<Album>) throws -> RelatedObjects<Track> {
      try self == .oneToMany ? album.tracks : album.highlights
    }

    func numbers(in album: Managed<Album>) throws -> [Int] { try members(of: album).map(\.number) }

    /// Moves the last member to the front.
    func rotate(_ id: ObjectID<Album>, in graph: ObjectGraph) throws {
      let members = try members(of: graph.existingObject(with: id))
      try members.move(members[members.count - 1], to: 0)
    }

    /// Inserts an album with the members 0, 1 and 2.
    func insertAlbum(in graph: ObjectGraph) throws -> Managed<Album> {
      let album = graph.insert(Album())
      try members(of: album).add(contentsOf: (0..<3).map { graph.insert(Track(number: $0)) })
      return album
    }
  }

  private func open(_ store: TestStore, _ kind: Kind, spy: StackSpy? = nil) async throws -> (
    PersistentContainer, ObjectID<Album>
  ) {
    let container = try await PersistentContainer.forTesting(
      Album.self, Track.self, store: store, spy: spy)
    return (container, try await container.transaction { try kind.insertAlbum(in: $0).objectID })
  }

  @Test(arguments: TestStore.all, Kind.allCases)
  func eachMoveIsShownAtOnce(store: TestStore, kind: Kind) async throws {
    let (container, id) = try await open(store, kind)
    let shuffle: @Sendable (ObjectGraph) throws -> Void = { graph in
      for album in try [graph.existingObject(with: id), kind.insertAlbum(in: graph)] {
        let members = try kind.members(of: album)
        for order in [[2, 0, 1], [1, 2, 0]] {
          try members.move(members[2], to: 0)
          #expect(members.map(\.number) == order)
          #expect(try kind.numbers(in: album) == order)
        }
        try kind.members(of: album).insert(members[0], at: 1)
        #expect(try kind.numbers(in: album) == [2, 1, 0])
        let dynamic = try #require(try graph.object(with: AnyObjectID(album.objectID)))
        try dynamic.add(dynamic.members(kind.rawValue)[0], to: kind.rawValue, at: 2)
        #expect(try kind.numbers(in: album) == [1, 0, 2])
        try members.replace(with: kind.members(of: album).sorted { $0.number < $1.number })
        #expect(members.map(\.number) == [0, 1, 2])
      }
    }
    try await container.newBackgroundContext().perform(shuffle)
    try await container.mainContext.newChildContext().perform(shuffle)
    try await container.transaction(shuffle)
    try await MainActor.run { try shuffle(container.mainGraph) }
  }

  @Test(arguments: TestStore.all, Kind.allCases)
  func aCollectionThatIsHeldStaysAsItIs(store: TestStore, kind: Kind) async throws {
    let (container, id) = try await open(store, kind)
    try await container.newBackgroundContext().perform { graph in
      let album = try graph.existingObject(with: id)
      let held = try kind.members(of: album)
      for place in held.indices { try graph.delete(held[place]) }
      #expect(held.map(\.number) == [0, 1, 2])
      #expect(try kind.numbers(in: album) == [])
    }
  }

  @MainActor @Test(arguments: TestStore.all, Kind.allCases)
  func undoRedoAndRollbackAreShown(store: TestStore, kind: Kind) async throws {
    let (container, id) = try await open(store, kind)
    let context = container.mainContext
    context.isUndoEnabled = true
    let album = try container.mainGraph.existingObject(with: id)
    try kind.rotate(id, in: container.mainGraph)
    for isSaved in [false, true] {
      if isSaved { try await context.save() }
      #expect(try kind.numbers(in: album) == [2, 0, 1])
      try await context.undo()
      #expect(try kind.numbers(in: album) == [0, 1, 2])
      try await context.redo()
    }
    try kind.rotate(id, in: container.mainGraph)
    #expect(try kind.numbers(in: album) == [1, 2, 0])
    await context.rollback()
    #expect(try kind.numbers(in: album) == [2, 0, 1])
  }

  @MainActor @Test(arguments: TestStore.all, Kind.allCases)
  func othersMovesAreShown(store: TestStore, kind: Kind) async throws {
    let (container, id) = try await open(store, kind)
    let album = try container.mainGraph.existingObject(with: id)
    #expect(try kind.numbers(in: album) == [0, 1, 2])
    try await container.transaction { try kind.rotate(id, in: $0) }
    try await container.waitForDelivery()
    #expect(try kind.numbers(in: album) == [2, 0, 1])
    let child = container.mainContext.newChildContext()
    try await child.performAndSave { try kind.rotate(id, in: $0) }
    #expect(try kind.numbers(in: album) == [1, 2, 0])
    try await child.performAndSave(toStore: true) { try kind.rotate(id, in: $0) }
    #expect(try kind.numbers(in: album) == [0, 1, 2])
  }

  @MainActor @Test(arguments: TestStore.all, Kind.allCases)
  func aMoveThatFailsIsNoLongerShown(store: TestStore, kind: Kind) async throws {
    let spy = StackSpy()
    let (container, id) = try await open(store, kind, spy: spy)
    let album = try container.mainGraph.existingObject(with: id)
    await #expect(throws: Office.Abort.self) {
      try await container.mainContext.perform { graph in
        try kind.rotate(id, in: graph)
        _ = try kind.numbers(in: graph.existingObject(with: id))
        throw Office.Abort()
      }
    }
    #expect(try kind.numbers(in: album) == [0, 1, 2])
    let save = try await HeldSave(in: container.mainContext, by: spy) {
      try kind.rotate(id, in: $0)
    }
    #expect(try kind.numbers(in: album) == [2, 0, 1])
    spy.failNext(.commit)
    await #expect(throws: InjectedFault.self) { try await save.finish() }
    #expect(try kind.numbers(in: album) == [0, 1, 2])
  }
}
