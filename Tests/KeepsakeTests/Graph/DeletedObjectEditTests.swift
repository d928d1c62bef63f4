import Keepsake
import KeepsakeTesting
import Testing

/// The main graph edits an object that it holds after the object's deletion has been merged.
@MainActor @Suite struct DeletedObjectEditTests {
  typealias Cell = Office.Cell

  /// Deletes the first of two held cells elsewhere, and then edits both.
  private func editAfterDeletion(_ store: TestStore) async throws -> (
    PersistentContainer, deleted: Managed<Cell>
  ) {
    let container = try await Office.open(store)
    let ids = try await [container.saveCell(Cell(b: 7)), container.saveCell()]
    let held = try container.mainGraph.fetch(Cell.all)
    try await container.transaction { try $0.delete(ids[0]) }
    try await container.waitForDelivery()
    try #require(container.mainGraph.isDeleted(held[0]))
    held[0].a = 1
    held[0].c = 3
    held[1].a = 2
    return (container, held[0])
  }

  @Test(arguments: TestStore.all)
  func theDefaultPolicyThrowsAConflict(store: TestStore) async throws {
    let (container, deleted) = try await editAfterDeletion(store)
    let context = container.mainContext
    for _ in 1...2 {
      let error = try await #require(throws: MergeConflictError.self) { try await context.save() }
      #expect(error.conflicts.map(\.object) == [AnyObjectID(deleted.objectID)])
      #expect(error.conflicts.map(\.isDeletedByThem) == [true])
    }
    #expect(try await container.savedCells() == [0])
    await context.rollback()
    #expect(container.mainGraph.isDeleted(deleted))
    #expect(!context.hasChanges)
  }

  @Test(arguments: TestStore.all, [MergePolicy.objectTrump, .storeTrump, .rollback])
  func itStaysDeletedAndTheRestIsSaved(store: TestStore, policy: MergePolicy) async throws {
    let (container, deleted) = try await editAfterDeletion(store)
    container.mainContext.mergePolicy = policy
    let conflicts = try await container.mainContext.save().resolvedConflicts
    #expect(conflicts.map(\.object) == [AnyObjectID(deleted.objectID)])
    #expect(try await container.savedCells() == [2])
    #expect(container.mainGraph.isDeleted(deleted))
    #expect(!container.mainContext.hasChanges)
  }

  @Test(arguments: TestStore.all) func overwriteRestoresIt(store: TestStore) async throws {
    let (container, deleted) = try await editAfterDeletion(store)
    container.mainContext.mergePolicy = .overwrite
    #expect(try await container.mainContext.save().resolvedConflicts.count == 1)
    let saved = try await container.newBackgroundContext().fetch(Cell.all).map(\.wrappedValue)
    #expect(saved == [Cell(a: 1, b: 7, c: 3), Cell(a: 2)])
    #expect(!container.mainGraph.isDeleted(deleted))
    #expect(try container.mainGraph.object(with: deleted.objectID) === deleted)
  }

  @Test(arguments: TestStore.all, [false, true])
  func editingWhatThisContextDeletedIsAnObjectError(store: TestStore, isSaved: Bool) async throws {
    let container = try await Office.open(store)
    for policy in MergePolicy.allCases {
      container.mainContext.mergePolicy = policy
      let held = try await container.mainGraph.existingObject(with: container.saveCell())
      try container.mainGraph.delete(held)
      if isSaved { try await container.mainContext.save() }
      held.a = 1
      let error = await #expect(throws: ObjectError.self) { try await container.mainContext.save() }
      #expect(error?.reason == .deleted, "\(policy)")
      await container.mainContext.rollback()
    }
  }
}
