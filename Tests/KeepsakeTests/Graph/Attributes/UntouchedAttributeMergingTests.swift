import Keepsake
import KeepsakeTesting
import Testing

/// An attribute that reads differently from how it is stored takes no part in a conflict.
@Suite struct UntouchedAttributeMergingTests {
  @Test(arguments: TestStore.all)
  func deletingThroughASnapshotOrAHeldObjectIsNoConflict(store: TestStore) async throws {
    @MainActor func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store, count: 3)
      let container = gallery.container
      let context = container.newBackgroundContext()
      let held = try container.mainGraph.fetch(T.all)
      try await context.delete(gallery.saved())
      try await context.save()
      try container.mainGraph.delete(held[1])
      try container.mainGraph.delete(held[2...])
      try await container.mainContext.save()
      #expect(try await context.count(T.all) == 0)
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all, [false, true])
  func aConflictNamesOnlyWhatEachSideChanged(store: TestStore, bySnapshot: Bool) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let context = try await contested(gallery, .error, bySnapshot: bySnapshot)
      let error = await #expect(throws: MergeConflictError.self) { try await context.save() }
      #expect(error?.conflicts.map(\.myProperties) == [["visits"]], "\(type)")
      #expect(error?.conflicts.map(\.theirProperties) == [["hall"]], "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all, [MergePolicy.objectTrump, .storeTrump, .overwrite, .rollback])
  func noPolicyRewritesWhatNeitherSideChanged(store: TestStore, policy: MergePolicy) async throws {
    func check<T: Exhibit>(_ type: T.Type, bySnapshot: Bool) async throws {
      let gallery = try await Gallery<T>(store)
      let context = try await contested(gallery, policy, bySnapshot: bySnapshot)
      #expect(try await context.save().resolvedConflicts.count == 1)
      let saved = try await gallery.saved().wrappedValue
      #expect(saved.visits == (policy == .rollback ? 0 : 1))
      #expect(saved.hall == (policy == .overwrite ? 0 : 1))
      #expect(try await gallery.rewritten() == [], "\(type), by snapshot: \(bySnapshot)")
    }
    for type in exhibitTypes {
      try await check(type, bySnapshot: false)
      try await check(type, bySnapshot: true)
    }
  }

  @Test(arguments: TestStore.all)
  func overwriteRestoresADeletedObjectWithItsRawValues(store: TestStore) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let context = gallery.container.newBackgroundContext(mergePolicy: .overwrite)
      try await context.update(gallery.id) { $0.visits = 1 }
      try await gallery.container.delete(T.all)
      try await context.save()
      #expect(try await gallery.rewritten() == [], "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all, [MergePolicy.objectTrump, .storeTrump])
  func aRawValueThatOthersSavedSurvivesTheMerge(store: TestStore, policy: MergePolicy) async throws
  {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let context = gallery.container.newBackgroundContext(mergePolicy: policy)
      let id = AnyObjectID(gallery.id)
      try await context.update(gallery.id) { $0.visits = 1 }
      try await gallery.container.transaction {
        try $0.object(with: id)?.set("medium", to: StoredValue.text("ink"))
      }
      try await context.update(gallery.id) { $0.visits = 2 }
      try await context.save()
      let row = try await context.fetch(DynamicQuery(T.entityName))[0]
      #expect(try row.storedValue("medium") == .text("ink"), "\(type)")
      #expect(try row.storedValue("visits") == .integer(2), "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  /// Returns a context that has changed `visits`, after which someone else has changed `hall`.
  private func contested<T>(_ gallery: Gallery<T>, _ policy: MergePolicy, bySnapshot: Bool)
    async throws -> ObjectContext
  {
    let context = gallery.container.newBackgroundContext(mergePolicy: policy)
    let id = AnyObjectID(gallery.id)
    let snapshot = try await gallery.saved()
    if !bySnapshot { try await context.update(gallery.id) { $0.visits = 1 } }
    try await gallery.container.transaction { try $0.object(with: id)?.set("hall", to: 1) }
    if bySnapshot { try await context.update(snapshot) { $0.visits = 1 } }
    return context
  }
}
