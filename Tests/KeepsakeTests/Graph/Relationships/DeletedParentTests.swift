import Keepsake
import KeepsakeTesting
import Testing

/// A context links an object to a parent that someone else deletes.
@Suite struct DeletedParentTests {
  enum Link: CaseIterable {
    case newCascading, movedCascading, newCascadingToAChild
    case newNullifying, movedNullifying, newWithNoInverse
    case newDenying, movedDenying, newRequired, movedRequired

    func make(on street: Estate.Street, in graph: ObjectGraph) throws {
      let house = street.house
      switch self {
      case .newCascading:
        let room = graph.insert(Estate.Room(house: house))
        graph.insert(Estate.Lamp(room: room.objectID))
      case .movedCascading: try graph.existingObject(with: street.annex).house = house
      case .newCascadingToAChild: graph.insert(Estate.Lamp(room: street.room))
      case .newNullifying: graph.insert(Estate.Guest(name: "new", home: house))
      case .movedNullifying: try graph.existingObject(with: street.guest).home = house
      case .newWithNoInverse: graph.insert(Estate.Guest(name: "new", dream: house))
      case .newDenying: graph.insert(Estate.Lease(house: house))
      case .movedDenying: try graph.existingObject(with: street.lease).house = house
      case .newRequired: graph.insert(Estate.Key(house: house))
      case .movedRequired: try graph.existingObject(with: street.key).house = house
      }
    }

    /// Does what is left of the link once it is settled. A stored object is never lost by it.
    func makeOutcome(on street: Estate.Street, in graph: ObjectGraph) throws {
      switch self {
      case .newNullifying, .newWithNoInverse: graph.insert(Estate.Guest(name: "new"))
      case .movedNullifying: try graph.existingObject(with: street.guest).wrappedValue.home = nil
      case .newCascading, .newCascadingToAChild, .movedCascading: break
      case .newDenying, .movedDenying, .newRequired, .movedRequired: break
      }
    }
  }

  @Test(arguments: SaveTarget.all)
  func theDefaultPolicyRefusesTheLink(target: SaveTarget) async throws {
    let (stack, street) = try await Estate.open(target)
    let contexts = Link.allCases.map { _ in stack.context() }
    for (link, context) in zip(Link.allCases, contexts) {
      try await context.perform { try link.make(on: street, in: $0) }
    }
    try await stack.save { try $0.delete(street.house) }
    for (link, context) in zip(Link.allCases, contexts) {
      let missing =
        link == .newCascadingToAChild ? AnyObjectID(street.room) : AnyObjectID(street.house)
      let reasons = try await Office.reasons { try await context.save() }
      #expect(reasons == [.missingTarget(missing)], "\(link)")
    }
  }

  @Test(arguments: SaveTarget.all, Link.allCases)
  func otherPoliciesApplyTheDeleteRuleAndSaveTheRest(target: SaveTarget, link: Link) async throws {
    for policy in Estate.settlingPolicies {
      try await checkIsSettled(link, by: policy, in: target, isDeletedFirst: false)
    }
  }

  @Test(arguments: SaveTarget.all, Link.allCases)
  func aLinkMadeAfterTheDeletionIsSettledToo(target: SaveTarget, link: Link) async throws {
    try await checkIsSettled(link, by: .objectTrump, in: target, isDeletedFirst: true)
  }

  private func checkIsSettled(
    _ link: Link, by policy: MergePolicy, in target: SaveTarget, isDeletedFirst: Bool
  ) async throws {
    let (stack, street) = try await Estate.open(target)
    let mine = stack.context(policy)
    if isDeletedFirst { try await stack.save { try $0.delete(street.house) } }
    try await mine.perform { try link.make(on: street, in: $0) }
    try await mine.update(street.neighbour) { $0.name = "renamed" }
    if !isDeletedFirst { try await stack.save { try $0.delete(street.house) } }
    let model = stack.context()
    try await model.perform { try link.makeOutcome(on: street, in: $0) }
    try await model.update(street.neighbour) { $0.name = "renamed" }
    let expected = try await model.dump()

    #expect(try await !mine.save().resolvedConflicts.isEmpty, "\(policy)")
    #expect(!mine.hasChanges, "\(policy)")
    #expect(try await stack.context().dump() == expected, "\(policy)")
  }

  @Test(arguments: SaveTarget.all)
  func undoingAMoveKeepsTheObjectsOtherEdits(target: SaveTarget) async throws {
    let (stack, street) = try await Estate.open(target)
    let mine = stack.context(.objectTrump)
    try await mine.update(street.key) { $0 = Estate.Key(name: "brass", house: street.house) }
    try await stack.save { try $0.delete(street.house) }
    try await mine.save()
    let key = try await stack.context().existingObject(with: street.key)
    #expect(key.name == "brass")
    #expect(key.house == street.neighbour)
  }

  @MainActor @Test(arguments: TestStore.all, Estate.settlingPolicies)
  func aCleanUpNeverBlocksTheMainContext(store: TestStore, policy: MergePolicy) async throws {
    let (stack, street) = try await Estate.open(SaveTarget(store: store, isParent: false))
    let container = stack.container
    let graph = container.mainGraph
    container.mainContext.mergePolicy = policy
    let room = graph.insert(Estate.Room(house: street.house))
    let key = graph.insert(Estate.Key(house: street.house))
    let guest = graph.insert(Estate.Guest(home: street.house, bedroom: room.objectID))
    try guest.visited.add(street.house)
    try await stack.save { try $0.delete(street.house) }
    try await container.waitForDelivery()
    try await container.mainContext.save()

    #expect(graph.isDeleted(room))
    #expect(graph.isDeleted(key))
    #expect(guest.wrappedValue.home == nil)
    #expect(guest.wrappedValue.bedroom == nil)
    #expect(try guest.visited.isEmpty)
    guest.name = "later"
    #expect(try await container.mainContext.save().resolvedConflicts.isEmpty)
    #expect(try await stack.context().existingObject(with: guest.objectID).name == "later")
    #expect(try await container.checkIntegrity().isClean)
  }

  @Test(arguments: SaveTarget.all)
  func aLinkToAnIDThatNeverExistedIsInvalidUnderEveryPolicy(target: SaveTarget) async throws {
    let (stack, _) = try await Estate.open(target)
    let owner = stack.context()
    let unsaved = try await owner.insert(Estate.House()).objectID
    for policy in MergePolicy.allCases {
      for house in [ObjectID<Estate.House>(number: 1 << 40), ObjectID(number: -1), unsaved] {
        let mine = stack.context(policy)
        try await mine.insert(Estate.Room(house: house))
        let reasons = try await Office.reasons { try await mine.save() }
        #expect(reasons == [.missingTarget(AnyObjectID(house))], "\(policy)")
      }
    }
    #expect(owner.hasChanges)
  }
}
