/// The models that a store has left behind, by which an earlier release of the program is recognised.
struct Lineage: Codable, Hashable, Sendable {
  struct Model: Codable, Hashable, Sendable {
    let digest: UInt32
    /// Whether its names still mean what they did, since no migration has renamed anything or run a stage.
    var keepsMeaning: Bool
  }

  /// Oldest first.
  var models: [Model] = []

  /// The attributes and fields that were nil everywhere, and were dropped by what may have been an earlier
  /// release. If they come back, they are nil again.
  var emptied: [String]?

  /// The defaults of the attributes, and of the fields within them, that one of those lacks.
  var defaults: [String: RecordedDefault] = [:]
}
