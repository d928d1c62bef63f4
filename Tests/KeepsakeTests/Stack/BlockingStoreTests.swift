import Dispatch
import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// Whatever a store says may block runs on a queue of Keepsake's, never on the cooperative pool.
@Suite struct BlockingStoreTests {
  private final class Queues: Sendable {
    let labels = Mutex<Set<String>>([])

    func note() {
      let label = String(cString: currentQueueLabel(nil))
      _ = labels.withLock { $0.insert(label) }
    }

    func take() -> Set<String> { labels.withLock { exchange(&$0, with: []) } }
  }

  private static let blocking: Set = ["Keepsake.BlockingExecutor"]

  private func open(_ blocking: StoreAPI.Blocking, noting queues: Queues) async throws
    -> PersistentContainer
  {
    let store = JSONFileStore.testStore {
      $0.blocking = blocking
      $0.onAccess = { queues.note() }
    }
    return try await PersistentContainer.open(
      model: ObjectModel(Office.Cell.self), store: store.makeDescription().keepingHistory())
  }

  @Test func everyReadOfAStoreThatAlwaysBlocksIsOffThePool() async throws {
    let queues = Queues()
    let container = try await open(.always, noting: queues)
    let id = try await container.saveCell()
    let context = container.newBackgroundContext()
    let calls: [String: @Sendable () async throws -> Void] = [
      "fetch": { _ = try await context.fetch(Office.Cell.all) },
      "child": { try await context.newChildContext().update(id) { $0.a += 1 } },
      "save": { try await context.performAndSave { try $0.existingObject(with: id).a += 1 } },
      "batches": { for try await _ in context.batches(of: Office.Cell.all) {} },
      "live": { for try await _ in container.mainContext.observe(id) { break } },
      "history": { _ = try await container.history() },
      "check": { _ = try await container.checkIntegrity() },
      "copy": { _ = try await container.copy(to: .inMemory) },
    ]
    #expect(queues.take() == Self.blocking)
    for (name, call) in calls {
      try await call()
      #expect(queues.take() == Self.blocking, "\(name)")
    }
  }

  @Test func aStoreThatBlocksOnlyWhenWritingIsReadWhereItsContextRuns() async throws {
    let queues = Queues()
    let container = try await open(.whenWriting, noting: queues)
    let context = container.newBackgroundContext()
    for _ in 0..<50 { try await context.performAndSave { $0.insert(Office.Cell()) } }
    #expect(queues.take() == Self.blocking)
    #expect(try await context.fetch(Office.Cell.all).count == 50)
    #expect(queues.take().isDisjoint(with: Self.blocking))
  }

  @Test(arguments: [TestStore.xml, .binary])
  func aFileThatIsOnlyReadIsReloadedOffThePool(store: TestStore) async throws {
    let model = try ObjectModel(Office.Cell.self)
    let description = try store.makeDescription()
    let writer = try await PersistentContainer.open(model: model, store: description)
    let reader = try await PersistentContainer.open(model: model, store: description.readOnly())
    _ = try await writer.saveCell()
    let queues = Queues()
    let count = try await reader.newBackgroundContext().perform { graph in
      queues.note()
      return try graph.count(Office.Cell.all)
    }
    #expect(count == 1)
    #expect(queues.take() == Self.blocking)
  }

  /// The reads are made from inside the file's commit, so one that waited for it would never end.
  @Test func readersSeeASaveToTwoStoresWholeWithoutWaitingForItsSync() async throws {
    struct Draft: Entity { var text = "" }
    let observed = Mutex<(container: PersistentContainer?, counts: [[Int]])>((nil, []))
    let file = JSONFileStore.testStore {
      $0.onCommit = { _ in
        guard let container = observed.withLock({ $0.container }) else { return }
        let done = DispatchSemaphore(value: 0)
        Task(executorPreference: OwnThreads.shared) { @Sendable in
          defer { done.signal() }
          let counts = try await container.newBackgroundContext().perform {
            try [$0.count(Office.Cell.all), $0.count(Draft.all)]
          }
          observed.withLock { $0.counts.append(counts) }
        }
        _ = done.wait(timeout: .now() + 30)
      }
    }
    let description = try file.makeDescription()
    let container = try await PersistentContainer.open(
      model: ObjectModel(Office.Cell.self, Draft.self),
      stores: [description, StoreDescription.inMemory.holding(Draft.self)])
    observed.withLock { $0.container = container }
    try await container.transaction { graph in
      graph.insert(Office.Cell())
      graph.insert(Draft())
    }
    #expect(observed.withLock { exchange(&$0, with: (nil, [])).counts } == [[0, 0], [1, 1]])
    #expect(try await container.mainContext.count(Draft.all) == 1)
    withExtendedLifetime(description) {}
  }
}

/// Dispatch has this function, but its Swift module leaves it out.
// unsafe: the symbol has just this C signature.
private let currentQueueLabel = unsafeBitCast(
  dlsym(dlopen(nil, RTLD_NOW), "dispatch_queue_get_label"),
  to: (@convention(c) (OpaquePointer?) -> UnsafePointer<CChar>).self)
