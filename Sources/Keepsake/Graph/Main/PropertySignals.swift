import Observation
import Synchronization

extension Managed: Observable {}

/// Tells the Observation framework which properties of one main-graph object are read and changed.
///
/// Changes arrive as column numbers, from which no key path of the entity can be made. So each
/// property is stood in for by a subscript of this class.
final class PropertySignals: Observable {
  enum Signal: Hashable {
    case column(Int)
    case relationship(Int)
    /// The whole value, or a computed or transient property, which any change may alter.
    case anything
  }

  private let registrar = ObservationRegistrar()

  private subscript(signal: Signal) -> Bool { true }

  /// Making a key path takes far longer than using one.
  private static let keyPaths = Memo<Signal, any KeyPath<PropertySignals, Bool> & Sendable>(
    capacity: 4_096)

  private static func keyPath(for signal: Signal) -> KeyPath<PropertySignals, Bool> {
    keyPaths.value(for: signal) { \PropertySignals[signal] }
  }

  /// Whether accesses on this thread are being tracked. It errs only by saying that they are.
  ///
  /// Observation does not tell, but it hashes a key path only when it records an access.
  var isTracked: Bool { !Self.canTellTracking || hashesAnAccess() }

  private static let canTellTracking = withObservationTracking {
    PropertySignals().hashesAnAccess()
  } onChange: {
  }

  private func hashesAnAccess() -> Bool {
    let before = Tripwire.count.load(ordering: .relaxed)
    registrar.access(self, keyPath: Tripwire.keyPath)
    return Tripwire.count.load(ordering: .relaxed) != before
  }

  private struct Tripwire: Hashable {
    static let count = Atomic(0)
    static let keyPath: any KeyPath<PropertySignals, Bool> & Sendable = \PropertySignals[Tripwire()]

    func hash(into hasher: inout Hasher) { Self.count.wrappingAdd(1, ordering: .relaxed) }
  }

  private subscript(tripwire: Tripwire) -> Bool { true }

  func access(_ property: Property?) {
    let signal =
      property?.column.map(Signal.column) ?? property?.relationship.map(Signal.relationship)
    access(signal ?? .anything)
  }

  func access(_ signal: Signal) {
    registrar.access(self, keyPath: Self.keyPath(for: signal))
  }

  func send(_ signal: Signal) {
    registrar.withMutation(of: self, keyPath: Self.keyPath(for: signal)) {}
  }
}
