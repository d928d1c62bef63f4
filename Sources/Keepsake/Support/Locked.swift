import Foundation

/// A value behind a lock.
///
/// Thread Sanitizer reports false races in `Synchronization.Mutex`, and an `NSLock` is slow to make.
// @unchecked: `value` is reached only while `lock` is held.
// unsafe: the lock must not move, so it has memory of its own, which lasts as long as this does.
package final class Locked<Value>: @unchecked Sendable {
  private let lock = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
  // unchecked: the lock already rules out a second access.
  @exclusivity(unchecked) private var value: Value

  package init(_ value: Value) {
    self.value = value
    pthread_mutex_init(lock, nil)
  }

  deinit {
    pthread_mutex_destroy(lock)
    lock.deallocate()
  }

  package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
    pthread_mutex_lock(lock)
    defer { pthread_mutex_unlock(lock) }
    return try body(&value)
  }

  /// Changes the value in a box that nobody else has, copying the box first if need be.
  static func modifyPrivately(_ box: inout Locked, _ body: (inout Value) -> Void) {
    if !isKnownUniquelyReferenced(&box) { box = Locked(box.withLock { $0 }) }
    body(&box.value)
  }
}
