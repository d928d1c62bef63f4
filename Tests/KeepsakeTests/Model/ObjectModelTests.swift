import Foundation
import Keepsake
import Testing

@Suite struct ObjectModelTests {
  @propertyWrapper struct Wrapped { var wrappedValue = 0 }
  final class Instance: AttributeValue {
    static func == (lhs: Instance, rhs: Instance) -> Bool { true }
  }
  struct Target: Entity {}
  struct NotEquatable: Codable {}

  final class Class: Entity {}
  enum Choice: Entity {
    case only
    init() { self = .only }
  }
  struct Disguised: Entity, CustomReflectable {
    var a = 0
    var customMirror: Mirror { Mirror(self, children: ["b": 0], displayStyle: .struct) }
  }
  struct Lazy: Entity { lazy var bad = 0 }
  struct Wrapping: Entity { @Wrapped var bad = 0 }
  struct Existential: Entity { var bad: any Sendable = 0 }
  struct Holding<Value: Sendable>: Entity { var bad: Value? }
  struct Mandatory: Entity { var bad = ObjectID<Target>(number: 1) }
  struct Undeclared: Entity { var bad = ToMany<Target>() }
  struct HalfTransient: Entity {
    var good: @Sendable () -> Void = {}
    var bad: @Sendable () -> Void = {}

    static var rules: [Rule<Self>] { [.transient(\.good)] }
  }
  struct Reserved: Entity { var objectID = 0 }
  struct Cased: Entity { var url = "", uRL = "" }
  struct System: Entity { static var entityName: String { "sqlite_master" } }
  struct Twin: Entity { static var entityName: String { "TARGET" } }

  static let wrongTypes: [(any Entity.Type, String?, String)] = [
    (Class.self, nil, "not a struct"), (Choice.self, nil, "not a struct"),
    (Disguised.self, nil, "CustomReflectable"), (Lazy.self, "bad", "lazy"),
    (Wrapping.self, "bad", "property wrapper"), (Existential.self, "bad", "existential"),
    (Holding<any Error>.self, "bad", "cannot be stored"),
    (Holding<Instance>.self, "bad", "cannot be stored"),
    (Holding<NotEquatable>.self, "bad", "cannot be stored"),
    (Holding<(Int, Int)>.self, "bad", "cannot be stored"),
    (Holding<Target>.self, "bad", "holds an entity"),
    (Holding<ToMany<Target>>.self, "bad", "optional ToMany"),
    (Holding<[ObjectID<Target>]>.self, "bad", "links"),
    (Holding<[ObjectID<Target>?]>.self, "bad", "links"),
    (Holding<[String: Set<ObjectID<Target>>]>.self, "bad", "links"),
    (Holding<[ObjectID<Target>: Int]>.self, "bad", "links"),
    (Holding<ObjectID<Target>?>.self, "bad", "links"),
    (Holding<ObjectID<Twin>>.self, "bad", "not in the model"),
    (Mandatory.self, "bad", "not optional"), (Undeclared.self, "bad", "no relationship rule"),
    (Reserved.self, "objectID", "name that Keepsake uses"), (Cased.self, "uRL", "letter case"),
    (HalfTransient.self, "bad", "cannot be stored"),
    (System.self, nil, "not a name"), (Twin.self, nil, "two tables"),
  ]

  @Test func theSameTypesGiveTheSameTablesWithoutBeingReadAgain() throws {
    struct Repeated: Entity { var name = "" }
    // Other tests may empty the memo between two calls, but hardly between every two.
    let tables = try (0..<10).map { _ in try ObjectModel(Repeated.self).tables[0] }
    #expect(zip(tables, tables.dropFirst()).contains { $0 === $1 })
  }

  @Test(arguments: wrongTypes)
  func aWrongTypeIsRefused(type: any Entity.Type, property: String?, problem: String) throws {
    let error = try #require(throws: ModelError.self) { try ObjectModel(type, Target.self) }
    #expect(error.property == property)
    #expect(error.problem.contains(problem))
    #expect(!error.fix.isEmpty && error.description.hasSuffix(error.fix))
  }

  struct Ruled: Entity {
    @TaskLocal static var rules: [Rule<Ruled>] = []

    var number = 0
    var real = 0.0
    var text = ""
    var list: [Int] = []
    var watched = 0 { didSet {} }
    var computed: Int { number }
    var left: ObjectID<Ruled>?
    var right: ObjectID<Ruled>?
    var many = ToMany<Ruled>()
  }

  static let wrongRules: [([Rule<Ruled>], String, String)] = [
    ([.index(\.computed)], "computed", "not a plain stored property"),
    ([.unique(\.watched)], "watched", "not a plain stored property"),
    ([.index(\.text, \.text)], "text", "twice"), ([.index(\.list)], "list", "JSON"),
    ([.unique(\.number, \.list)], "list", "JSON"), ([.index(\.many)], "many", "to-many"),
    ([.transient(\.text), .unique(\.text)], "text", "transient"),
    ([.length(\.real, 1...)], "real", "no length"),
    ([.range(\.left, ObjectID(number: 1)...)], "left", "no range"),
    ([.pattern(\.number, "a")], "number", "not text"),
    ([.pattern(\.text, "(")], "text", "not a regular expression"),
    ([.relationship(\.many)], "many", "two relationship rules"),
    ([.relationship(\.right, inverse: \.many)], "many", "inverse of both"),
  ]

  @Test(arguments: wrongRules.indices)
  func aWrongRuleIsRefused(number: Int) throws {
    let (rules, property, problem) = Self.wrongRules[number]
    let error = try #require(throws: ModelError.self) {
      try Ruled.$rules.withValue([.relationship(\.many, inverse: \.left)] + rules) {
        try ObjectModel(Ruled.self)
      }
    }
    #expect(error.entity == "Ruled")
    // Not every platform can tell the name of a property that has accessors.
    #expect([property, "<computed Int>"].contains(error.property))
    #expect(error.problem.contains(problem))
  }

  @Test func theOrderAndRepetitionOfTypesDoNotMatter() throws {
    let model = try ObjectModel(Feed.self, Article.self, Feed.self)
    #expect(try model.entities == ObjectModel(Article.self, Feed.self).entities)
    #expect(model.entities.map { $0.relationships.map(\.inverse) } == [["articles"], ["feed"]])
  }
}
