import Foundation

/// A value behind a lock.
///
/// This uses `NSLock` because Thread Sanitizer reports false races in `Synchronization.Mutex`.
// @unchecked: `value` is reached only while `lock` is held.
package final class Locked<Value>: @unchecked Sendable {
  private let lock = NSLock()
  @exclusivity(unchecked) private var value: Value

  package init(_ value: Value) {
    self.value = value
  }

  package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
    lock.lock()
    defer { lock.unlock() }
    return try body(&value)
  }

  /// Changes the value in a box that nobody else has, copying the box first if need be.
  static func modifyPrivately(_ box: inout Locked, _ body: (inout Value) -> Void) {
    if !isKnownUniquelyReferenced(&box) { box = Locked(box.withLock { $0 }) }
    body(&box.value)
  }
}
