import Keepsake
import KeepsakeTesting
import Testing

/// One stack overwrites through a snapshot of an object that another has inserted but not saved.
@Suite struct ForeignInsertionTests {
  typealias Cell = Office.Cell

  @Test(arguments: [false, true])
  func theOwnersSaveHarmsNoOtherAndIsNotCalledDamaged(isGrouped: Bool) async throws {
    let spy = StackSpy()
    let container = try await Office.open(.sqlite, spy: spy)
    let owner = container.newBackgroundContext()
    let draft = try await owner.insert(Cell(a: 1))
    let intruder = try await container.openAnother().newBackgroundContext(mergePolicy: .overwrite)
    let hasIntruded = try await succeeds {
      try await intruder.performAndSave { _ = try $0.update(draft) { $0.a = 2 } }
    }

    let holder = try await HeldSave(
      in: container.newBackgroundContext(), at: isGrouped ? .beforeCommit : .afterCommit, by: spy
    ) { $0.insert(Cell(a: 10)) }
    let before = await startUntilSuspended { try await container.saveCell(Cell(a: 11)) }
    if !isGrouped { _ = try await before.value }
    let save = await startUntilSuspended { try await owner.save() }
    if !isGrouped { _ = await save.result }
    let after = await startUntilSuspended { try await container.saveCell(Cell(a: 12)) }
    try await holder.finish()

    let hasSaved = try await succeeds { _ = try await save.value }
    _ = try await [before.value, after.value]
    #expect(hasSaved != hasIntruded)
    #expect(owner.hasChanges != hasSaved)
    #expect(try await container.savedCells().sorted() == [hasSaved ? 1 : 2, 10, 11, 12])
    #expect(try await container.checkIntegrity().isClean)
  }

  /// Either side may be refused, but not by an error that blames the store.
  private func succeeds(_ save: () async throws -> Void) async throws -> Bool {
    do {
      try await save()
      return true
    } catch is ObjectError, is MergeConflictError, is ObjectValidationError {
      return false
    }
  }
}
