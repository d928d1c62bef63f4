import Dispatch

/// An actor that calls are made from.
enum Caller: String, CaseIterable {
  case main = "the main actor"
  case custom = "a custom actor"

  /// Asserting isolation would trap at the first failure, so each actor's queue carries its name.
  fileprivate static let key = DispatchSpecificKey<Caller>()
  private static let customActor = CustomActor()

  /// The actor that the current code is running on.
  static var current: Caller? { DispatchQueue.getSpecific(key: key) }

  static func nameMainQueue() { DispatchQueue.main.setSpecific(key: key, value: .main) }

  var actor: any Actor { self == .main ? MainActor.shared : Self.customActor }
}

private actor CustomActor {
  private let executor = QueueExecutor()

  nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }
}

private final class QueueExecutor: SerialExecutor {
  private let queue = DispatchQueue(label: "CustomActor")

  init() {
    queue.setSpecific(key: Caller.key, value: .custom)
  }

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.async { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
  }
}
