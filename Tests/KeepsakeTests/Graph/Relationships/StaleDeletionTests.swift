import Keepsake
import KeepsakeTesting
import Testing

/// A deletion whose rules would reach something that others saved after it was made.
@Suite struct StaleDeletionTests {
  /// What someone else links to the house, or to what would go with it.
  enum Arrival: CaseIterable {
    case newChild, movedChild, newGrandchild
    case newLink, movedLink, linkToAChild, linkWithNoInverse
    case manyToMany, manyToManyToAGrandchild

    /// Returns the objects that a conflict over it may name.
    func make(on street: Estate.Street, in graph: ObjectGraph) throws -> [AnyObjectID] {
      let guest = try graph.existingObject(with: street.guest)
      switch self {
      case .newChild:
        return [AnyObjectID(graph.insert(Estate.Room(house: street.house)).objectID)]
      case .movedChild:
        try graph.existingObject(with: street.annex).house = street.house
        return [AnyObjectID(street.annex)]
      case .newGrandchild:
        return [AnyObjectID(graph.insert(Estate.Lamp(room: street.room)).objectID)]
      case .newLink:
        return [AnyObjectID(graph.insert(Estate.Guest(home: street.house)).objectID)]
      case .movedLink: guest.home = street.house
      case .linkToAChild: guest.bedroom = street.room
      case .linkWithNoInverse: guest.dream = street.house
      case .manyToMany:
        try guest.visited.add(street.house)
        return [AnyObjectID(street.guest), AnyObjectID(street.house)]
      case .manyToManyToAGrandchild:
        try guest.admired.add(street.lamp)
        return [AnyObjectID(street.guest), AnyObjectID(street.lamp)]
      }
      return [AnyObjectID(street.guest)]
    }
  }

  @Test(arguments: SaveTarget.all, Arrival.allCases)
  func itIsAConflictUntilItIsMadeAgain(target: SaveTarget, arrival: Arrival) async throws {
    let (stack, street) = try await Estate.open(target)
    let mine = stack.context()
    try await mine.delete(street.house)
    let culprits = try await stack.save { try arrival.make(on: street, in: $0) }
    let theirs = try await stack.context().dump()
    // Neither a failed save nor reading the new state makes the deletion any younger.
    for _ in 1...2 {
      let error = try await #require(throws: MergeConflictError.self) { try await mine.save() }
      #expect(error.conflicts.contains { culprits.contains($0.object) })
      try await mine.refresh()
      #expect(try await mine.count(Estate.House.all) == 1)
    }
    #expect(try await stack.context().dump() == theirs)
    await mine.rollback()
    try await mine.delete(street.house)
    #expect(try await mine.save().resolvedConflicts.isEmpty)
    #expect(try await stack.context().count(Estate.House.all) == 1)
  }

  @Test(arguments: SaveTarget.all, Arrival.allCases)
  func otherPoliciesSettleAndListIt(target: SaveTarget, arrival: Arrival) async throws {
    for policy in Estate.settlingPolicies {
      let (stack, street) = try await Estate.open(target)
      let mine = stack.context(policy)
      try await mine.delete(street.house)
      let culprits = try await stack.save { try arrival.make(on: street, in: $0) }
      let model = stack.context()
      if policy != .rollback { try await model.delete(street.house) }
      let expected = try await model.dump()
      let conflicts = try await mine.save().resolvedConflicts
      #expect(conflicts.contains { culprits.contains($0.object) }, "\(policy)")
      #expect(try await stack.context().dump() == expected, "\(policy)")
      #expect(!mine.hasChanges)
    }
  }

  @Test(arguments: SaveTarget.all)
  func rollbackKeepsOnlyTheDeletionThatConflicts(target: SaveTarget) async throws {
    let (stack, street) = try await Estate.open(target)
    let mine = stack.context(.rollback)
    try await mine.delete(street.house)
    try await mine.delete(street.annex)
    try await stack.save { _ = try Arrival.newGrandchild.make(on: street, in: $0) }
    try await mine.save()
    #expect(try await stack.context().fetch(Estate.Room.all.objectIDs) == [street.room])
    #expect(try await stack.context().count(Estate.Lamp.all) == 2)
  }

  @Test(arguments: SaveTarget.all)
  func denyIsAValidationErrorUnderEveryPolicy(target: SaveTarget) async throws {
    let (stack, street) = try await Estate.open(target)
    let deleters = MergePolicy.allCases.map(stack.context)
    for deleter in deleters { try await deleter.delete(street.house) }
    try await stack.save { _ = $0.insert(Estate.Lease(house: street.house)) }
    for deleter in deleters {
      #expect(try await Office.reasons { try await deleter.save() } == [.deleteDenied])
    }
  }

  @Test(arguments: SaveTarget.all)
  func whatTheDeletionSawOrNoLongerReachesIsNoConflict(target: SaveTarget) async throws {
    let (stack, street) = try await Estate.open(target)
    let mine = stack.context()
    let snapshot = try await mine.existingObject(with: street.house)
    try await stack.save { graph in
      for arrival in [Arrival.newChild, .newGrandchild, .newLink, .manyToMany] {
        _ = try arrival.make(on: street, in: graph)
      }
    }
    try await mine.delete(snapshot)
    let visitor = try await stack.save { $0.insert(Estate.Room(house: street.house)).objectID }
    try await stack.save { graph in
      try graph.existingObject(with: visitor).house = street.neighbour
      try graph.existingObject(with: street.guest).visited.replace(
        with: [graph.existingObject(with: street.neighbour)])
    }
    #expect(try await mine.save().resolvedConflicts.isEmpty)
    #expect(try await stack.context().fetch(Estate.Room.all.objectIDs) == [street.annex, visitor])
  }

  @Test(arguments: TestStore.all, [false, true])
  func itIsAConflictAfterPassingThroughAParent(store: TestStore, isInOneSave: Bool) async throws {
    let (stack, street) = try await Estate.open(SaveTarget(store: store, isParent: false))
    let parent = stack.container.mainContext
    let child = parent.newChildContext()
    try await child.delete(street.house)
    if !isInOneSave { try await child.save() }
    try await stack.save { _ = try Arrival.newGrandchild.make(on: street, in: $0) }
    try await stack.container.waitForDelivery()
    await #expect(throws: MergeConflictError.self) { try await child.saveToStore() }
    #expect(try await stack.context().count(Estate.Lamp.all) == 3)
  }

  @Test(arguments: TestStore.all)
  func itIsAConflictWithAnEarlierSaveOfTheSameGroup(store: TestStore) async throws {
    let spy = StackSpy()
    let container = try await PersistentContainer.forTesting(
      ObjectModel(Estate.entities), store: store, spy: spy)
    let street = try await container.transaction { Estate.Street(in: $0) }
    let mine = container.newBackgroundContext()
    try await mine.delete(street.house)
    let holder = try await HeldSave(
      in: container.newBackgroundContext(), at: .beforeCommit, by: spy
    ) { $0.insert(Estate.Guest()) }
    let theirs = await startUntilSuspended {
      try await container.transaction { try Arrival.newChild.make(on: street, in: $0) }
    }
    let deletion = await startUntilSuspended { try await mine.save() }
    try await holder.finish()
    let error = await #expect(throws: MergeConflictError.self) { try await deletion.value }
    #expect(try await error?.conflicts.map(\.object) == theirs.value)
    #expect(try await container.mainContext.count(Estate.Room.all) == 3)
  }
}
