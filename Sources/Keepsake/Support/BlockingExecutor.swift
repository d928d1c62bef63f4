import Dispatch

/// Runs jobs on a dispatch queue, so that waiting for a disk holds no thread of the cooperative
/// pool. (`DispatchSerialQueue` would do, but exists on Apple platforms only.)
final class BlockingExecutor: SerialExecutor, TaskExecutor {
  private let queue = DispatchQueue(label: "Keepsake.BlockingExecutor", qos: .userInitiated)

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.async {
      job.runSynchronously(
        isolatedTo: self.asUnownedSerialExecutor(), taskExecutor: self.asUnownedTaskExecutor())
    }
  }

  func checkIsolated() {
    dispatchPrecondition(condition: .onQueue(queue))
  }
}
