import Keepsake
import KeepsakeTesting
import Testing

@Suite struct WholeValueTests {
  struct Size: EmbeddedValue, Codable, Equatable {
    var width = 0
    var tags: [String] = []
    var isFixed: Bool?
  }

  struct Picture: Entity, Equatable {
    var name = ""
    var size = Size()
    var print: Size?

    static var rules: [Rule<Self>] { [.keptInHistory(\.size, \.print)] }
  }

  static let wide = Size(width: 9, tags: ["x"], isFixed: true)
  static let pictures = [
    Picture(name: "a", size: wide, print: wide), Picture(name: "b", size: wide, print: Size()),
    Picture(name: "c"),
  ]

  @Test(arguments: TestStore.all)
  func twoValuesAreEqualIfTheirPartsAre(store: TestStore) async throws {
    try await store.inEveryState(Picture.self) {
      for picture in Self.pictures { $0.insert(picture) }
    } check: { context, _ throws in
      func names(_ query: Query<Picture>) async throws -> String {
        try await context.fetch(query).map(\.name).joined()
      }
      #expect(try await names(Picture.filter { $0.size == $0.print }) == "a")
      #expect(try await names(Picture.filter { $0.size != $0.print }) == "bc")
      #expect(try await names(Picture.filter { Self.wide == $0.size }) == "ab")
      #expect(try await names(Picture.filter { nil != $0.print }) == "ab")
      await #expect(throws: QueryError.self) {
        try await names(Picture.filter { $0.size.isIn([Self.wide]) })
      }
    }
  }

  @Test(arguments: TestStore.all)
  func anUpdateCopiesEveryPart(store: TestStore) async throws {
    let context = try await PersistentContainer.forTesting(Picture.self, store: store).mainContext
    _ = try await context.insert(contentsOf: Self.pictures)
    try await context.save()
    await #expect(throws: QueryError.self) {
      try await context.update(Picture.all, .set(\.size) { $0.print })
    }
    _ = try await context.update(Picture.all, .set(\.print) { $0.size })
    #expect(try await context.fetch(Picture.all).map(\.print) == Self.pictures.map(\.size))
  }

  @Test(arguments: TestStore.all)
  func historyGivesBackAValueThatItKeeps(store: TestStore) async throws {
    let container = try await PersistentContainer.open(
      model: ObjectModel(Picture.self), store: store.makeDescription().keepingHistory())
    let ids = try await container.transaction { graph in
      Self.pictures.map { graph.insert($0).objectID }
    }
    try await container.transaction { _ = try $0.delete(Picture.all) }
    let entry = try #require(try await container.history().last)
    for (id, picture) in zip(ids, Self.pictures) {
      #expect(entry.keptValue(\.size, of: id) == picture.size)
      #expect(entry.keptValue(\.print, of: id) == .some(picture.print))
      #expect(entry.keptValue(\.size.width, of: id) == picture.size.width)
    }
  }
}
