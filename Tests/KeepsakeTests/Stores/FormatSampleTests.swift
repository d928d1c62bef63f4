import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// The stores in `Tests/Samples` were written by earlier versions, and must always open.
///
/// Change neither them nor this model. For a new format, add a folder by running these tests with
/// `KEEPSAKE_NEW_SAMPLES` set to its name.
@Suite struct FormatSampleTests {
  struct Exhibit: Entity, Hashable {
    enum State: String, AttributeValue { case shown, lent }
    struct Size: Hashable, AttributeValue { var width = 2, height = 3 }

    var name = ""
    var note: String?
    var isOriginal = true
    var small = Int8.min
    var large = UInt64(Int64.max)
    var ratio: Float = 0.1
    var depth = -Double.infinity
    var price = Decimal(1_234_567) / 1_000
    var acquired = Date(timeIntervalSinceReferenceDate: 86_400.25)
    var dated = Date(timeIntervalSinceReferenceDate: -1.0 / 3)
    var image = Data([0, 255, 10])
    var key = UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
    var page = URL(string: "https://example.com/a?b=c&d")
    var state = State.lent
    var size = Size()
    var keepsake = [1, 2]
    var room: ObjectID<Room>?
    var tours = ToMany<Tour>()

    static var rules: [Rule<Self>] {
      [.unique(\.name), .index(\.acquired), .range(\.small, ...5), .keptInHistory(\.name)]
    }
  }

  struct Room: Entity {
    var exhibits = ToMany<Exhibit>()

    static var rules: [Rule<Self>] {
      [.relationship(\.exhibits, inverse: \.room, onDelete: .cascade, ordered: true)]
    }
  }

  struct Tour: Entity {
    var stops = ToMany<Exhibit>()

    static var rules: [Rule<Self>] { [.relationship(\.stops, inverse: \.tours, ordered: true)] }
  }

  static let samples = URL(fileURLWithPath: #filePath)
    .appendingPathComponent("../../../Samples").standardized
  static let newFolder = ProcessInfo.processInfo.environment["KEEPSAKE_NEW_SAMPLES"]
  static let names = ["Cafe\u{301}", "<a> & \r\n", "\0"]

  private func open(_ store: StoreDescription) async throws -> PersistentContainer {
    try await PersistentContainer.open(
      model: ObjectModel(Exhibit.self, Room.self, Tour.self), store: store)
  }

  private func furnished() async throws -> PersistentContainer {
    let container = try await open(.inMemory.keepingHistory())
    try await container.transaction(author: "curator") { graph in
      let (room, tour) = (graph.insert(Room()), graph.insert(Tour()))
      let exhibits = Self.names.map { graph.insert(Exhibit(name: $0)) }
      for place in [2, 0, 1] { try room.exhibits.add(exhibits[place]) }
      for place in [1, 0] { try tour.stops.add(exhibits[place]) }
      graph.insert(Exhibit(name: "sold"))
    }
    try await container.delete(Exhibit.filter { $0.name == "sold" })
    return container
  }

  @Test(.enabled(if: newFolder != nil, "only to add samples"), arguments: FileKind.allCases)
  func newSamplesAreWritten(kind: FileKind) async throws {
    let url = try Self.samples.appendingPathComponent("\(#require(Self.newFolder))/Museum.\(kind)")
    try await furnished().backup(to: kind.store(at: url))
    #expect(try StoreDescription.existing(at: url).kind == kind.store(at: url).kind)
  }

  @Test(arguments: ["Format1"], FileKind.allCases)
  func aStoreOfAnEarlierVersionOpensAndTakesSaves(version: String, kind: FileKind) async throws {
    let folder = try TemporaryFolder()
    try Data(contentsOf: Self.samples.appendingPathComponent("\(version)/Museum.\(kind)"))
      .write(to: folder["store"])
    let bytes = try Data(contentsOf: folder["store"])
    let expected = try await furnished().dump()
    #expect(
      try await open(kind.store(in: folder).readOnly()).closing { try await $0.dump() } == expected)
    let plan = try await PersistentContainer.migrationPlan(
      model: ObjectModel(Exhibit.self, Room.self, Tour.self), store: kind.store(in: folder))
    #expect(try !plan.isNeeded && Data(contentsOf: folder["store"]) == bytes)

    let container = try await open(kind.store(in: folder))
    let exhibits = try await container.newBackgroundContext().fetch(Exhibit.all)
    #expect(exhibits.map { Array($0.name.utf8) } == Self.names.map { Array($0.utf8) })
    #expect(exhibits.allSatisfy { $0.wrappedValue == Exhibit(name: $0.name, room: $0.room) })
    let history = try await container.history()
    try #require(history.map(\.author) == ["curator", nil])
    let sold = try #require(history[1].changes.deleted(Exhibit.self).first)
    #expect(history[1].keptValue(\.name, of: sold) == "sold")
    #expect(try await container.transaction { $0.insert(Exhibit(name: "new")).objectID } > sold)
    #expect(try await container.reopened().closing { try await $0.checkIntegrity() }.isClean)
    #expect(try FormatUpgrade.version(of: kind, at: folder["store"]) == 2)
  }

  @Test(arguments: FileKind.allCases)
  func aFirstFormatStoreGainsAFieldAndKeepsIt(kind: FileKind) async throws {
    let folder = try TemporaryFolder()
    try FormatUpgrade.writeSample(kind, to: folder["store"])
    #expect(try await !FormatUpgrade.audit(kind, at: folder["store"], "\(kind)"))
    let error = await #expect(throws: MigrationError.self) {
      try await open(kind.store(in: folder))
    }
    #expect(error?.obstacles == [.wouldDrop("Exhibit.size.depth")])
    withExtendedLifetime(folder) {}
  }
}
