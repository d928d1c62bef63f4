/// Has the main actor merge commits. Its job is enqueued before the saver is resumed, so code on the
/// main actor that has awaited a save finds the main graph up to date.
final class MainGraphWatcher: Subscriber {
  private let context: Int
  private let merge: @MainActor @Sendable () -> Void
  private let isScheduled = Locked(false)

  init(context: Int, merge: @escaping @MainActor @Sendable () -> Void) {
    self.context = context
    self.merge = merge
  }

  var watchesStore: Bool { true }

  func receive(_ notice: Notice) {
    switch notice {
    case .committed, .refreshed(context), .storeChanged, .resumed: schedule()
    default: break
    }
  }

  func schedule() {
    guard !isScheduled.withLock({ exchange(&$0, with: true) }) else { return }
    Task { @MainActor in
      isScheduled.withLock { $0 = false }
      merge()
    }
  }
}
