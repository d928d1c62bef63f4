/// Says from which state on the store, or the parent context, holds changes that are being saved.
///
/// A context hears of its commit late, above all on a busy main actor. Until then its changes would
/// otherwise be laid over a store that has them already, and hide what others have saved since.
final class SaveReceipt: Sendable {
  private enum Destination {
    case notYet
    case store(version: Int)
    case parent(afterRevision: Int)
  }

  private let destination = Locked(Destination.notYet)

  /// Notes that the commit that follows `state` is to hold the changes.
  func expect(after state: BaseState) throws {
    let next = try state.reader.version() + 1
    destination.withLock { $0 = .store(version: next) }
  }

  /// Notes that whatever the parent publishes after `revision` is to hold the changes.
  func expectInParent(after revision: Int) {
    destination.withLock { $0 = .parent(afterRevision: revision) }
  }

  func callOff() {
    destination.withLock { $0 = .notYet }
  }

  func isPart(of state: BaseState) throws -> Bool {
    guard case .store(let version) = destination.withLock({ $0 }) else { return false }
    return try version <= state.reader.version()
  }

  func isPart(ofParent layers: [PendingChanges]) -> Bool {
    guard case .parent(let revision) = destination.withLock({ $0 }) else { return false }
    return revision < layers.last?.revision ?? 0
  }
}
