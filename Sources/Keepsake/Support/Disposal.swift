import Dispatch

/// Lets go of a large value on another thread, a moment later, so that whoever is waiting, which may
/// be the main actor, does not pay for freeing it.
///
/// - Parameter size: The number of objects or rows in the value.
func dispose(of value: @autoclosure () -> some Sendable, size: Int) {
  guard size >= 10_000 else { return }
  let value = value()
  // The delay lets the caller's own references end first.
  DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(10)) {
    withExtendedLifetime(value) {}
  }
}
