/// Holds the main graph's signals until its operation ends, so that observers meet a consistent graph.
final class SignalQueue {
  private var queued: [(PropertySignals, PropertySignals.Signal)] = []

  /// For the next object that is read while something tracks accesses.
  private var spare = PropertySignals()

  /// Signals are slow to make, so this returns nil unless something is tracking accesses.
  fileprivate func makeSignalsIfTracked() -> PropertySignals? {
    spare.isTracked ? exchange(&spare, with: PropertySignals()) : nil
  }

  fileprivate func add(_ signals: [PropertySignals.Signal], of object: PropertySignals) {
    queued += signals.lazy.map { (object, $0) }
  }

  func send() {
    guard !queued.isEmpty else { return }
    for (object, signal) in exchange(&queued, with: []) { object.send(signal) }
  }
}

extension AnyManaged {
  /// The signals through which to report a read, if it is to be reported.
  final func signalsForReading() -> PropertySignals? {
    if let signals = held?.signals { return signals }
    guard let made = owningGraph.upkeep?.signals.makeSignalsIfTracked() else { return nil }
    makeHeld().signals = made
    return made
  }

  /// Tells observers that the object has changed, in these columns and perhaps otherwise.
  final func signal(_ columns: ColumnSet) {
    guard let signals = held?.signals else { return }
    owningGraph.upkeep?.signals.add(columns.map { .column($0) } + [.anything], of: signals)
  }

  final func signal(relationships: some Sequence<Int>) {
    guard let signals = held?.signals else { return }
    owningGraph.upkeep?.signals.add(relationships.map { .relationship($0) }, of: signals)
  }
}
