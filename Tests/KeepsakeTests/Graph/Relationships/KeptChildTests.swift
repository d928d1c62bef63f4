import Keepsake
import KeepsakeTesting
import Testing

/// Dropping a change to a child does not hand it to the cascade of a parent that is being deleted.
@Suite struct KeptChildTests {
  private func open() async throws -> (SaveTarget.Stack, Estate.Street) {
    try await Estate.open(SaveTarget(store: .inMemory, isParent: false))
  }

  @Test func rollingBackKeepsAnEditedChildThatWasDeletedBeforeItsParent() async throws {
    let (stack, street) = try await open()
    let mine = stack.context(.rollback)
    try await mine.delete(street.room)
    try await mine.delete(street.house)
    try await stack.save { try $0.existingObject(with: street.room).name = "theirs" }
    try await mine.save()
    #expect(try await stack.context().object(with: street.room)?.name == "theirs")
  }

  @Test func rollingBackKeepsAnEditedChildThatWasMovedOutOfADeletedParent() async throws {
    let (stack, street) = try await open()
    let mine = stack.context(.rollback)
    try await mine.update(street.room) { $0.house = street.neighbour }
    try await mine.delete(street.house)
    try await stack.save { try $0.existingObject(with: street.room).name = "theirs" }
    try await mine.save()
    #expect(try await stack.context().object(with: street.room)?.name == "theirs")
  }

  @MainActor @Test func aMoveWhoseSaveFailsDoesNotLoseTheChildToALaterDeletion() async throws {
    let spy = StackSpy()
    let container = try await PersistentContainer.forTesting(ObjectModel(Estate.entities), spy: spy)
    let street = try await container.transaction { Estate.Street(in: $0) }
    let pause = spy.pauseNextSave()
    spy.failNext(.commit)
    let move = Task {
      try await container.mainContext.performAndSave {
        try $0.existingObject(with: street.room).house = street.neighbour
      }
    }
    try await pause.waitUntilReached()
    try container.mainGraph.delete(street.house)
    pause.release()
    await #expect(throws: InjectedFault.self) { try await move.value }
    _ = try? await container.mainContext.save()
    #expect(try await container.newBackgroundContext().object(with: street.room) != nil)
  }
}
