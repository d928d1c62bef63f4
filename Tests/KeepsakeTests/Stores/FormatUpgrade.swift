import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Opens a sample of format 1 with a model whose Codable attribute has gained a field.
enum FormatUpgrade {
  struct Size: AttributeValue { var width = 2, height = 3, depth = 4 }

  struct Exhibit: Entity {
    var name = ""
    var note: String?
    var isOriginal = true
    var small = Int8.min
    var large = UInt64.zero
    var ratio: Float = 0
    var depth = 0.0
    var price = Decimal.zero
    var acquired = Date.distantPast
    var dated = Date.distantPast
    var image = Data()
    var key = UUID()
    var page: URL?
    var state = FormatSampleTests.Exhibit.State.lent
    var size = Size()
    var keepsake: [Int] = []
    var room: ObjectID<Room>?
    var tours = ToMany<Tour>()

    static var rules: [Rule<Self>] { [.unique(\.name), .index(\.acquired), .range(\.small, ...5)] }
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

  static func writeSample(_ kind: FileKind, to url: URL) throws {
    try Data(contentsOf: FormatSampleTests.samples.appendingPathComponent("Format1/Museum.\(kind)"))
      .write(to: url, options: .atomic)
  }

  static func run(on store: StoreDescription) async throws -> PersistentContainer {
    try await PersistentContainer.open(
      model: ObjectModel(Exhibit.self, Room.self, Tour.self), store: store)
  }

  /// The version that a closed file has in its header.
  static func version(of kind: FileKind, at url: URL) throws -> Int {
    let bytes = try Data(contentsOf: url)
    return switch kind {
    case .sqlite: Int(bytes[63])
    case .binary: Int(bytes[8])
    case .xml: String(decoding: bytes, as: UTF8.self).contains(#"format="1""#) ? 1 : 2
    }
  }

  /// Checks that a store is wholly as it was or wholly upgraded, finishes the job, and returns which.
  static func audit(_ kind: FileKind, at url: URL, _ comment: Comment) async throws -> Bool {
    let store = kind.store(at: url)
    let model = try await ObjectModel(storedIn: store)
    let isUpgraded = String(decoding: try JSONEncoder().encode(model.entities), as: UTF8.self)
      .contains(".depth")
    let sizes = try await PersistentContainer.open(model: model, store: store.readOnly()).closing {
      try await $0.mainContext.fetch(DynamicQuery("Exhibit")).map {
        try $0.value("size", as: [String: Int].self)
      }
    }
    #expect(sizes.map(\.count) == Array(repeating: isUpgraded ? 3 : 2, count: 3), comment)
    try await run(on: store).closing { container in
      let exhibits = try await container.mainContext.fetch(Exhibit.all)
      #expect(exhibits.map(\.name) == FormatSampleTests.names, comment)
      #expect(exhibits.allSatisfy { $0.size == Size() }, comment)
      #expect(try await container.history().count == 2, comment)
      #expect(try await container.checkIntegrity().isClean, comment)
    }
    #expect(try version(of: kind, at: url) == 2, comment)
    return isUpgraded
  }
}
