import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

/// An entity with every kind of attribute, whose objects form a tree.
struct Part: Entity {
  enum Finish: String, AttributeValue { case matt, gloss }

  /// Its order is the reverse of its raw values'.
  enum Grade: Int, AttributeValue, Comparable, CaseIterable {
    case best = 1
    case fair, poor

    static func < (lhs: Self, rhs: Self) -> Bool { lhs.rawValue > rhs.rawValue }
  }

  struct Box: AttributeValue { var width = 0 }

  var name = ""
  var text: String?
  var number: Int?
  var size: Int8 = 0
  var flag = false
  var price: Decimal = 0
  var weight: Float = 0
  var ratio = 0.0
  var made = Date(timeIntervalSinceReferenceDate: 0)
  var serial: UUID?
  var link: URL?
  var bytes = Data()
  var finish = Finish.matt
  var grade = Grade.fair
  var tags: [String] = []
  var box = Box()
  var parent: ObjectID<Part>?
  var children = ToMany<Part>()

  var isHeavy: Bool { weight > 1 }

  static var rules: [Rule<Self>] {
    [.relationship(\.children, inverse: \.parent), .index(\.number)]
  }

  static let serial = UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))

  /// Format strings to mutate, with a space between tokens.
  static let formats = [
    "number >= -1.5 AND ( text CONTAINS [cd] 'x' OR NOT flag == YES )",
    "SUBQUERY ( children , $c , $c . price * 2 > weight ) . @count > 0",
    "ANY children . children . text LIKE[c] \"*x?\" || SELF IN { 1 , 2 , nil }",
    "made BETWEEN { '2001-01-01' , now() } && children . @max . ratio <= abs ( size ) ** 2",
    "ALL tags MATCHES '[a-z]+' or parent . number / size != min ( { 1e9 , 0x7 } )",
    "children . @sum . size + children . @avg . weight * price >= children . @min . number",
    "size & 6 | ~ number << 1 ^ tags . @count != modulus:by: ( size >> 1 , number )",
    "CAST ( made + number , 'NSNumber' ) - ratio / weight > text . length - flag",
    "price < 0.1", "size - 9223372036854775807 < ratio", "serial != nil", "grade IN { 1 , 2.5 }",
  ]

  /// Runs `body` on the parts of ``stocked(_:)``.
  static func check<Result: Sendable>(
    on store: TestStore = .inMemory, _ body: @Sendable (ObjectGraph) throws -> Result
  )
    async throws -> Result
  {
    try await stock(PersistentContainer.forTesting(Part.self, store: store)).closing {
      try await $0.newBackgroundContext().perform(body)
    }
  }

  /// Runs `body` on the same parts before they are saved, and again afterwards.
  static func checkUnsavedAndSaved(
    on store: TestStore, _ body: @Sendable (ObjectGraph) throws -> Void
  ) async throws {
    try await PersistentContainer.forTesting(Part.self, store: store).closing { container in
      let writer = container.newBackgroundContext()
      try await insertParts(in: writer)
      try await writer.perform(body)
      try await writer.save()
      try await container.newBackgroundContext().perform(body)
    }
  }

  /// Opens a new store with saved parts: a has b, c and d; b has e; e has f; g stands alone.
  static func stocked(_ store: StoreDescription) async throws -> PersistentContainer {
    try await stock(PersistentContainer.open(model: ObjectModel(Part.self), store: store))
  }

  private static func stock(_ container: PersistentContainer) async throws -> PersistentContainer {
    let writer = container.newBackgroundContext()
    try await insertParts(in: writer)
    try await writer.save()
    return container
  }

  private static func insertParts(in writer: ObjectContext) async throws {
    try await writer.perform { graph in
      func add(_ part: Part) -> ObjectID<Part> { graph.insert(part).objectID }
      let a = add(
        Part(
          name: "a", text: "x", number: 1, size: 1, flag: true, price: 1 / 10, weight: 0.1,
          ratio: 0.1,
          serial: serial, tags: ["red", "big"]))
      let b = add(
        Part(
          name: "b", text: "Xé y", number: 2, size: 2, price: 2, weight: 2, ratio: 2.5,
          made: Date(timeIntervalSinceReferenceDate: 86_400.25), finish: .gloss, grade: .best,
          parent: a))
      _ = add(
        Part(
          name: "c", text: "x", number: 3, size: -3, flag: true, link: URL(string: "file:///c"),
          bytes: Data([1, 2, 3]), grade: .poor, tags: ["Red"], box: Box(width: 4), parent: a))
      _ = add(Part(name: "d", parent: a))
      let e = add(Part(name: "e", text: "x", number: 0, size: 5, flag: true, parent: b))
      _ = add(Part(name: "f", text: "a*x\nz", number: -1, parent: e))
      _ = add(Part(name: "g", text: "", number: 2, size: 3))
    }
  }
}

extension ObjectGraph {
  /// The names of the parts that a query chooses, run together.
  func names(_ query: Query<Part>) throws -> String { try fetch(query).map(\.name).joined() }

  /// Expects a format to choose the named parts, by type and by name, and its negation the others.
  func expect(
    _ format: String, _ arguments: Any?..., finds expected: String,
    sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    let typed = try names(Part.all.filter(format: format, arguments: arguments))
    #expect(typed == expected, "\(format)", sourceLocation: sourceLocation)
    let others = try count(
      DynamicQuery("Part").filter(format: "NOT (\(format))", arguments: arguments))
    #expect(others == 7 - expected.count, "\(format)", sourceLocation: sourceLocation)
  }
}
