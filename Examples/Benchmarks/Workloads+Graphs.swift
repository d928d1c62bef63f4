import Foundation
import Keepsake
import KeepsakeTesting

/// An item's attributes, with children.
struct Parent: Entity {
  var name = ""
  var note: String?
  var count = 0
  var score = 0.0
  var isFlagged = false
  var date = Date(timeIntervalSinceReferenceDate: 0)
  var category = 0
  var children = ToMany<Child>()

  static var rules: [Rule<Self>] {
    [.relationship(\.children, inverse: \.parent, onDelete: .cascade)]
  }
}

/// An item's attributes, with a parent in place of the category.
struct Child: Entity {
  var name = ""
  var note: String?
  var count = 0
  var score = 0.0
  var isFlagged = false
  var date = Date(timeIntervalSinceReferenceDate: 0)
  var parent: ObjectID<Parent>?
}

/// Entities that only fill out the model of a test stack.
private enum Others {
  struct A: Entity {
    var name = ""
    var note: String?
    var count = 0
    var score = 0.0
    var isFlagged = false
    var date = Date(timeIntervalSinceReferenceDate: 0)
    var category = 0

    static var rules: [Rule<Self>] { [.index(\.category)] }
  }

  struct B: Entity {
    var name = ""
    var note: String?
    var count = 0
    var score = 0.0
    var isFlagged = false
    var date = Date(timeIntervalSinceReferenceDate: 0)
    var category = 0

    static var rules: [Rule<Self>] { [.index(\.category)] }
  }

  struct C: Entity {
    var name = ""
    var note: String?
    var count = 0
    var score = 0.0
    var isFlagged = false
    var date = Date(timeIntervalSinceReferenceDate: 0)
    var category = 0

    static var rules: [Rule<Self>] { [.index(\.category)] }
  }

  struct D: Entity {
    var name = ""
    var note: String?
    var count = 0
    var score = 0.0
    var isFlagged = false
    var date = Date(timeIntervalSinceReferenceDate: 0)
    var category = 0

    static var rules: [Rule<Self>] { [.index(\.category)] }
  }
}

extension Workload {
  /// Walking relationships, and the stacks that tests make.
  static func graphs(in kind: ContextKind) -> [Workload] {
    [
      families("2,000 parents with their 20 children each", required: 1.5, goal: 0.7, in: kind),
      testStack(
        "Test stack in memory", path: { _ in ":memory:" }, store: .inMemory, required: 0.4,
        goal: 0.2),
      testStack(
        "Test stack on disk", path: { $0.url.appendingPathComponent("db").path }, store: .sqlite,
        required: 1.2, goal: 0.6),
    ]
  }

  static func families(
    _ name: String, required: Double? = nil, goal: Double? = nil,
    sql: String = "SELECT * FROM parent", query: Query<Parent> = Parent.all,
    in kind: ContextKind = .background
  ) -> Workload {
    let parents = Item.make(2_000)
    let children = Item.make(40_000).map { item in
      var child = item
      child.category = item.count / 20 + 1
      return child
    }
    return Workload(name: name, required: required, goal: goal, judge: .wall) {
      trial in
      let baseline = try await trial.baseline(with: children, parents: parents)
      return try await trial.measure { try await baseline.familyChecksum(parents: sql) }
    } keepsake: { trial in
      let container = try await trial.container(ObjectModel(Parent.self, Child.self)) { graph in
        let ids = parents.map {
          graph.insert(Parent(name: $0.name, note: $0.note, count: $0.count)).objectID
        }
        for item in children {
          graph.insert(
            Child(
              name: item.name, note: item.note, count: item.count, score: item.score,
              isFlagged: item.isFlagged,
              date: item.date, parent: ids[item.category - 1]))
        }
      }
      return try await trial.measure {
        try await kind.context(container).perform { graph in
          try graph.fetch(query).sum { parent in try parent.children.sum { $0.count } }
        }
      }
    }
  }

  /// Five entities: build the model, open, insert five objects, fetch them and close, 50 times.
  private static func testStack(
    _ name: String, path: @escaping @Sendable (TemporaryFolder) -> String, store: TestStore,
    required: Double, goal: Double
  ) -> Workload {
    let items = Item.make(5)
    return Workload(name: name, required: required, goal: goal, judge: .wall) { trial in
      var sum = 0
      let shared = try TemporaryFolder()
      try await trial.measure {
        for _ in 0..<50 {
          let folder = store.isPersistent ? try TemporaryFolder() : shared
          let baseline = try Baseline(path: path(folder))
          try await baseline.createTables(["item", "a", "b", "c", "d"])
          try await baseline.insert(items)
          sum += try await baseline.fetch().sum { $0.item.checksum }
          await baseline.close()
          withExtendedLifetime(folder) {}
        }
      }
      return sum
    } keepsake: { trial in
      var sum = 0
      try await trial.measure {
        for _ in 0..<50 {
          let container = try await PersistentContainer.forTesting(
            Item.self, Others.A.self, Others.B.self, Others.C.self, Others.D.self, store: store)
          let context = container.newBackgroundContext()
          try await context.performAndSave { graph in for item in items { graph.insert(item) } }
          sum += try await context.fetch(Item.all).sum { $0.wrappedValue.checksum }
          await container.close()
        }
      }
      return sum
    }
  }
}
