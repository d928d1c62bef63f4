/// Lends its executor to an actor that chooses one at run time: the default, or a blocking one.
enum ExecutorChoice: Sendable {
  actor DefaultActor {}

  case main
  case cooperative(DefaultActor)
  case blocking(BlockingExecutor)

  /// A new executor, with a thread of its own if its work may block.
  init(blocks: Bool) {
    self = blocks ? .blocking(BlockingExecutor()) : .cooperative(DefaultActor())
  }

  /// Where a task should start that will at once enter the actor, to spare a change of thread.
  var preference: (any TaskExecutor)? {
    if case .blocking(let executor) = self { executor } else { nil }
  }

  var executor: UnownedSerialExecutor {
    switch self {
    case .main: MainActor.sharedUnownedExecutor
    case .cooperative(let actor): actor.unownedExecutor
    case .blocking(let executor): executor.asUnownedSerialExecutor()
    }
  }
}
