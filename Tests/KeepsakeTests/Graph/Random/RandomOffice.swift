import Keepsake
import KeepsakeTesting
import Testing

/// Random contexts and edits over the office model, and what must hold of it whatever they are.
enum RandomOffice {
  /// Returns six contexts, each after its parent, of which the first is the main one.
  static func tree(in container: PersistentContainer, using random: inout SeededGenerator)
    -> [ObjectContext]
  {
    var contexts = [container.mainContext, container.newBackgroundContext()]
    for _ in 0..<4 {
      let parent = Int.random(in: 0...contexts.count, using: &random)
      contexts.append(
        parent < contexts.count
          ? contexts[parent].newChildContext() : container.newBackgroundContext())
    }
    for context in contexts {
      context.mergePolicy = MergePolicy.allCases.randomElement(using: &random) ?? .error
    }
    return contexts
  }

  static func populate(_ graph: ObjectGraph) throws {
    for _ in 0..<3 {
      let (team, desk) = (graph.insert(Office.Team()), graph.insert(Office.Desk()))
      let skill = graph.insert(Office.Skill())
      try graph.insert(Office.Person(team: team.objectID, desk: desk.objectID)).skills.add(skill)
      graph.insert(Office.Chore(team: team.objectID))
    }
  }

  /// Populates, and gives each ordered relationship enough members to be reordered.
  static func populateDensely(_ graph: ObjectGraph) throws {
    try populate(graph)
    let skills = try graph.fetch(Office.Skill.all)
    for team in try graph.fetch(Office.Team.all) {
      graph.insert(Office.Person(team: team.objectID))
      graph.insert(Office.Chore(team: team.objectID))
    }
    for person in try graph.fetch(Office.Person.all) { try person.skills.add(contentsOf: skills) }
  }

  /// Makes up to `count` edits, which depend only on the seed and on what the graph shows.
  static func edit(_ graph: ObjectGraph, seed: Int, count: Int = 2) throws {
    var random = SeededGenerator(seed: seed)
    func any<T: Entity>(_ type: T.Type) throws -> Managed<T>? {
      try graph.fetch(T.all).randomElement(using: &random)
    }
    func deleteAny<T: Entity>(_ type: T.Type) throws { try any(type).map { try graph.delete($0) } }
    func rearrange<T>(_ members: RelatedObjects<T>?) throws {
      guard let members, let object = try any(T.self) else { return }
      guard Int.random(in: 0..<4, using: &random) > 0 else { return try members.remove(object) }
      let others = members.count { $0 !== object }
      try members.insert(object, at: Int.random(in: 0...others, using: &random))
    }
    let name = "n\(seed % 1_000)"
    for _ in 0..<count {
      let (person, team) = (try any(Office.Person.self), try any(Office.Team.self))
      let (desk, skill) = (try any(Office.Desk.self), try any(Office.Skill.self))
      switch Int.random(in: 0..<22, using: &random) {
      case 0: graph.insert(Office.Person(team: team?.objectID, desk: desk?.objectID))
      case 1: graph.insert(Office.Desk(owner: person?.objectID))
      case 2: try graph.insert(Office.Team()).members.replace(with: person.map { [$0] } ?? [])
      case 3: try graph.insert(Office.Skill()).people.replace(with: person.map { [$0] } ?? [])
      case 4: graph.insert(Office.Chore(team: team?.objectID, skill: skill?.objectID))
      case 5: person?.name = name
      case 6: team?.name = name
      case 7: desk?.name = name
      case 8: try any(Office.Chore.self)?.name = name
      case 9: person?.desk = desk?.objectID
      case 10: desk?.owner = Bool.random(using: &random) ? person?.objectID : nil
      case 11: try rearrange(team?.members)
      case 12: try rearrange(team?.chores)
      case 13, 14: try rearrange(person?.skills)
      case 15: try any(Office.Person.self).map { try person?.friends.add($0) }
      case 16: try person?.friends.removeAll()
      case 17: try deleteAny(Office.Person.self)
      case 18: try deleteAny(Office.Team.self)
      case 19: try deleteAny(Office.Desk.self)
      case 20: try deleteAny(Office.Chore.self)
      default: try any(Office.Chore.self)?.desk = desk?.objectID
      }
    }
  }

  /// Moves a member within each ordered relationship of one team and one person, having read the
  /// order first, and expects the same move in an array to agree.
  static func moveMembers(in graph: ObjectGraph, seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    func move<T>(in members: @autoclosure () throws -> RelatedObjects<T>) throws {
      let collection = try members()
      var order = collection.map(\.objectID)
      guard order.count > 1 else { return }
      let from = Int.random(in: order.indices, using: &random)
      let to = Int.random(in: order.indices, using: &random)
      try collection.move(collection[from], to: to)
      order.insert(order.remove(at: from), at: to)
      #expect(collection.map(\.objectID) == order)
      #expect(try members().map(\.objectID) == order)
    }
    if let team = try graph.fetch(Office.Team.all).randomElement(using: &random) {
      try move(in: team.members)
      try move(in: team.chores)
    }
    if let person = try graph.fetch(Office.Person.all).randomElement(using: &random) {
      try move(in: person.skills)
    }
  }

  /// Returns the ways in which the graph's relationships are broken.
  static func flaws(in graph: ObjectGraph) throws -> [String] {
    var flaws: [String] = []
    func require(_ holds: Bool, _ flaw: String) { if !holds { flaws.append(flaw) } }
    func requireTarget<T>(_ id: ObjectID<T>?) throws {
      if let id { require(try graph.object(with: id) != nil, "a link to a missing \(T.self)") }
    }
    func requireOrder<T>(_ members: RelatedObjects<T>) throws {
      let before = Array(members)
      require(Set(before).count == before.count, "a repeated \(T.self)")
      // Only a member with a place in the order, among no stray places, can be left where it is.
      for (place, member) in before.enumerated() { try members.move(member, to: place) }
      require(Array(members) == before, "a broken order of \(T.self)")
    }
    for person in try graph.fetch(Office.Person.all) {
      try requireTarget(person.wrappedValue.team)
      try requireTarget(person.wrappedValue.desk)
      if let desk = try person.desk {
        require(desk.wrappedValue.owner == person.objectID, "a desk that disowns its person")
      }
      try requireOrder(person.skills)
      let friends = try Array(person.friends)
      require(Set(friends).count == friends.count, "a repeated friend")
      for friend in friends { require(try friend.friends.contains(person), "a one-sided friend") }
    }
    for desk in try graph.fetch(Office.Desk.all) {
      try requireTarget(desk.wrappedValue.owner)
      if let owner = try desk.owner {
        require(owner.wrappedValue.desk == desk.objectID, "a person who disowns their desk")
      }
    }
    for chore in try graph.snapshots(Office.Chore.all) {
      try requireTarget(chore.team)
      try requireTarget(chore.desk)
      try requireTarget(chore.skill)
    }
    for team in try graph.fetch(Office.Team.all) {
      try requireOrder(team.members)
      try requireOrder(team.chores)
    }
    return flaws
  }

  /// Says why a save was refused, or returns nil if it was not.
  static func refusal(of save: () async throws -> Void) async throws -> String? {
    do {
      try await save()
      return nil
    } catch is MergeConflictError {
      return "conflict"
    } catch let error as ObjectValidationError {
      if case .notUnique = error.failures.first?.reason { return "duplicate" }
      return error.failures.map { "\($0.entity) \($0.properties)" }.sorted().joined()
    }
  }
}
