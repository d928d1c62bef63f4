import Keepsake
import KeepsakeTesting
import Testing

@Suite struct RelationshipMergingTests {
  typealias Person = Office.Person
  typealias Chore = Office.Chore

  @Test(arguments: SaveTarget.all)
  func aContestedPartnerEndsUpWithOneOwner(target: SaveTarget) async throws {
    let stack = try await target.open()
    for (policy, winner) in [
      (MergePolicy.objectTrump, "mine"), (.overwrite, "mine"), (.storeTrump, "theirs"),
      (.rollback, "theirs"),
    ] {
      let desk = try await stack.save { $0.insert(Office.Desk()).objectID }
      let mine = stack.context(policy)
      try await mine.insert(Person(name: "mine", desk: desk))
      try await stack.save { _ = $0.insert(Person(name: "theirs", desk: desk)) }
      try await mine.save()
      #expect(try await mine.fetch(Person.filter { $0.desk == desk }).map(\.name) == [winner])
      #expect(try await stack.read(RandomOffice.flaws) == [])
    }
  }

  @Test(arguments: SaveTarget.all)
  func additionsAndRemovalsFromBothSidesCombine(target: SaveTarget) async throws {
    let stack = try await target.open()
    for policy in MergePolicy.allCases {
      let (person, skills) = try await stack.save { graph in
        let person = graph.insert(Person())
        let skills = (0..<6).map { graph.insert(Office.Skill(name: "\($0)")) }
        try person.skills.add(contentsOf: skills[0..<3])
        return (person.objectID, skills.map(\.objectID))
      }
      @Sendable func change(_ graph: ObjectGraph, removing: Int, adding: [Int]) throws {
        let members = try graph.existingObject(with: person).skills
        try members.remove(skills[removing])
        for place in adding { try members.add(skills[place]) }
      }
      let mine = stack.context(policy)
      try await mine.perform { try change($0, removing: 0, adding: [3, 5]) }
      try await stack.save { try change($0, removing: 1, adding: [4, 5]) }
      try await mine.save()
      let names = try await stack.read { try $0.existingObject(with: person).skills.map(\.name) }
      #expect(names == ["2", "3", "4", "5"], "\(policy)")
    }
  }

  @Test func aChildAgreesWithItsParentOnALinkThatOthersAddedAndRemoved() async throws {
    for parentReads in [true, false] {
      let container = try await Office.open()
      let (person, skill) = try await container.transaction {
        ($0.insert(Person()).objectID, $0.insert(Office.Skill()).objectID)
      }
      let parent = container.newBackgroundContext()
      let child = parent.newChildContext()
      try await parent.perform { try $0.existingObject(with: person).skills.add(skill) }
      try await container.transaction { try $0.existingObject(with: person).skills.add(skill) }
      _ = try await (parentReads ? parent : child).dump()
      try await container.transaction { try $0.existingObject(with: person).skills.remove(skill) }
      #expect(try await child.dump() == parent.dump())
    }
  }

  @Test(arguments: SaveTarget.all)
  func deleteRulesReachWhatOthersHaveSavedMeanwhile(target: SaveTarget) async throws {
    let stack = try await target.open()
    let (team, desk) = try await stack.save {
      ($0.insert(Office.Team()).objectID, $0.insert(Office.Desk()).objectID)
    }
    let (teamDeleter, deskDeleter) = (stack.context(), stack.context())
    try await teamDeleter.delete(team)
    try await deskDeleter.delete(desk)
    try await stack.save { graph in
      graph.insert(Chore(team: team, desk: desk))
      graph.insert(Person(team: team))
    }
    #expect(try await Office.reasons { try await deskDeleter.save() } == [.deleteDenied])
    await #expect(throws: MergeConflictError.self) { try await teamDeleter.save() }
    teamDeleter.mergePolicy = .objectTrump
    #expect(try await teamDeleter.save().resolvedConflicts.count == 2)
    try await deskDeleter.save()
    #expect(
      try await stack.context().dump()
        == #"Person#1 name="" team=nil desk=nil skills=[] friends=[]"#)
  }

  @Test(arguments: SaveTarget.all)
  func rollbackKeepsAllThatWentWithADeletion(target: SaveTarget) async throws {
    let stack = try await target.open()
    try await stack.save(RandomOffice.populate)
    let mine = stack.context(.rollback)
    try await mine.delete(Office.Team.all)
    try await stack.save { try $0.update(Office.Team.all, .set(\.name, to: "kept")) }
    let theirs = try await stack.context().dump()
    try await mine.save()
    #expect(try await stack.context().dump() == theirs)
  }
}
