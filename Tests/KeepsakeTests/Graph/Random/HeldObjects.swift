import Keepsake
import KeepsakeTesting

/// Holds every object that the main graph has shown, as a screen would, and describes them without
/// fetching, which could bring them up to date and so hide a fault.
@MainActor final class HeldObjects<T: Entity, Description: Equatable & Sendable> {
  typealias Descriptions = [Int64: Description]

  private let container: PersistentContainer
  private let describe: @Sendable (Managed<T>) throws -> Description
  private var objects: [Int64: Managed<T>] = [:]

  init(
    in container: PersistentContainer,
    describe: @escaping @Sendable (Managed<T>) throws -> Description
  ) {
    self.container = container
    self.describe = describe
  }

  /// What the held objects show, leaving out those that say they are deleted.
  func shown() throws -> Descriptions {
    try objects.filter { !container.mainGraph.isDeleted($0.value) }.mapValues(describe)
  }

  /// What a fetch gives for the held objects, in a context that has read nothing yet.
  func fetched() async throws -> Descriptions {
    let all = try await container.mainContext.newChildContext().perform { [describe] graph in
      try graph.fetch(T.all).map { ($0.objectID.number, try describe($0)) }
    }
    return Dictionary(uniqueKeysWithValues: all.filter { objects[$0.0] != nil })
  }

  /// The IDs of the held objects, deleted or not.
  var numbers: Set<Int64> { Set(objects.keys) }

  /// Takes hold of the objects that have appeared, and reads them so that there is a cache to go stale.
  func holdAll() throws {
    for object in try container.mainGraph.fetch(T.all) { objects[object.objectID.number] = object }
    _ = try shown()
  }
}
