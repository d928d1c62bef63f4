import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization

struct Shelf: Entity {
  var number = 0
  var jars = ToMany<Jar>()

  static var rules: [Rule<Self>] { [.unique(\.number), .relationship(\.jars, inverse: \.shelf)] }
}

struct Jar: Entity {
  var shelf: ObjectID<Shelf>?
}

/// A stack that is set up to make one call end in a particular way.
final class Scene: Sendable {
  enum Kind: CaseIterable {
    case healthy
    /// Closures throw, the store fails, and files are not what they should be.
    case failing
    case closed
    case cancelled
    /// A save has the context's turn and the write lock until the call has begun to wait.
    case waiting
    case cancelledWhileWaiting
  }

  let kind: Kind
  let model: ObjectModel
  let spy = StackSpy()
  let container: PersistentContainer
  /// Has an unsaved change, which can be undone.
  let context: ObjectContext
  let shelf: Snapshot<Shelf>
  let token: HistoryToken
  /// Has a change to deliver, or will have when the wait is over.
  let saves: ChangeStream
  private let folder: TemporaryFolder
  private let heldSave: (pause: SavePause, task: Task<Void, any Error>)?
  private let places = Mutex<[Caller?]>([])

  init(_ kind: Kind, context contextKind: ObjectContext.Kind) async throws {
    self.kind = kind
    folder = try TemporaryFolder()
    model = try ObjectModel(Shelf.self, Jar.self)
    let store = StoreDescription.sqlite(folder.url.appending(component: "Store"))
    container = try await .open(model: model, store: store.keepingHistory().watched(by: spy))
    let allSaves = container.saves()
    shelf = try await container.transaction { $0.insert(Shelf(number: 1)).snapshot }
    token = try await container.currentHistoryToken()
    context =
      switch contextKind {
      case .main: container.mainContext
      case .background: container.newBackgroundContext()
      case .child: container.mainContext.newChildContext()
      }
    context.isUndoEnabled = true
    try await context.insert(Jar())
    guard kind == .waiting || kind == .cancelledWhileWaiting else {
      saves = allSaves
      heldSave = nil
      return
    }
    saves = container.saves()
    let pause = spy.pauseNextSave(at: .beforeCommit)
    heldSave = (pause, Task { [context] in _ = try await context.saveToStore() })
    try await pause.waitUntilReached()
  }

  var fails: Bool { kind == .failing }
  var waits: Bool { heldSave != nil }
  var id: ObjectID<Shelf> { shelf.objectID }
  /// How long to wait for something that a failing scene never brings about.
  var timeout: Duration { fails ? .milliseconds(1) : .testTimeout }

  /// Where the call has been seen to run.
  var notedPlaces: [Caller?] { places.withLock { $0 } }

  @inline(never) func notePlace() {
    places.withLock { $0.append(Caller.current) }
  }

  func failIfAsked() throws {
    if fails { throw InjectedFault() }
  }

  /// A path with no file or, in a failing scene, with one that is no store.
  func url(_ name: String) throws -> URL {
    let url = folder.url.appending(component: name)
    if fails { try Data(repeating: 7, count: 4_096).write(to: url) }
    return url
  }

  /// A closed store, except in a failing scene.
  func otherStore() async throws -> StoreDescription {
    let store = StoreDescription.binary(try url("Other"))
    guard !fails else { return store }
    // A task of its own is spared the scene's cancellation.
    try await Task { try await PersistentContainer.open(model: model, store: store).close() }.value
    return store
  }

  func begin() async {
    if kind == .closed { await container.close() }
    guard fails else { return }
    for operation in [StackSpy.Operation.open, .fetch, .save] { spy.failNext(operation) }
  }

  func endWait() { heldSave?.pause.release() }

  func end() async throws {
    try await heldSave?.task.value
    await container.close()
  }
}
