import Keepsake

/// The kind of context that a workload runs in.
enum ContextKind: String {
  case background, main, child

  func context(_ container: PersistentContainer) -> ObjectContext {
    switch self {
    case .background: container.newBackgroundContext()
    case .main: container.mainContext
    case .child: container.newBackgroundContext().newChildContext()
    }
  }
}
