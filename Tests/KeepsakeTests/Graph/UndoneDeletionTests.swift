import Keepsake
import KeepsakeTesting
import Testing

@Suite struct UndoneDeletionTests {
  @Test(arguments: [MergePolicy.error, .objectTrump])
  func undoingAnUnsavedDeletionKeepsWhatOthersHaveChanged(policy: MergePolicy) async throws {
    let container = try await Office.open(.inMemory)
    let id = try await container.saveCell()
    let mine = container.newBackgroundContext(mergePolicy: policy)
    mine.isUndoEnabled = true
    try await mine.delete(id)
    try await container.update(Office.Cell.all, .set(\.b, to: 7))
    try await mine.undo()
    #expect(try await mine.existingObject(with: id).b == 7)
    try await mine.save()
    #expect(try await container.newBackgroundContext().existingObject(with: id).b == 7)
  }
}
