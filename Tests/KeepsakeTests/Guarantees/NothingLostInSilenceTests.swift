import Keepsake
import KeepsakeTesting
import Testing

@Suite("Guarantee 8: nothing is lost in silence") struct NothingLostInSilenceTests {
  @Test(arguments: TestStore.all)
  func everyKindOfContextThrowsOnAConflictByDefault(store: TestStore) async throws {
    let container = try await Office.open(store)
    let id = try await container.saveCell()
    let background = container.newBackgroundContext()
    for context in [background.newChildContext(), background, container.mainContext] {
      try await context.update(id) { $0.a += 1 }
      try await container.transaction { try $0.existingObject(with: id).b += 1 }
      await #expect(throws: MergeConflictError.self) { try await context.save() }
    }
  }

  @Test(arguments: SaveTarget.all)
  func noPolicyLetsThroughADuplicateOrALinkToADeletedObject(target: SaveTarget) async throws {
    let stack = try await target.open()
    let first = try await stack.save { $0.insert(Article(guid: "a")).objectID }
    for policy in MergePolicy.allCases {
      let feed = try await stack.save { $0.insert(Feed()).objectID }
      let context = stack.context(policy)
      try await context.insert(Article(guid: "b", feed: feed))
      let duplicate = try await context.insert(Article(guid: "a"))
      try await stack.save { try $0.delete(feed) }
      // The other policies settle the link, by letting the cascade take its article.
      let broken: [ObjectValidationError.Reason] =
        policy == .error ? [.missingTarget(AnyObjectID(feed))] : []
      #expect(
        try await Office.reasons { try await context.save() }
          == broken + [.notUnique(other: AnyObjectID(first))])
      try await context.delete(duplicate.objectID)
      if policy != .error { try await context.save() }
    }
    #expect(try await stack.context().count(Article.all) == 1)
  }

  @Test(arguments: SaveTarget.all)
  func aLinkThatIsSetBackAfterItsTargetWasDeletedIsRefused(target: SaveTarget) async throws {
    let stack = try await target.open()
    let person = try await stack.save {
      $0.insert(Office.Person(team: $0.insert(Office.Team()).objectID)).snapshot
    }
    let (context, team) = (stack.context(), try #require(person.team))
    try await context.delete(team)
    try await context.update(person.objectID) { $0.team = team }
    #expect(try await Office.reasons { try await context.save() } == [.missingTarget(.init(team))])
  }

  @Test(arguments: TestStore.all, [false, true])
  func aCascadeDoesNotSwallowALaterInsertion(store: TestStore, inChild: Bool) async throws {
    let container = try await Office.open(store)
    let feed = try await container.transaction { $0.insert(Feed()).objectID }
    let parent = container.newBackgroundContext()
    let context = inChild ? parent.newChildContext() : parent
    try await parent.delete(feed)
    try await context.insert(Article(feed: feed))
    // Any commit in between makes the save apply its delete rules again.
    _ = try await container.saveCell()
    #expect(
      try await Office.reasons { try await context.saveToStore() } == [.missingTarget(.init(feed))])
  }

  @Test(arguments: TestStore.persistent)
  func openingWithAModelThatWouldLoseDataChangesNothing(store: TestStore) async throws {
    let container = try await Office.open(store)
    _ = try await container.saveCell(Office.Cell(a: 1))
    await container.close()
    await #expect(throws: (any Error).self) {
      try await PersistentContainer.open(
        model: .feeds, store: container.coordinator.storeDescription)
    }
    #expect(try await container.reopened().savedCells() == [1])
  }
}
