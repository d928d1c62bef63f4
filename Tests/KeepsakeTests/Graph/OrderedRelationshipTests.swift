import Foundation
import Keepsake
import KeepsakeSQLite3
import KeepsakeTesting
import Testing

@Suite struct OrderedRelationshipTests {
  typealias Person = Office.Person

  @Test(arguments: SaveTarget.all)
  func aMoveSurvivesSavingAndReopening(target: SaveTarget) async throws {
    let stack = try await target.open()
    let team = try await stack.save { graph in
      let team = graph.insert(Office.Team()).objectID
      for name in ["A", "B", "C", "D"] { graph.insert(Person(name: name, team: team)) }
      return team
    }
    try await stack.context().performAndSave(toStore: true) { graph in
      let members = try graph.existingObject(with: team).members
      try members.move(members[0], to: 2)
      #expect(throws: ObjectError.self) { try members.move(members[0], to: 4) }
    }
    let container =
      target.store.isPersistent ? try await stack.container.reopened() : stack.container
    let names = try await container.transaction {
      try $0.existingObject(with: team).members.map(\.name)
    }
    #expect(names == ["B", "C", "A", "D"])
  }

  @Test(arguments: SaveTarget.all)
  func bothKindsOfOrderFollowAnArray(target: SaveTarget) async throws {
    let context = try await target.open().context()
    try await follow(in: context) {
      try ($0.first(Office.Team.all) ?? $0.insert(Office.Team())).members
    }
    try await follow(in: context) { try ($0.first(Person.all) ?? $0.insert(Person())).skills }
  }

  private func follow<T>(
    in context: ObjectContext,
    _ members: @escaping @Sendable (ObjectGraph) throws -> RelatedObjects<T>
  ) async throws {
    var expected: [ObjectID<T>] = []
    for seed in SeededGenerator.seeds(3) {
      expected = try await context.performAndSave { [expected] graph in
        var (list, random) = (expected, SeededGenerator(seed: seed))
        let related = try members(graph)
        for _ in 0..<30 {
          // The first round crowds one place, until the numbers there run out.
          let kind = seed == 0 || list.isEmpty ? 0 : Int.random(in: 0..<3, using: &random)
          let object =
            try kind == 0
            ? graph.insert(T())
            : graph.existingObject(with: list.remove(at: .random(in: list.indices, using: &random)))
          let place = seed == 0 ? min(1, list.count) : .random(in: 0...list.count, using: &random)
          switch kind {
          case 0: try related.insert(object, at: place)
          case 1: try related.move(object, to: place)
          default: try related.remove(object)
          }
          if kind < 2 { list.insert(object.objectID, at: place) }
        }
        return list
      }
      #expect(try await context.perform { try members($0).map(\.objectID) } == expected)
    }
  }

  @Test func aMoveWritesOneRow() async throws {
    let container = try await Office.open(.sqlite)
    let team = try await container.transaction { graph in
      let team = graph.insert(Office.Team()).objectID
      for _ in 0..<100 { graph.insert(Person(team: team)) }
      return team
    }
    let before = try storedRows(of: container)
    try await container.transaction { graph in
      let members = try graph.existingObject(with: team).members
      try members.move(members[99], to: 3)
    }
    #expect(try storedRows(of: container).subtracting(before).count == 1)
  }

  /// Each row that has data, links included, as text.
  private func storedRows(of container: PersistentContainer) throws -> Set<String> {
    var database: OpaquePointer?
    defer { sqlite3_close(database) }
    let path = try #require(container.coordinator.storeDescription.url).path
    try #require(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, nil) == SQLITE_OK)
    var rows: Set<String> = []
    for table in container.model.tables {
      var statement: OpaquePointer?
      defer { sqlite3_finalize(statement) }
      sqlite3_prepare_v2(database, "SELECT * FROM \"\(table.name)\"", -1, &statement, nil)
      while sqlite3_step(statement) == SQLITE_ROW {
        rows.insert(
          "\((0..<sqlite3_column_count(statement)).map { sqlite3_column_int64(statement, $0) })")
      }
    }
    return rows
  }
}
