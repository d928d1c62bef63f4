import Keepsake
import KeepsakeTesting
import Testing

/// A sequence may use the graph while the graph is consuming it.
@Suite struct LazySequenceTests {
  typealias Cell = Office.Cell

  enum Place: CaseIterable {
    case perform, mainGraph, transaction

    func save(
      in container: PersistentContainer, _ body: @escaping @Sendable (ObjectGraph) throws -> Void
    ) async throws {
      switch self {
      case .perform: try await container.newBackgroundContext().performAndSave(body)
      case .transaction: try await container.transaction(body)
      case .mainGraph:
        try await MainActor.run { try body(container.mainGraph) }
        try await container.mainContext.save()
      }
    }
  }

  /// Opens a stack with four cells, whose `a` and key are 0 to 3.
  private func open(_ store: TestStore) async throws -> PersistentContainer {
    let container = try await Office.open(store)
    try await container.transaction { graph in
      for number in 0..<4 { graph.insert(Cell(a: number, key: number)) }
    }
    return container
  }

  @Test(arguments: TestStore.all, Place.allCases)
  func deleteTakesWhatItsSequenceEdits(store: TestStore, place: Place) async throws {
    let container = try await open(store)
    try await place.save(in: container) { graph in
      let cells = try graph.fetch(Cell.all)
      let odd = cells.lazy.filter { cell in
        cell.a += 10
        return !cell.a.isMultiple(of: 2)
      }
      try graph.delete(odd)
      #expect(cells.map(graph.isDeleted) == [false, true, false, true])
    }
    #expect(try await container.savedCells() == [10, 12])
  }

  @Test(arguments: TestStore.all, Place.allCases)
  func deleteTakesWhatItsSequenceFetchesOrInserts(store: TestStore, place: Place) async throws {
    let container = try await open(store)
    try await place.save(in: container) { graph in
      let found = [0, 7, 2].lazy.map { key in
        let cell = try? graph.first(Cell.filter { $0.key == key })
        cell?.b = 1
        graph.insert(Cell(a: 20 + key))
        return cell ?? graph.insert(Cell(a: key))
      }
      try graph.delete(found)
    }
    #expect(try await container.savedCells() == [1, 3, 20, 27, 22])
  }

  @Test(arguments: TestStore.all, Place.allCases)
  func deleteFollowsALinkThatItsSequenceMakes(store: TestStore, place: Place) async throws {
    let container = try await Office.open(store)
    try await container.transaction { graph in
      for name in ["a", "b"] { graph.insert(Article(guid: name)) }
      graph.insert(Feed())
    }
    try await place.save(in: container) { graph in
      let article = try graph.first(Article.all)
      let feeds = try graph.fetch(Feed.all).lazy.map { feed in
        article?.feed = feed.objectID
        return feed
      }
      try graph.delete(feeds)
    }
    #expect(try await container.mainContext.fetch(Article.all).map(\.guid) == ["b"])
    #expect(try await container.mainContext.count(Feed.all) == 0)
  }

  @Test(arguments: TestStore.all, Place.allCases)
  func addTakesWhatItsSequenceEditsAndInserts(store: TestStore, place: Place) async throws {
    let container = try await Office.open(store)
    let id = try await container.transaction { graph in
      for name in ["a", "b"] { graph.insert(Office.Person(name: name)) }
      return graph.insert(Office.Team()).objectID
    }
    try await place.save(in: container) { graph in
      let team = try graph.existingObject(with: id)
      let members = try team.members
      let recruits = ["b", "c", "a"].lazy.map { name in
        let known = try? graph.first(Office.Person.filter { $0.name == name })
        let person = known ?? graph.insert(Office.Person(name: name))
        person.name += "!"
        team.name += name
        _ = members.count
        return person
      }
      try members.add(contentsOf: recruits)
      #expect(members.map(\.name) == ["b!", "c!", "a!"])
    }
    let saved = try await container.transaction { graph in
      let team = try graph.existingObject(with: id)
      return try [team.name] + team.members.map(\.name)
    }
    #expect(saved == ["bca", "b!", "c!", "a!"])
  }

  @Test(arguments: TestStore.all, Place.allCases)
  func upsertMeetsWhatItsSequenceEditsAndInserts(store: TestStore, place: Place) async throws {
    let container = try await open(store)
    try await place.save(in: container) { graph in
      let values = [1, 8, 3, 1].lazy.map { key in
        let known = try? graph.first(Cell.filter { $0.key == key })
        let cell = known ?? graph.insert(Cell(key: key))
        cell.b += 1
        return Cell(a: 10 * key, key: key)
      }
      let ids = try graph.upsert(contentsOf: values, by: \.key, updating: [\.a])
      #expect(Set(ids).count == 3)
    }
    let saved = try await container.newBackgroundContext().fetch(Cell.all)
    #expect(saved.map(\.a) == [0, 10, 2, 30, 80])
    #expect(saved.map(\.b) == [0, 2, 0, 1, 1])
  }
}
