import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// An entity whose stored values say more than its attributes' types can.
protocol Exhibit: Entity {
  var serial: Int { get set }
  var visits: Int { get set }
  var hall: Int { get set }
  var medium: Awkward.Medium { get set }

  // A key path made through the protocol would not name the stored property.
  static var serialPath: WritableKeyPath<Self, Int> { get }
  static var visitsPath: WritableKeyPath<Self, Int> { get }
  static var mediumPath: WritableKeyPath<Self, Awkward.Medium> { get }

  /// Values that would come out differently if they were read and written again.
  static var rawValues: [String: StoredValue] { get }

  /// Sets each of those attributes to a newly made value like the one that it shows.
  mutating func restate()
}

/// Has only attributes of a fixed size, which can be compared as bytes.
struct Sketch: Exhibit {
  var serial = 0
  var visits = 0
  var hall = 0
  var medium = Awkward.Medium.oil
  var size = Awkward.Coarse(rawValue: 0)
  var weight: Float = 0

  static var rules: [Rule<Self>] { [.unique(\.serial)] }
  static var serialPath: WritableKeyPath<Self, Int> { \.serial }
  static var visitsPath: WritableKeyPath<Self, Int> { \.visits }
  static var mediumPath: WritableKeyPath<Self, Awkward.Medium> { \.medium }
  static let rawValues: [String: StoredValue] = [
    "medium": .text("chalk"), "size": .integer(7), "weight": .real(Double(Float(0.1))),
  ]

  mutating func restate() {
    medium = .other
    size = Awkward.Coarse(rawValue: 4)
    weight = 0.1
  }
}

/// Has attributes that are stored as JSON.
struct Painting: Exhibit {
  var serial = 0
  var visits = 0
  var hall = 0
  var medium = Awkward.Medium.oil
  var ground: Awkward.Medium?
  var caption = Awkward.Caption()
  var code = Awkward.Code("")
  var themes: Set<String> = []

  static var rules: [Rule<Self>] { [.unique(\.serial)] }
  static var serialPath: WritableKeyPath<Self, Int> { \.serial }
  static var visitsPath: WritableKeyPath<Self, Int> { \.visits }
  static var mediumPath: WritableKeyPath<Self, Awkward.Medium> { \.medium }
  static let rawValues: [String: StoredValue] = [
    "medium": .text("chalk"), "ground": .text("linen"),
    "caption": .json(#"{"text":"Dawn","language":"en"}"#), "code": .json(#"{"letters":"AbC"}"#),
    "themes": .json(#"["sea", "sky", "sun", "sand", "sail", "sea"]"#),
  ]

  mutating func restate() {
    medium = .other
    ground = .other
    caption = Awkward.Caption(text: "Dawn")
    code = Awkward.Code("abc")
    themes = Set(minimumCapacity: 100)
    themes.formUnion(["sail", "sand", "sun", "sky", "sea"])
  }
}

/// Passes through a hook and a check at each save.
struct Statue: Exhibit {
  var serial = 0
  var visits = 0
  var hall = 0
  var wear = 0
  var medium = Awkward.Medium.oil
  var caption = Awkward.Caption()

  static var rules: [Rule<Self>] {
    [
      .unique(\.serial), .beforeSave { $0.wear = $0.visits },
      .check("is visited", { $0.visits >= 0 }),
    ]
  }
  static var serialPath: WritableKeyPath<Self, Int> { \.serial }
  static var visitsPath: WritableKeyPath<Self, Int> { \.visits }
  static var mediumPath: WritableKeyPath<Self, Awkward.Medium> { \.medium }
  static let rawValues: [String: StoredValue] = [
    "medium": .text("chalk"), "caption": .json(#"{"text":"Dawn","language":"en"}"#),
  ]

  mutating func restate() {
    medium = .other
    caption = Awkward.Caption(text: "Dawn")
  }
}

let exhibitTypes: [any Exhibit.Type] = [Sketch.self, Painting.self, Statue.self]

extension StoredValue {
  fileprivate static func json(_ text: String) -> StoredValue { .blob(Data(text.utf8)) }
}

/// A stack whose exhibits of one entity hold that entity's raw values.
struct Gallery<T: Exhibit> {
  let container: PersistentContainer
  let ids: [ObjectID<T>]
  /// What was stored for each raw value. One test checks that it is that value.
  let planted: [String: StoredValue]

  var id: ObjectID<T> { ids[0] }

  init(of type: T.Type = T.self, _ store: TestStore, count: Int = 1) async throws {
    container = try await .forTesting(T.self, store: store)
    ids = try await container.transaction { graph in
      try (0..<count).map { serial in
        var values: [String: Any?] = T.rawValues
        values["serial"] = serial
        return ObjectID(number: try graph.insert(entity: T.entityName, values).objectID.number)
      }
    }
    let first = try await container.newBackgroundContext().fetch(DynamicQuery(T.entityName))[0]
    planted = try T.rawValues.keys.reduce(into: [:]) { $0[$1] = try first.storedValue($1) }
    try #require(planted["medium"] == T.rawValues["medium"], "\(type) has nothing to lose")
  }

  /// The attributes whose saved value is no longer the planted one, in any exhibit.
  func rewritten() async throws -> Set<String> {
    let rows = try await container.newBackgroundContext().fetch(DynamicQuery(T.entityName))
    #expect(rows.count == ids.count)
    let lost = try planted.filter { name, raw in
      try rows.contains { try $0.storedValue(name) != raw }
    }
    return Set(lost.keys)
  }

  func saved() async throws -> Snapshot<T> {
    try await container.newBackgroundContext().existingObject(with: id)
  }
}
