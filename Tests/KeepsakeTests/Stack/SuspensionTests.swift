import Keepsake
import KeepsakeTesting
import Testing

@Suite struct SuspensionTests {
  typealias Cell = Office.Cell

  private func reason(_ call: () async throws -> Void) async -> StoreError.Reason? {
    await #expect(throws: StoreError.self) { try await call() }?.reason
  }

  @Test(arguments: TestStore.all)
  func whatNeedsTheStoreIsRefusedAndChangesStayPending(store: TestStore) async throws {
    let container = try await Office.open(store)
    let context = container.newBackgroundContext()
    try await context.insert(Cell(a: 1))
    await container.suspend()
    await container.suspend()
    #expect(await reason { try await context.save() } == .suspended)
    #expect(await reason { _ = try await context.count(Cell.all) } == .suspended)
    #expect(await reason { _ = try await container.saveCell() } == .suspended)
    try await container.resume()
    try await container.resume()
    try await context.save()
    #expect(try await container.savedCells() == [1])
  }

  @Test(arguments: TestStore.all)
  func aSaveUnderWayFinishesFirst(store: TestStore) async throws {
    let spy = StackSpy()
    let container = try await Office.open(store, spy: spy)
    let pause = spy.pauseNextSave(at: .beforeCommit)
    async let saved = container.saveCell(Cell(a: 1))
    try await pause.waitUntilReached()
    let commitsWhenSuspended = Task {
      await container.suspend()
      return spy.commitCount
    }
    while (try? await container.newBackgroundContext().count(Cell.all)) != nil {
      await Task.yield()
    }
    pause.release()
    _ = try await saved
    #expect(await commitsWhenSuspended.value == 1)
    try await container.resume()
    #expect(try await container.savedCells() == [1])
  }

  @MainActor @Test func liveQueriesAndHeldObjectsCatchUp() async throws {
    let container = try await Office.open(.sqlite)
    let id = try await container.saveCell()
    let held = try container.mainGraph.existingObject(with: id)
    await container.suspend()
    var cells = container.mainContext.observe(id).makeAsyncIterator()
    #expect(try await cells.availableValue() == nil)
    try await container.openAnother().closing { try await $0.update(Cell.all, .set(\.a, to: 5)) }
    try await container.resume()
    #expect(try await cells.nextValue()?.a == 5)
    // A task that drives an iterator by hand is not waited for.
    try await container.waitForDelivery()
    #expect(held.a == 5)
  }

  @MainActor @Test(arguments: TestStore.all)
  func aPropertyThatIsSetMeanwhileIsSavedAfterwards(store: TestStore) async throws {
    let container = try await Office.open(store)
    let held = try await container.mainGraph.existingObject(with: container.saveCell())
    await container.suspend()
    held.a = 1
    held.b = 2
    try await container.resume()
    try await container.mainContext.save()
    let saved = try await container.newBackgroundContext().existingObject(with: held.objectID)
    #expect(saved.wrappedValue == Cell(a: 1, b: 2))
  }

  @Test(arguments: TestStore.all) func aClosedStackCannotBeResumed(store: TestStore) async throws {
    let container = try await Office.open(store)
    await container.suspend()
    await container.close()
    #expect(await reason { try await container.resume() } == .closed)
  }
}
