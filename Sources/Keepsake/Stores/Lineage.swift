/// The models that a store has left behind, by which an earlier release of the program is recognised.
struct Lineage: Codable, Hashable, Sendable {
  struct Model: Codable, Hashable, Sendable {
    let digest: UInt32
    /// Whether every migration since has only added to it.
    var isContained: Bool
  }

  /// Oldest first.
  var models: [Model] = []

  /// The defaults of the attributes, and of the fields within them, that a contained model lacks.
  var defaults: [String: RecordedDefault] = [:]
}
