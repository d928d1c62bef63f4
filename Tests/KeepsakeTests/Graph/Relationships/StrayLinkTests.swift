import Keepsake
import KeepsakeTesting
import Testing

/// A position counts the members that are shown, whatever others have done to unsaved ones.
@Suite struct StrayLinkTests {
  private func expectSwapping<T>(_ members: RelatedObjects<T>) throws {
    let before = members.map(\.objectID)
    try #require(before.count == 2)
    try members.move(members[0], to: 1)
    #expect(members.map(\.objectID) == before.reversed())
    #expect(throws: ObjectError.self) { try members.move(members[0], to: 2) }
  }

  @Test(arguments: TestStore.all)
  func aMoveDoesNotCountAMemberThatOthersHaveDeleted(store: TestStore) async throws {
    let container = try await Office.open(store)
    let (team, person, newcomer, newSkill) = try await container.transaction { graph in
      let team = graph.insert(Office.Team()).objectID
      let person = graph.insert(Office.Person(team: team))
      graph.insert(Office.Person(team: team))
      for _ in 0..<2 { try person.skills.add(graph.insert(Office.Skill())) }
      return (
        team, person.objectID, graph.insert(Office.Person()).objectID,
        graph.insert(Office.Skill()).objectID
      )
    }
    let context = container.newBackgroundContext()
    try await context.perform { graph in
      try graph.existingObject(with: team).members.insert(
        graph.existingObject(with: newcomer), at: 0)
      try graph.existingObject(with: person).skills.insert(
        graph.existingObject(with: newSkill), at: 0)
    }
    try await container.transaction { graph in
      try graph.delete(newcomer)
      try graph.delete(newSkill)
    }
    try await context.perform { graph in
      try expectSwapping(graph.existingObject(with: team).members)
      try expectSwapping(graph.existingObject(with: person).skills)
    }
  }

  @Test(arguments: TestStore.all)
  func aMoveDoesNotCountAMemberThatThisContextHasTakenElsewhere(store: TestStore) async throws {
    let container = try await Office.open(store)
    let (team, other, person) = try await container.transaction { graph in
      let team = graph.insert(Office.Team()).objectID
      for _ in 0..<2 { graph.insert(Office.Person(team: team)) }
      return (team, graph.insert(Office.Team()).objectID, graph.insert(Office.Person()).objectID)
    }
    let context = container.newBackgroundContext()
    try await context.update(person) { $0.team = other }
    try await container.transaction { graph in
      try graph.existingObject(with: team).members.insert(graph.existingObject(with: person), at: 0)
    }
    try await context.perform { try expectSwapping($0.existingObject(with: team).members) }
  }
}
