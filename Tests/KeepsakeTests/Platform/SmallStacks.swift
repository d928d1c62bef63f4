import Foundation

/// Runs a task on threads that have little stack, as those of Apple's platforms do.
final class SmallStacks: TaskExecutor {
  /// Apple's threads have 512 KB. A quarter of that is left to the program that calls Keepsake.
  private static let size = 384 << 10

  static let shared = SmallStacks()

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    let thread = Thread { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
    thread.stackSize = Self.size
    thread.start()
  }
}
